import json
import zipfile
from pathlib import Path

import pytest

from tests.helpers import HEADER

LOG = f"""dealer,supervisor,player,table,{HEADER},note,full name
Eva,Otto,Kurt,T,1,1,20,K 4,,K 8 5,20,Eva asked Otto,Kurt Meier
Eva,Otto,Lena,T,1,1,20,K 4,,K 8 5,20,,
Eva,Otto,Lena,T,2,1,20,A K,,9 8,20,,
Eva,Otto,Meier,Kurt,T,3,1,20,A K,,9 8,20,,Kurt Meier
Eva,Otto,Kurt,T,4,1,Otto,A K,,9 8,20,,"""
NAMES = ("Eva", "Otto", "Kurt", "Lena", "Meier")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.delenv("BJ_AUDIT_KEY", raising=False)
    for name in ("HOME", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


def test_no_output_holds_a_name(run, write):
    id = json.loads(run("check", write(LOG), "--format", "json").out)["findings"][0]["id"]
    review = write(f"id,status,reason,reviewer\n{id},accepted,EVA admits it,Rita", "review.csv")
    files = ["r.html", "r.csv", "r.json", "r.xml"]
    flags = [
        "--pseudonymise",
        "--reviewed",
        review,
        *(f"--report={name}" for name in [*files, "r.xlsx"]),
    ]
    outputs = [run("check", "log.csv", *flags, "--format", each).out for each in ("text", "github")]
    outputs.append(
        run("replay", "log.csv", "--round", "1", "--pseudonymise", "--report", "p.html").out
    )
    outputs += [Path(name).read_text("utf-8") for name in [*files, "p.html"]]
    with zipfile.ZipFile("r.xlsx") as package:
        outputs.append("".join(package.read(name).decode() for name in package.namelist()))
    for text in outputs:
        assert "anon-" in text
        assert [name for name in (*NAMES, "EVA", "Rita") if name in text] == []
    assert json.loads(Path("r.json").read_text())["findings"][0]["status"] == "accepted"


def test_aliases_are_stable_under_one_key_and_differ_under_another(run, write, monkeypatch):
    def dealer(*flags):
        report = json.loads(
            run("check", write(LOG), "--format", "json", "--pseudonymise", *flags).out
        )
        assert report["scorecards"]["dealer"][0]["name"] == report["findings"][0]["dealer"]
        return report["findings"][0]["dealer"]

    own = dealer()
    assert dealer() == own
    from_file = dealer("--key-file", write("secret", "key"))
    monkeypatch.setenv("BJ_AUDIT_KEY", "secret")
    assert dealer() == from_file != own
    assert run("check", "log.csv", "--key-file", "missing").code == 2
