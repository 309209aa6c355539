"""Change what a TOML file says, and keep its comments, its order and all other lines as they are.

The file is edited statement by statement. As a whole document, tomlkit would drop the comments of
what is deleted, so it only edits the entries of a list here.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

import tomlkit

from auditor.base.toml_files import Place, parse_toml, toml_key, toml_value
from auditor.base.toml_statements import around_the_value, comments_in, statements_of


def rewritten(text: str, content: Mapping[str, Any], headed: Collection[str] = ()) -> str:
    """Return a text that has this content, or raise a `ValueError` if none was found.

    A new list is written as [[sections]] if its key is among `headed`, and else in brackets.
    """
    if parse_toml(text) == content:
        return text
    is_crlf = text.count("\r\n") == text.count("\n") > 0
    plain = text.replace("\r\n", "\n") if is_crlf else text
    editor = _Editor(plain if plain.endswith("\n") or not plain else f"{plain}\n", headed)
    # A section that had no header vanishes with its last key, and the second pass gives it one.
    for _ in range(2):
        editor.change((), parse_toml(editor.text), content)
    result = editor.text.replace("\n", "\r\n") if is_crlf else editor.text
    if parse_toml(result) != content or _lost_comments(text, result):
        raise ValueError("the edited text is not what was asked for")
    return result


class _Editor:
    """This holds a text, and knows its statements again after each edit."""

    def __init__(self, text: str, headed: Collection[str]) -> None:
        self.text, self._statements, self._headed = text, statements_of(text), headed

    def change(self, place: Place, old: Any, new: Any) -> None:
        """Turn the value at a place into another, with as few edits as can be."""
        if old == new:
            return
        for number, statement in enumerate(self._statements):
            if statement.kind == "setting" and statement.place == place:
                key, value, rest = around_the_value(statement.text)
                self._replace(number, key + _edited_value(value, old, new) + rest)
                return
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            self._change_section(place, old, new)
        elif _is_list_of_sections(old) and _is_list_of_sections(new):
            self._change_list(place, old, new)
        else:
            self._remove(place)
            self._add(place, new)

    def _change_section(self, place: Place, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
        for key, value in new.items():
            if key in old:
                self.change((*place, key), old[key], value)
            else:
                self._add((*place, key), value)
        for key in old.keys() - new.keys():
            self._remove((*place, key))

    def _change_list(self, place: Place, old: list[Any], new: list[Any]) -> None:
        for index, before, after in _differences(old, new):
            if before is None:
                self._add((*place, index), after)
            elif after is None:
                self._remove((*place, index))
            else:
                self.change((*place, index), before, after)

    def _remove(self, place: Place) -> None:
        kept: list[str] = []
        for statement in self._statements:
            if not statement.is_within(place):
                kept.append(statement.text)
                continue
            comments = [f"{comment}\n" for comment in comments_in(statement.text)]
            if statement.kind == "header" and not comments and kept[-1:] == ["\n"]:
                kept.pop()
            kept += comments
        self._take(kept)

    def _add(self, place: Place, value: Any) -> None:
        if _is_list_of_sections(value) and place[-1] in self._headed:
            for index, entry in enumerate(value):
                self._add((*place, index), entry)
        elif isinstance(value, Mapping):
            self._add_section(place, value)
        else:
            self._add_setting(place, value)

    def _add_section(self, place: Place, section: Mapping[str, Any]) -> None:
        holds_only_sections = section and all(isinstance(v, Mapping) for v in section.values())
        if isinstance(place[-1], int):
            self._insert(self._room_for_header(place), f"\n[[{_dotted(place)}]]\n")
        elif not holds_only_sections:
            self._insert(self._room_for_header(place), f"\n[{_dotted(place)}]\n")
        for key, value in section.items():
            self._add((*place, key), value)

    def _add_setting(self, place: Place, value: Any) -> None:
        headers = (each.place for each in self._statements if each.kind == "header")
        section = max(((), *(h for h in headers if place[: len(h)] == h)), key=len)
        key = _dotted(place[len(section) :])
        self._insert(self._room_for_setting(section, key), f"{key} = {_new_value(value)}\n")

    def _room_for_setting(self, section: Place, key: str) -> int:
        """Choose the line below a comment that shows the key, or else below the section's last."""
        room = self._next_header(0)
        for number, statement in enumerate(self._statements):
            if statement.section != section:
                continue
            if re.match(rf"\s*#\s*{re.escape(key)}\s*=.*[^\s\[]\s*$", statement.text):
                return number + 1
            if statement.is_within(section):
                room = number + 1
        return room

    def _room_for_header(self, place: Place) -> int:
        """Choose the line before the entry that has this place now, or else after its relatives."""
        if taken := self._numbers_within(place):
            return self._next_header(taken[0])
        while place and not self._numbers_within(place):
            place = place[:-1]
        if not place:
            return len(self._statements)
        return self._next_header(self._numbers_within(place)[-1] + 1)

    def _numbers_within(self, place: Place) -> list[int]:
        return [number for number, each in enumerate(self._statements) if each.is_within(place)]

    def _next_header(self, start: int) -> int:
        """Return where the next header begins, with the comments and blank lines before it."""
        kinds = [statement.kind for statement in self._statements]
        if "header" not in kinds[start:]:
            return len(kinds)
        number = kinds.index("header", start)
        for leading in ("comment", "blank"):
            while number and kinds[number - 1] == leading:
                number -= 1
        return number

    def _insert(self, number: int, text: str) -> None:
        texts = [statement.text for statement in self._statements]
        self._take([*texts[:number], text, *texts[number:]])

    def _replace(self, number: int, text: str) -> None:
        texts = [statement.text for statement in self._statements]
        rescued = [f"{comment}\n" for comment in _lost_comments(texts[number], text)]
        self._take([*texts[:number], *rescued, text, *texts[number + 1 :]])

    def _take(self, texts: list[str]) -> None:
        self.text = "".join(texts)
        self._statements = statements_of(self.text)


def _edited_value(written: str, old: Any, new: Any) -> str:
    """Return a value as text. In a list, the entries that stay keep their comments beside them."""
    if not (_is_list_of_sections(old) and _is_list_of_sections(new) and "\n" in written):
        return _new_value(new)
    entries = tomlkit.array(written)
    for index, before, after in _differences(old, new):
        if before is None:
            entries.insert(index, tomlkit.value(toml_value(after)))
        elif after is None:
            del entries[index]
        else:
            entries[index] = tomlkit.value(toml_value(after))
    return entries.as_string()


def _new_value(value: Any) -> str:
    if not _is_list_of_sections(value):
        return toml_value(value)
    return "\n".join(["[", *(f"  {toml_value(entry)}," for entry in value), "]"])


def _differences(old: Sequence[Any], new: Sequence[Any]) -> Iterator[tuple[int, Any, Any]]:
    """Yield an index, the entry that is there and the one that should be, with None for no entry.

    The last comes first, so that no edit shifts the index of the next.
    """
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for _, old_start, old_end, new_start, new_end in reversed(matcher.get_opcodes()):
        before, after = old[old_start:old_end], new[new_start:new_end]
        for entry in reversed(after[len(before) :]):
            yield old_end, None, entry
        for offset in reversed(range(len(before))):
            wanted = after[offset] if offset < len(after) else None
            if before[offset] != wanted:
                yield old_start + offset, before[offset], wanted


def _is_list_of_sections(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, Mapping) for v in value)


def _lost_comments(before: str, after: str) -> list[str]:
    return list((Counter(comments_in(before)) - Counter(comments_in(after))).elements())


def _dotted(place: Place) -> str:
    return ".".join(toml_key(step) for step in place if isinstance(step, str))
