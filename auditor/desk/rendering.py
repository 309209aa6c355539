"""Render the desk's pages with the reports' own templates, and send its files."""

import io
from pathlib import Path
from typing import Any

from flask import Response, request, send_file, url_for
from markupsafe import escape

from auditor.base.phrases import Language
from auditor.desk.state import this_desk, this_language
from auditor.reports.pages import environment

_TEMPLATES = Path(__file__).parent / "templates"
REFUSED = 422
"""This is the HTTP status of a page that says why something could not be done."""


def page(template: str, status: int = 200, /, **content: Any) -> Response:
    """Return a template as a page. Text that goes back into a form is passed through `as_typed`."""
    templates = environment(this_language(), _TEMPLATES)
    html = templates.get_template(template).render(
        desk=this_desk(),
        url_for=url_for,
        root=request.script_root,
        section=request.blueprint,
        languages={each.value: _this_page_in(each) for each in Language},
        as_typed=escape,
        **content,
    )
    return Response(html.encode(errors="backslashreplace"), status)


def _this_page_in(language: Language) -> str:
    root = f"{request.script_root.rpartition('/')[0]}/{language}"
    if request.method != "GET" or not request.endpoint:
        return f"{root}/"
    path = url_for(request.endpoint, **request.view_args or {}).removeprefix(request.script_root)
    return f"{root}{path}?{request.query_string.decode(errors='replace')}".removesuffix("?")


def download(content: bytes, name: str) -> Response:
    """Return a file for the browser to save."""
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)
