"""A desk to send requests to, and one that runs as its own process for the browser."""

import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from auditor.config.options import Options
from auditor.desk.app import create_app
from auditor.desk.pages import Desk
from tests.helpers import COMMAND

KEY = "the-key"


@pytest.fixture
def client():
    """Return a function that makes a test client, whose paths start after the language."""

    def client(rules="european", language="en", **options):
        Path("scratch").mkdir(exist_ok=True)
        desk = Desk(Path("book"), Options(rules=rules, **options), Path("scratch"))
        return Client(create_app(desk, KEY), language)

    return client


class Client:
    def __init__(self, app, language):
        self.plain, self.root = app.test_client(), f"/{KEY}/{language}"

    def get(self, path, **query):
        return self.plain.get(self.root + path.removeprefix(self.root), query_string=query or None)

    def post(self, path, **form):
        path = self.root + path.removeprefix(self.root)
        return self.plain.post(path, data=form, follow_redirects=True)


@pytest.fixture
def start_desk():
    """Return a function that starts `bj-audit desk`, and returns its address and its process."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [*COMMAND, "desk", "--book", "book", "--no-open", *arguments]
            process = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(process.terminate)
            return process.stdout.readline().strip(), process

        yield start
