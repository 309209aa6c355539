"""Show the house rules, and take changes to them one section at a time."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import wraps
from typing import Any

from flask import Blueprint, current_app, redirect, request
from werkzeug import Response

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import say
from auditor.base.toml_files import Place, WrongKeysError, wrong_keys
from auditor.book.store import is_started, open_to_read
from auditor.desk.house_rules.fields import Entries, RulesForm
from auditor.desk.house_rules.forms import bet_form, bet_named, bets_of, bonus_form, keys_form
from auditor.desk.house_rules.sections import (
    ADDING,
    CHANGED_MEANWHILE,
    OpenRules,
    RulesSection,
    add_section,
    open_rules,
    remove_entry,
    sections_of,
)
from auditor.desk.pages import REFUSED, go_on, page, this_desk, this_language
from auditor.game.built_in import Keys

house_rules = Blueprint("rules", __name__, url_prefix="/rules")
_BOTH = ["GET", "POST"]
_NO_FIELDS = ("version", "remove", "queried")
_LAST_SAVE = "rules.last_save"
_ONE_AT_A_TIME = threading.Lock()


def _with_rules(view: Callable[..., Response]) -> Callable[..., Response]:
    """Hand a view the rules as they are now, and answer a form that is sent twice only once."""

    @wraps(view)
    def opened(**arguments: str) -> Response:
        with _ONE_AT_A_TIME:
            rules = None
            try:
                rules = _open()
                sent, answer = current_app.extensions.get(_LAST_SAVE, (None, ""))
                if sent == _what_was_sent(rules):
                    return redirect(answer, 303)
                response = view(rules, **arguments)
            except AuditError as error:
                details = this_language().word(reason(error))
                return _page("rules_refused.html", error, rules=rules, details=details)
            if request.method == "POST" and response.location:
                current_app.extensions[_LAST_SAVE] = _what_was_sent(_open()), response.location
            return response

    return opened


@house_rules.route("", methods=_BOTH)
@_with_rules
def overview(rules: OpenRules) -> Response:
    """Show all sections in words, and add one."""
    refusal = None
    if request.method == "POST":
        try:
            with _changing(rules) as content:
                place = add_section(content, _entries())
            return _saved(".keys", tag=_tag_at(place))
        except AuditError as error:
            refusal = error
    return _page("rules.html", refusal, rules=rules, parts=sections_of(rules), adding=ADDING)


@house_rules.route("/<tag>", methods=_BOTH)
@_with_rules
def keys(rules: OpenRules, tag: str) -> Response:
    """Change the plain keys of a section, or remove the section."""
    section = _section(rules, tag)
    if _asks_to_remove(rules) and section.place:
        with _changing(rules) as content:
            remove_entry(content, section.kind, section.place[-1])
        return _saved(".overview")
    return _edit(rules, section, keys_form(section), tab="keys")


@house_rules.route("/<tag>/bonuses", methods=_BOTH)
@_with_rules
def bonuses(rules: OpenRules, tag: str) -> Response:
    """Change the lines of a section's bonuses."""
    section = _section(rules, tag)
    return _edit(rules, section, bonus_form(section), tab="bonuses")


@house_rules.get("/<tag>/side-bets")
@_with_rules
def side_bets(rules: OpenRules, tag: str) -> Response:
    """List the side bets that a section offers, and those that it could."""
    section = _section(rules, tag)
    return _page("rules_bets.html", None, rules=rules, part=section, bets=bets_of(section))


@house_rules.route("/<tag>/side-bet", methods=_BOTH)
@_with_rules
def side_bet(rules: OpenRules, tag: str) -> Response:
    """Change a side bet, switch it on or off, or define a new one."""
    section, name = _section(rules, tag), request.args.get("bet", "").strip()
    bet = bet_named(section, name)
    if _asks_to_remove(rules) and bet.is_stated:
        with _changing(rules) as content:
            remove_entry(section.keys_in(content), "side_bets", bet.key)
        return _saved(".side_bets", tag=tag)
    entries = {"name": name} if bet.is_new and request.method == "GET" else _entries()
    return _edit(rules, section, bet_form(bet), tab="side_bets", bet=bet, entries=entries)


def _edit(rules: OpenRules, section: RulesSection, form: RulesForm, **more: Any) -> Response:
    """Save a form that was sent. Show one that was not sent, or not taken, with its entries."""
    refusal = None
    if request.method == "POST":
        try:
            with _changing(rules) as content:
                form.apply(section.keys_in(content), _entries())
                _query_short_odds(form, _entries())
            tag = _tag_at(section.place)
            return _saved(str(request.endpoint), tag=tag, bet=request.args.get("bet"))
        except AuditError as error:
            refusal = error
    return _page("rules_form.html", refusal, rules=rules, part=section, form=form, **more)


def _query_short_odds(form: RulesForm, entries: Entries) -> None:
    """Ask once about odds that pay less than the stake, since they are mostly written backwards."""
    queries = []
    for field in form.fields():
        odds = re.fullmatch(r"([1-9]\d{0,5}) *: *(\d{1,6})", entries.get(field.name, ""))
        if odds and int(odds[1]) < int(odds[2]) and odds[0] not in request.form.getlist("queried"):
            why = say(
                "{odds} wins less than the stake. Did you mean {reversed}? If not, save again.",
                odds=odds[0],
                reversed=f"{odds[2]}:{odds[1]}",
            )
            queries.append((field.place, why))
    if queries:
        raise wrong_keys(queries, "", ())


@contextmanager
def _changing(rules: OpenRules) -> Iterator[Keys]:
    """Yield a copy of the file's content, and then save it. A stale form is refused."""
    if _is_stale(rules):
        raise AuditError(CHANGED_MEANWHILE)
    content = deepcopy(rules.rulebook.written)
    yield content
    rules.save(content)
    if rules.is_preset:
        this_desk().options.rules = str(rules.path)


def _open() -> OpenRules:
    return open_rules(this_desk().options, this_language())


def _section(rules: OpenRules, tag: str) -> RulesSection:
    for section in sections_of(rules):
        if section.tag == tag:
            return section
    raise AuditError(
        say("This part of the rules has been removed, or has another date or table now.")
    )


def _tag_at(place: Place) -> str:
    return next(section.tag for section in sections_of(_open()) if section.place == place)


def _entries() -> Entries:
    """Return the fields that were changed. A form sends what each held under `was.NAME`."""
    form = request.form
    names = (name for name in form if name not in _NO_FIELDS and not name.startswith("was."))
    texts = {name: " ".join(form.getlist(name)).strip() for name in names}
    return {name: text for name, text in texts.items() if text != form.get(f"was.{name}", "")}


def _what_was_sent(rules: OpenRules) -> object:
    return request.url, request.form.to_dict(flat=False), rules.version


def _is_stale(rules: OpenRules) -> bool:
    return request.form.get("version") != rules.version


def _asks_to_remove(rules: OpenRules) -> bool:
    """A stale form removes nothing. It is refused like any other, on the section's own page."""
    return "remove" in request.form and not _is_stale(rules)


def _saved(endpoint: str, **arguments: Any) -> Response:
    return go_on(endpoint, [say("The rules are saved.")], **arguments)


def _table_names() -> list[str] | None:
    """Return the tables that the logs name, or None while there is no casebook."""
    if not is_started(this_desk().folder):
        return None
    with open_to_read(this_desk().folder) as book:
        query = "SELECT DISTINCT value FROM days, json_each(tables) WHERE value != '' ORDER BY 1"
        return [name for (name,) in book.rows(query)]


def _page(template: str, refusal: AuditError | None, **content: Any) -> Response:
    content.setdefault("entries", _entries())
    return page(
        template,
        REFUSED if refusal else 200,
        refusal=refusal and reason(refusal),
        wrong=refusal.objections if isinstance(refusal, WrongKeysError) else (),
        reader=this_language(),
        table_names=_table_names(),
        **content,
    )
