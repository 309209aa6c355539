"""Write the files for a first run with no export: an entry sheet, rules and a launcher."""

import io
import os
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import xlsxwriter

from auditor.base.phrases import Language, Phrase, joined, say
from auditor.base.vocabulary import DECISIONS, RESULTS, Decision, Result
from auditor.config.rulebook import RULES_FILES, load_rulebook, rules_files_in
from auditor.game.built_in import DEFAULT_PRESET
from auditor.logs.fields import FIELDS
from auditor.logs.sheet import NOT_AUDITED
from auditor.reports.files import explained
from auditor.reports.rules_files import rules_file

_TO_OWN_FOLDER = 'pushd "%~dp0"'
_ROWS = 5_000
_TEXT, _MONEY = "@", "#,##0.00"
_HEADING = {"bold": True, "font_color": "white", "bg_color": "#1F3A4D"}
_HIT, _STAND, _DOUBLE, _SPLIT, _SURRENDER, _EVEN_MONEY, _ = DECISIONS.values()
_PLAYS = (
    [_STAND], [_HIT], [_HIT] * 2, [_HIT] * 3, [_DOUBLE], [_SPLIT], [_SPLIT, _HIT],
    [_SPLIT, _DOUBLE], [_SURRENDER], [_EVEN_MONEY],
)  # fmt: skip
# Each column has a width and a hint. Cards are text, or Excel would make dates of them.
_COLUMNS = {
    "time": (18, say("Date and time, as the video shows them.")),
    "table": (8, say("On every row, like the round.")),
    "round": (8, say("The same number on every row of a round.")),
    "dealer": (12, None),
    "seat": (6, None),
    "hand": (6, say("Only after a split: 1, 2, and so on.")),
    "player": (12, None),
    "bet": (10, say("The opening stake, before a double.")),
    "player_cards": (18, say("In the order dealt, with spaces: A 10 K")),
    "decisions": (20, say("May be left empty if the hand only drew and stood.")),
    "dealer_cards": (18, say("Up-card first. One row of the round will do.")),
    "payout": (12, say("What the player won or lost: 30, 0 or -20.")),
    "result": (12, None),
    "insurance": (13, None),
    "insurance_payout": (24, None),
}
_AMOUNTS = ("bet", "payout", "insurance", "insurance_payout")
_EXAMPLES: tuple[tuple[Any, ...], ...] = (
    ("1", "1", "", 20, "A K", [], "9 8", 30, Result.BLACKJACK),
    ("1", "2", "1", 10, "8 3 9", [Decision.SPLIT, Decision.DOUBLE], "", 20, Result.WIN),
    ("1", "2", "2", 10, "8 9", [Decision.SPLIT], "", 0, Result.STANDOFF),
    ("2", "1", "", 15, "10 6 9", [Decision.HIT], "7", -15, Result.BUST),
)


def write_starter_files(folder: Path, language: Language) -> Iterator[Phrase]:
    """Write the starter files that the folder lacks, and yield the messages for the user."""
    names = say("hand-log.xlsx"), say("audit.cmd"), say("desk.cmd")
    sheet, launcher, desk = map(language.word, names)
    # A second rules file, under the other language's name, would leave in doubt which one holds.
    rules = next((each.name for each in rules_files_in(folder)), RULES_FILES[language])
    contents = {
        sheet: _entry_sheet(language),
        language.word(say("counts.xlsx")): _sheet_for_counts(language),
        rules: rules_file(load_rulebook(DEFAULT_PRESET), language).encode(),
        launcher: _audit_launcher(rules, language),
        desk: _desk_launcher(rules, language),
    }
    for name, content in contents.items():
        with explained(folder / name):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                with (folder / name).open("xb") as file:
                    file.write(content)
                yield say("Wrote {file}.", file=folder / name)
            except FileExistsError:
                yield say("{file} exists already, and is left as it is.", file=folder / name)
    yield say(
        "Check {rules} against your house rules, and type the hands into {sheet}. Then drop it "
        "on {launcher}, or run: bj-audit check {sheet} --rules {rules}",
        rules=rules,
        sheet=sheet,
        launcher=launcher,
    )
    yield say(
        "To work in the browser, double-click {launcher}, or run: bj-audit desk", launcher=desk
    )


def _entry_sheet(language: Language) -> bytes:
    word, content = language.word, io.BytesIO()
    clock = ("dd.mm.yyyy" if language is Language.GERMAN else "yyyy-mm-dd") + " hh:mm:ss"
    formats = {"time": clock} | dict.fromkeys(_AMOUNTS, _MONEY)
    choices = {
        "seat": list("1234567"),
        "decisions": [word(joined(play)) for play in _PLAYS],
        "result": list(map(word, RESULTS.values())),
    }
    with xlsxwriter.Workbook(content) as book:
        heading = book.add_format(_HEADING)
        entry, examples = (
            book.add_worksheet(word(name)) for name in (say("Hands"), say("Examples"))
        )
        for column, (field, (width, hint)) in enumerate(_COLUMNS.items()):
            shown = formats.get(field, _TEXT)
            for sheet, row in ((entry, 0), (examples, 2)):
                sheet.set_column(column, column, width, book.add_format({"num_format": shown}))
                sheet.write_string(row, column, word(FIELDS[field].title), heading)
            # The lists are suggestions: a hand may need a longer play than they hold.
            aid = {
                "validate": "list" if field in choices else "any",
                "source": choices.get(field),
                "show_error": False,
                "input_message": word(hint) if hint else "",
            }
            if hint or field in choices:
                entry.data_validation(1, column, _ROWS, column, aid)
        entry.freeze_panes(1, 0)
        examples.write_string(
            0, 0, f"{word(say('Simulated hands. This sheet is not audited.'))} {NOT_AUDITED}"
        )
        for row, (round, seat, hand, bet, cards, play, dealer, payout, result) in enumerate(
            _EXAMPLES, 3
        ):
            decisions = word(joined(DECISIONS[made] for made in play))
            time = datetime(2026, 3, 14, 21, int(round))
            names = ["BJ1", round, "D07", seat, hand, ""]
            examples.write_datetime(row, 0, time, book.add_format({"num_format": clock}))
            examples.write_row(
                row, 1, [*names, bet, cards, decisions, dealer, payout, word(RESULTS[result])]
            )
    return content.getvalue()


def _sheet_for_counts(language: Language) -> bytes:
    content, day = io.BytesIO(), "dd.mm.yyyy" if language is Language.GERMAN else "yyyy-mm-dd"
    sums = (say("Opening"), say("Fills"), say("Credits"), say("Closing"), say("Drop"))
    formats = {say("Gaming day"): day, say("Table"): _TEXT} | dict.fromkeys(sums, _MONEY)
    with xlsxwriter.Workbook(content) as book:
        sheet, heading = book.add_worksheet(language.word(say("Counts"))), book.add_format(_HEADING)
        for column, (title, shown) in enumerate(formats.items()):
            sheet.set_column(column, column, 16, book.add_format({"num_format": shown}))
            sheet.write_string(0, column, language.word(title), heading)
        sheet.freeze_panes(1, 0)
    return content.getvalue()


def _audit_launcher(rules: str, language: Language) -> bytes:
    return _batch_file(
        'set "BJ_AUDIT_LAUNCHER=%~f0"',
        _TO_OWN_FOLDER,
        "rem Only the line that started cmd.exe holds a path with an ampersand whole.",
        "setlocal EnableDelayedExpansion",
        'set "BJ_AUDIT_DROP=!cmdcmdline!"',
        "setlocal DisableDelayedExpansion",
        f'{_command()} dropped --rules "{rules}" --lang {language} %*',
        "pause",
        "rem Started by Explorer, cmd.exe would go on to run the rest of such a path as a command.",
        'if %0 == "%~f0" exit',
    )


def _desk_launcher(rules: str, language: Language) -> bytes:
    return _batch_file(
        _TO_OWN_FOLDER,
        "rem A language that was chosen in the desk's settings goes first.",
        f'set "BJ_AUDIT_FLAG=--lang {language}"',
        'if exist bj-audit.toml findstr /b "lang" bj-audit.toml >nul && set "BJ_AUDIT_FLAG="',
        f'{_command()} desk --rules "{rules}" %BJ_AUDIT_FLAG%',
        "rem The window stays open, so that an error can be read.",
        "if errorlevel 1 pause",
    )


def _command() -> str:
    # An installation without admin rights is seldom on the PATH.
    python = sys.executable.replace("%", "%%")
    return f'"{python}" -m auditor' if os.name == "nt" else "bj-audit"


def _batch_file(*commands: str) -> bytes:
    """Return a Windows batch file that runs some commands."""
    lines = ["@echo off", "chcp 65001 >nul", *commands]
    return "".join(f"{line}\r\n" for line in lines).encode()
