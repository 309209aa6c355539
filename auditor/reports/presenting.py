"""Put an audit's facts into the reader's language, and people under their aliases if asked."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from operator import attrgetter, itemgetter
from typing import Any, TypeVar, cast

import pyarrow as pa
import pyarrow.compute as pc

from auditor.base.columns import Column, give_back_memory, judge, texts_as_array
from auditor.base.phrases import (
    Blank,
    FreeText,
    Language,
    Person,
    Phrase,
    Worded,
    from_json,
    shortened,
    with_facts_changed,
)
from auditor.config.privacy import WITHHELD, Aliases, without_literals, without_quotations
from auditor.config.settings import Settings
from auditor.logs.cells.text import trim
from auditor.logs.fields import PEOPLE, REMARKS, Content, fields_holding
from auditor.patterns.leads import in_order_of_evidence
from auditor.results.audit import Audit, Facts, RoundView
from auditor.results.casebook import Owed
from auditor.results.findings import FINDINGS, NOTED, ON_DAMAGED_ROW, PLAIN_MESSAGE, STAKED, VIEW
from auditor.results.report import Head, Note, Overruled, Pattern, Reading, Scorecard

_Card = TypeVar("_Card", bound=Scorecard)

_FINDINGS_AT_ONCE = 100_000
_LONGEST_LINE = 1_000
_BLANKS = (STAKED, "paid", "due", "difference")
_MAY_HAVE_SLIPPED = set(fields_holding(Content.ID, Content.NAME, Content.CURRENCY)) - set(PEOPLE)


def present(audit: Audit, settings: Settings) -> Audit:
    """Return the audit as every report shows it."""
    give_back_memory(len(audit.findings))
    presenter = Presenter(settings.language, settings.aliases)
    batches = map(presenter.findings, audit.findings.to_batches(_FINDINGS_AT_ONCE))
    return Audit(
        presenter.head(audit.head),
        pa.Table.from_batches(batches, FINDINGS),
        list(map(presenter.view, audit.asked_for)),
        settings.language,
        bets=audit.bets,
        players=audit.players,
        situations=audit.situations,
        wallets=audit.wallets,
        aliases=settings.aliases.of if settings.aliases else None,
    )


def with_aliases(columns: Mapping[str, Any], alias: Callable[[str], str]) -> dict[str, pa.Array]:
    """Return the columns of findings or bets that name people, or may do so on a damaged row."""
    damaged = columns[ON_DAMAGED_ROW].fill_null(False)
    people = {
        name: _changed(columns[name], alias) for name in columns.keys() & {*PEOPLE, "reviewer"}
    }
    slipped = columns.keys() & _MAY_HAVE_SLIPPED
    return people | {name: pc.if_else(damaged, None, columns[name]) for name in slipped}


class Presenter:
    """Words facts in one language, and gives people their aliases."""

    def __init__(self, language: Language, aliases: Aliases, plainly: bool = False) -> None:
        self._language, self._aliases, self._plainly = language, aliases, plainly
        self._template = lru_cache(maxsize=1 << 14)(self._as_template)
        self._amount = lru_cache(maxsize=1 << 16)(self._as_amount)

    def worded(self, model: Any, name: str, **others: object) -> Any:
        """Return a model with the phrases of one field as text, and with other fields replaced."""
        return model.model_copy(update={name: self.shown(getattr(model, name)), **others})

    def patterns(self, leads: Iterable[Pattern]) -> list[Pattern]:
        """Return leads in the order of their evidence. An order by real names could betray them."""
        alias = self._aliases.of
        shown = (
            self.worded(
                each,
                "message",
                dealer=alias(each.dealer),
                player=each.player and alias(each.player),
            )
            for each in leads
        )
        return sorted(shown, key=in_order_of_evidence)

    def dealers(self, cards: Iterable[_Card]) -> list[_Card]:
        """Return dealers' scorecards in the order of the names that are shown."""
        shown = (each.model_copy(update={"name": self._aliases.of(each.name)}) for each in cards)
        return sorted(shown, key=attrgetter("name"))

    def owed(self, debts: Iterable[Owed]) -> list[Owed]:
        """Return what players are owed, in an order that does not betray their real names."""
        shown = (
            each.model_copy(update={"players": sorted(map(self._aliases.of, each.players))})
            for each in debts
        )
        return sorted(shown, key=lambda each: (each.currency or "", -each.amount, each.players))

    def head(self, head: Head) -> Head:
        """Return all of a report but its findings."""
        worded = self.worded

        def reading(log: Reading) -> Reading:
            mapping = log.mapping
            if self._aliases and mapping and "query" in mapping:
                mapping = mapping | {"query": without_literals(mapping["query"])}
            return cast(Reading, worded(log, "notes", mapping=mapping))

        changes = {
            "inputs": [
                file.model_copy(update={"logs": list(map(reading, file.logs))})
                for file in head.inputs
            ],
            "unmatched_reviews": list(map(self._note, head.unmatched_reviews)),
            "overruled_reviews": [
                Overruled(note=self._note(each.note), by=self._note(each.by))
                for each in head.overruled_reviews
            ],
            "earlier_payments": list(map(self._note, head.earlier_payments)),
            "rule_hints": [worded(hint, "message") for hint in head.rule_hints],
            "patterns": self.patterns(head.patterns),
            "scorecards": head.scorecards.model_copy(
                update={"dealer": self.dealers(head.scorecards.dealer)}
            ),
        }
        for name in ("unreadable_files", "skipped_files", "not_checked"):
            changes[name] = [worded(each, "reason") for each in getattr(head, name)]
        return cast(Head, worded(head, "notes", **changes))

    def findings(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Return some rows of the table of findings."""
        sentences = Column(batch["message"].indices.to_numpy(), batch["message"].dictionary)
        sums = (Column.of(batch[name].cast(pa.string()).fill_null("")) for name in _BLANKS)
        messages = judge(self._message, sentences, *sums)
        changes = {
            "message": texts_as_array(messages.map(itemgetter(0))),
            PLAIN_MESSAGE: texts_as_array(messages.map(itemgetter(1))),
            VIEW: _changed(batch[VIEW], lambda view: json.dumps(self.view(from_json(view)))),
        }
        if self._aliases:
            changes |= self._without_names(batch)
        columns = (
            changes.get(field.name, batch[field.name]).cast(field.type) for field in FINDINGS
        )
        return pa.record_batch(list(columns), schema=FINDINGS)

    def view(self, facts: Facts) -> RoundView:
        """Return a round."""
        view = self.shown(facts)
        as_line = partial(_as_line, delimiter=view.pop("delimiter"))
        lines = [(line, as_line(cells)) for line, cells in view["lines"]]
        return cast(RoundView, view | {"header": as_line(view["header"]), "lines": lines})

    def shown(self, content: Any) -> Any:
        """Return a phrase as text, or a list or dict with all its phrases as text."""
        return with_facts_changed(content, self._fact)

    def _fact(self, fact: object) -> object:
        if isinstance(fact, Phrase):
            word = self._language.word
            return Worded.of(word(fact, self._plainly), word(fact, plainly=True))
        if isinstance(fact, Person):
            return self._aliases.of(trim(fact.name)) if self._aliases else fact.name
        if isinstance(fact, FreeText):
            return fact.in_its_place if self._aliases else fact.text
        return fact

    def _message(self, sentence: pa.StringScalar, *sums: str) -> tuple[str, str | None]:
        amounts = list(map(self._amount, sums))
        template, plain = self._template(sentence.as_py())
        return template.format(*amounts), None if plain == template else plain.format(*amounts)

    def _as_template(self, sentence: str) -> tuple[str, str]:
        """Return a message and its plain wording, with a numbered field for each of its sums."""
        phrase = from_json(sentence)
        # No text from a log holds half of a surrogate pair, so one can mark the blanks.
        marks = {Blank(name): chr(0xD800 + number) for number, name in enumerate(_BLANKS)}
        phrase = with_facts_changed(phrase, lambda f: marks[f] if isinstance(f, Blank) else f)
        text = self.shown(without_quotations(phrase) if self._aliases else phrase)
        fields = {0xD800 + number: f"{{{number}}}" for number in range(len(_BLANKS))}
        fields |= {ord("{"): "{{", ord("}"): "}}"}
        return text.translate(fields), self._language.show(text, plainly=True).translate(fields)

    def _as_amount(self, text: str) -> str:
        return text and self._language.show(Decimal(text.removeprefix("-")))

    def _note(self, note: Note) -> Note:
        """A reason is free text, which may name anyone in any way."""
        if not self._aliases:
            return note
        reviewer = note.reviewer and self._aliases.of(note.reviewer)
        withheld = {name: getattr(note, name) and WITHHELD for name in ("reason", "receipt")}
        return note.model_copy(update=withheld | {"reviewer": reviewer})

    def _without_names(self, batch: pa.RecordBatch) -> dict[str, pa.Array]:
        alias = self._aliases.of
        hands = [
            [hand | {"player": hand["player"] and alias(hand["player"])} for hand in listed]
            for listed in batch["hands"].to_pylist()
        ]
        return {
            **with_aliases(dict(zip(batch.schema.names, batch.columns, strict=True)), alias),
            "reason": _changed(batch["reason"], lambda _: WITHHELD),
            NOTED: pa.array(map(_without_receipt, batch[NOTED].to_pylist()), batch[NOTED].type),
            **dict.fromkeys(REMARKS, pa.nulls(len(batch), pa.string())),
            "hands": pa.array(hands, batch["hands"].type),
        }


def _without_receipt(noted: dict[str, str | None] | None) -> dict[str, str | None] | None:
    return noted and noted | {"receipt": noted["receipt"] and WITHHELD}


def _changed(texts: pa.Array, change: Callable[[str], str]) -> pa.Array:
    distinct = pc.unique(texts).drop_null()
    return pa.array(map(change, distinct.to_pylist()), pa.string()).take(
        pc.index_in(texts, distinct)
    )


def _as_line(cells: Sequence[str], delimiter: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=delimiter).writerow(cells)
    return shortened(line.getvalue().removesuffix("\r\n"), _LONGEST_LINE)
