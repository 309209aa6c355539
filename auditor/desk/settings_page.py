"""Keep the house's name, its clock and its language in bj-audit.toml."""

from dataclasses import replace

from flask import Blueprint, redirect, request
from werkzeug import Response

from auditor.base.errors import AuditError, reason
from auditor.base.phrases import Language, say
from auditor.base.toml_editing import edited_file
from auditor.base.toml_files import read_toml
from auditor.config.options import SETTINGS_FILE, choose
from auditor.desk.pages import REFUSED, go_on, page, reading, root_in, this_desk, this_language
from auditor.logs.cells.times import house_zone, zone_names
from auditor.reports.files import write_whole

settings = Blueprint("settings", __name__, url_prefix="/settings")


@settings.route("", methods=["GET", "POST"])
def edit() -> Response:
    """Show the settings, and save them."""
    desk, refusal = this_desk(), None
    typed = request.form.to_dict() or {
        "house": desk.house or "",
        "day-starts": str(desk.options.day_starts),
        "timezone": desk.options.timezone or "",
        "lang": this_language().value,
    }
    if request.method == "POST":
        try:
            language = _save()
            saved = go_on(".edit", [say("The settings are saved.")])
            return redirect(saved.location.replace(request.script_root, root_in(language)), 303)
        except AuditError as error:
            refusal = reason(error)
    status = REFUSED if refusal else 200
    return page("settings.html", status, typed=typed, refusal=refusal, zones=zone_names())


def _save() -> Language:
    desk, form = this_desk(), request.form
    house, zone = (form.get(name, "").strip() for name in ("house", "timezone"))
    hour = form.get("day-starts", desk.options.day_starts, int)
    language = choose(Language, form.get("lang", this_language()), "lang")
    with reading("timezone"):
        zone = zone and house_zone(zone).key
    options = replace(desk.options, day_starts=hour, timezone=zone or None)
    chosen = {"house": house, "day-starts": hour, "timezone": zone, "lang": language.value}
    chosen = {key: value for key, value in chosen.items() if value != ""}
    exists = SETTINGS_FILE.is_file()
    before = read_toml(SETTINGS_FILE) if exists else {}
    others = {k: v for k, v in before.items() if k not in ("house", "day_starts", "timezone")}
    raw = SETTINGS_FILE.read_bytes() if exists else b""
    write_whole(SETTINGS_FILE, edited_file(raw, others | chosen, SETTINGS_FILE))
    desk.house, desk.options = house or None, options
    return language
