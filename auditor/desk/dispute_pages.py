"""Look a disputed round up by its time and table, by its number, or by a player."""

from typing import Any

from flask import Blueprint, request
from werkzeug import Response

from auditor.audit.lookup import (
    find_round,
    nearest_rounds,
    rounds_in_question,
    rounds_of_the_minute,
)
from auditor.base.errors import AuditError, reason
from auditor.base.phrases import say
from auditor.book.cases import load_cases
from auditor.book.lookup import MOST_DAYS, Search, is_of_round, look_up, rounds_that_fit, with_cases
from auditor.book.store import open_to_read
from auditor.config.settings import Wanted, read_day
from auditor.desk.pages import REFUSED, page, reading, this_desk, this_language
from auditor.reports.html import replay_page

disputes = Blueprint("disputes", __name__, url_prefix="/disputes")
_MOST_LISTED = 500


def _asked() -> Search:
    given = {key: text.strip() or None for key, text in request.args.items()}
    wanted = Wanted(*map(given.get, Wanted._fields))
    with reading("day"):
        return Search(wanted, read_day(given.get("day")), given.get("log"))


@disputes.get("")
def search() -> Response:
    """Show the form, and the round that it asks for, or the rounds to choose from."""
    content: dict[str, Any] = {"typed": request.args, "most_days": MOST_DAYS}
    try:
        if request.args:
            content |= _found(_asked())
    except AuditError as error:
        return page("disputes.html", REFUSED, refusal=reason(error), **content)
    return page("disputes.html", **content)


def _found(asked: Search) -> dict[str, Any]:
    wanted = asked.wanted
    if not (wanted.at or wanted.round or wanted.player):
        raise AuditError(say("Give a time, a round or a player.").about("at"))
    folder, settings = this_desk().folder, this_desk().settings_to_show(this_language())
    with open_to_read(folder) as book:
        result = rounds_that_fit(book, asked, settings)
        days = [card.name for card in result.head.scorecards.gaming_day]
        cases = [each for each in load_cases(book, *days[:1], *days[-1:]) if not each.superseded_by]
    rounds = rounds_in_question(result, wanted)
    if len(of_minute := rounds_of_the_minute(rounds, wanted)) > 1:
        rounds = of_minute
    listed = [
        (round, [case for case in cases if is_of_round(case, round)])
        for round in rounds[-_MOST_LISTED:]
    ]
    found = {"rounds": listed, "fitting": len(rounds)}
    if len(of_minute) > 1 or len(nearest_rounds(rounds, wanted)) > 1:
        return found
    return found | {"dispute": with_cases(find_round(result, wanted), folder, wanted, settings)}


@disputes.get("/page")
def page_of_round() -> Response:
    """Return the page of a round that `replay --report` writes."""
    settings = this_desk().settings_to_show(this_language())
    dispute = look_up(this_desk().folder, _asked(), settings)
    return Response(replay_page(dispute), mimetype="text/html")
