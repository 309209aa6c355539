"""Let a request through only if it comes from the desk's own pages, or has their address.

Every address starts with a random key and a language: /KEY/de/. A cookie would not do for the key,
since browsers send it to every other port of the machine as well.
"""

import re
import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Response

from auditor.base.phrases import Language, say
from auditor.desk.state import LANGUAGE

LOOPBACK = "127.0.0.1"
_ADDRESS = re.compile(
    rf"/(?P<key>[^/]+)/(?P<language>{'|'.join(Language)})(?P<page>/.*)", re.DOTALL
)
_REFUSAL = say(
    "This is not the desk's address. Open the one that the desk printed when it was last started."
)


class Guard:
    """This wraps the desk, and hands it only the part of an address after the language."""

    def __init__(self, pages: WSGIApplication, key: str) -> None:
        self._pages, self._key = pages, key

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        address = _ADDRESS.fullmatch(environ["PATH_INFO"])
        has_key = address and secrets.compare_digest(address["key"].encode(), self._key.encode())
        if not (address and has_key and _is_from_this_desk(environ)):
            text = "\n".join(language.word(_REFUSAL) for language in Language)
            return Response(text, 403)(environ, start_response)
        environ["SCRIPT_NAME"] = f"/{self._key}/{address['language']}"
        environ["PATH_INFO"] = address["page"]
        environ[LANGUAGE] = Language(address["language"])
        return self._pages(environ, start_response)


def _is_from_this_desk(environ: WSGIEnvironment) -> bool:
    """Another site may point its own name at loopback, or have the browser send a form there."""
    host = environ.get("HTTP_HOST", "")
    if host.partition(":")[0] not in (LOOPBACK, "localhost"):
        return False
    # A browser names the origin of every form, so a request without one is no other site's form.
    return environ.get("HTTP_ORIGIN") in (None, f"http://{host}")
