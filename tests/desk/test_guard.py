"""Without the key, or from another site, the desk shows nothing and changes nothing."""

import io
import re
import socket
import subprocess
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from auditor.desk import app
from tests.book.nights import assert_is_clear, read_book
from tests.desk.conftest import KEY
from tests.desk.pages import NIGHT, drop, path_of, record_two_nights, text
from tests.helpers import COMMAND


@pytest.mark.parametrize(
    ("root", "headers"),
    [
        ("", {}),
        ("/en", {}),
        ("/the-kez/en", {}),
        ("/thé-key/en", {}),
        (f"/{KEY}/fr", {}),
        (f"/{KEY}/en", {"Host": "casino.example"}),
        (f"/{KEY}/en", {"Host": "localhost.casino.example"}),
        (f"/{KEY}/en", {"Origin": "http://casino.example"}),
        (f"/{KEY}/en", {"Origin": "http://localhost:1"}),
        (f"/{KEY}/en", {"Origin": "null"}),
    ],
)
def test_a_stranger_sees_nothing_and_changes_nothing(client, root, headers):
    case, plain = record_two_nights()[0], client().plain
    note = {"reason": "None", "reviewer": "Nobody", "status": "accepted"}
    for response in (
        plain.get(f"{root}/", headers=headers),
        plain.post(root + path_of(case), data=note, headers=headers),
    ):
        assert response.status_code == 403
        assert "Eva" not in response.text
        assert KEY not in response.text
    assert read_book().cases[0]["notes"] == []


def test_it_listens_on_loopback_alone_under_a_new_key_and_tidies_up(start_desk, monkeypatch):
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(Path("tmp").resolve()))
    (address, process), (other, second) = start_desk(), start_desk("--lang", "de")
    pattern = r"http://127\.0\.0\.1:\d+/([\w-]{24})/(en|de)/"
    assert re.fullmatch(pattern, address)[1] != re.fullmatch(pattern, other)[1]
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
    sockets = [each for member in family for each in member.net_connections()]
    if psutil.WINDOWS and not sockets:  # Wine does not tell whose a socket is.
        port = urlsplit(address).port
        sockets = [each for each in psutil.net_connections() if each.laddr.port == port]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(other) as response:
        assert "Das Fallbuch ist leer" in response.read().decode()
        assert response.headers["Cache-Control"] == "no-store"
    for each in (process, second):
        each.terminate()
        each.wait()
    assert not Path("book").exists()
    assert psutil.WINDOWS or not list(Path("tmp").iterdir())


def test_a_port_that_is_taken_gets_a_clear_error(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = run("desk", "--no-open", "--port", taken.getsockname()[1])
    assert_is_clear(ran)
    assert "Leave --port out" in ran.err


@pytest.mark.parametrize("name", ["../../night.csv", "C:/Temp/night.csv", "<i>/night.csv"])
def test_the_name_of_an_upload_is_no_path(client, name, monkeypatch, tmp_path):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir("inner")
    assert "ERRORS FOUND" in text(drop(client(), NIGHT, name))
    assert read_book().cases[0]["file"] == "night.csv"
    assert sorted(path.name for path in Path().iterdir()) == ["book", "scratch"]
    assert not list(Path("scratch").iterdir())
    assert [path.name for path in tmp_path.iterdir()] == ["inner"]


def test_the_limit_of_an_upload_is_stated_and_kept(client, monkeypatch):
    assert "up to 500 MB a file" in text(client().get("/logs"))
    monkeypatch.setattr(app, "UPLOAD_LIMIT", 100)
    response = client().post("/logs", log=(io.BytesIO(NIGHT.encode()), "night.csv"))
    assert response.status_code == 413
    assert not Path("book").exists()


def test_a_request_beyond_the_limit_is_refused_before_it_is_taken_in(tmp_path):
    command = [*COMMAND, "desk", "--no-open", "--book", str(tmp_path / "book")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as desk:
        try:
            found = (re.search(rb"127\.0\.0\.1:(\d+)", line) for line in desk.stdout)
            port = int(next(filter(None, found))[1])
            with socket.create_connection(("127.0.0.1", port), timeout=20) as connection:
                connection.sendall(b"POST / HTTP/1.1\r\nContent-Length: 900000000\r\n\r\n")
                assert b" 413 " in connection.recv(100)
        finally:
            desk.kill()
