"""Serve a desk on loopback, under a key that is new at each start."""

import logging
import os
import secrets
import socket

from waitress import create_server

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, say
from auditor.desk.app import create_app
from auditor.desk.guard import LOOPBACK
from auditor.desk.rendering import UPLOAD_LIMIT
from auditor.desk.state import Desk


class Server:
    """This listens from the moment it is made, so its address can be opened before it runs."""

    def __init__(self, desk: Desk, port: int) -> None:
        self._key, self._listener = secrets.token_urlsafe(18), _listen_on(port)
        # A request that has to wait for a thread is no news to the person at the desk.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        app = create_app(desk, self._key)
        # Waitress takes in a whole request before the key is looked at.
        self._server = create_server(
            app,
            sockets=[self._listener],
            max_request_body_size=UPLOAD_LIMIT,
        )

    def address(self, language: Language) -> str:
        """Return the address of the first page."""
        return f"http://{LOOPBACK}:{self._listener.getsockname()[1]}/{self._key}/{language}/"

    def run(self) -> None:
        """Answer requests until Ctrl-C."""
        self._server.run()


def _listen_on(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise AuditError(
            say(
                "Port {port} cannot be used: {cause}. Leave --port out, and a free one is taken.",
                port=str(port),
                cause=os.strerror(error.errno or 0),
            )
        ) from error
