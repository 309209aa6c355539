"""Read the desk's pages as a user sees them, and fill a casebook for them."""

import html
import io
import re
import time
from pathlib import Path

from tests.book.nights import BOOK, read_book, succeed
from tests.helpers import HEADER, lines

# Round 1 is 10 short, round 2 pays a stand-off of 10, and round 3 is right.
NIGHT = f"""time,table,dealer,player,{HEADER}
2025-06-01 21:00,BJ1,Eva Roth,P1,1,1,20,AS KH,,9C 8D,20
2025-06-01 21:00,BJ1,Eva Roth,P2,1,2,50,KS 9H,stand,9C 8D,50
2025-06-01 21:02,BJ2,Tom Lang,P10,2,1,10,KS 8H,stand,KD 8C,10
2025-06-01 21:03,BJ1,Eva Roth,P1,3,1,10,KS 9H,stand,KD 8C,10
"""


def record_two_nights():
    """Record the 1st and the 3rd of June, and return their four cases, oldest first."""
    Path("01.csv").write_text(NIGHT)
    Path("03.csv").write_text(NIGHT.replace("06-01", "06-03").replace("KS", "QS"))
    succeed("check", "01.csv", "03.csv", *BOOK, code=1)
    return read_book().cases


def path_of(case):
    return f"/cases/{case['day']}/{case['id']}"


def text(response):
    """The words of a page, with single spaces."""
    body = re.sub(r"<(style|script|datalist)\b.*?</\1>", "", response.text, flags=re.DOTALL)
    body = body.partition('<div id="alerts"')[0]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def link(response, title):
    """The address of the first link whose text starts with a title."""
    return html.unescape(re.search(rf'href="([^"]+)">{re.escape(title)}', response.text)[1])


def drop(client, content, name="night.csv", **form):
    """Send a file, and return the page of logs once the desk has finished with it."""
    content = content if isinstance(content, bytes) else lines(content).encode()
    client.post("/logs", log=(io.BytesIO(content), name), **form)
    return settled(client)


def answer(client, number, **answers):
    client.post(f"/logs/{number}", **answers)
    return settled(client)


def settled(client):
    deadline = time.monotonic() + 60
    while 'data-again="/' in (page := client.get("/logs")).text:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return page
