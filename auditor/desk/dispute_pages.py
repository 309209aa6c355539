"""Look a disputed round up by its time and table, by its number, or by a player."""

from typing import Any

from flask import Blueprint, request
from werkzeug import Response

from auditor.audit.lookup import find_round, nearest_rounds, rounds_in_question
from auditor.base.errors import AuditError, reason
from auditor.base.phrases import say
from auditor.book.lookup import MOST_DAYS, Search, look_up, rounds_that_fit, with_cases
from auditor.book.store import open_to_read
from auditor.config.settings import Wanted, read_day
from auditor.desk.pages import REFUSED, page, this_desk, this_language
from auditor.reports.html import replay_page

disputes = Blueprint("disputes", __name__, url_prefix="/disputes")
_MOST_LISTED = 500


def _asked() -> Search:
    given = {key: text.strip() or None for key, text in request.args.items()}
    wanted = Wanted(*map(given.get, Wanted._fields))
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
        raise AuditError(say("Give a time, a round or a player."))
    folder, settings = this_desk().folder, this_desk().settings_to_show(this_language())
    with open_to_read(folder) as book:
        result = rounds_that_fit(book, asked, settings)
    rounds = rounds_in_question(result, wanted)
    if len(nearest_rounds(rounds, wanted)) > 1:
        return {"rounds": rounds[-_MOST_LISTED:], "fitting": len(rounds)}
    dispute = with_cases(find_round(result, wanted), folder, wanted, settings)
    return {"dispute": dispute, "rounds": rounds, "fitting": len(rounds)}


@disputes.get("/page")
def page_of_round() -> Response:
    """Return the page of a round that `replay --report` writes."""
    settings = this_desk().settings_to_show(this_language())
    dispute = look_up(this_desk().folder, _asked(), settings)
    return Response(replay_page(dispute), mimetype="text/html")
