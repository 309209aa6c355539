"""A TOML file takes other content, and keeps its comments and its other lines."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.base.toml_editing import rewritten
from auditor.base.toml_files import parse_toml

LAYOUTS = [
    """\
# top
a = 1 # one
b.a.c = "# no comment" # dotted
b.c = { a = 1, b.c = [1, 2] } # inline
c = [ # opens
  # leads
  { a = 1 }, # first
  { a = 2 } # second
]
d = '''
[no.header] # nor a comment
'''
""",
    """\
[b.a.c] # deep
a = 1
# about a
[a]
c.a = 2.50
[b] # late
c = 3 # no end of line""",
    """\
[[c]] # first\r
a = 1\r
[[c.b]] # inner\r
a = 1\r
[[c.b]]\r
a = 2\r
[a]\r
# second\r
[[c]]\r
[c.a] # its own\r
b = 2026-11-15\r
""",
]
KEYS = st.sampled_from(["a", "b", "c", "BJ 7"])
VALUES = st.recursive(
    st.sampled_from([7, "#", '"', []]),
    lambda inner: (
        st.dictionaries(KEYS, inner, max_size=2)
        | st.lists(st.dictionaries(KEYS, inner, max_size=2), max_size=2)
    ),
    max_leaves=3,
)


def comments_in(text):
    """The layouts have no other # than in these strings and in comments."""
    text = re.sub(r'"# no comment"|"#"|# nor a comment', "", text)
    return re.findall(r"#[^\r\n]*", text)


def containers(value):
    if isinstance(value, dict) or (isinstance(value, list) and value and type(value[0]) is dict):
        yield value
        for each in value.values() if isinstance(value, dict) else value:
            yield from containers(each)


@settings(max_examples=150)
@given(st.sampled_from(LAYOUTS), st.data())
def test_any_edit_gives_the_content_and_keeps_every_comment(text, data):
    content = parse_toml(text)
    for _ in range(data.draw(st.integers(1, 4))):
        found = list(containers(content))
        within = found[data.draw(st.integers(0, len(found) - 1))]
        steps = list(within) if isinstance(within, dict) else range(len(within))
        if steps and data.draw(st.booleans()):
            del within[data.draw(st.sampled_from(steps))]
        elif isinstance(within, dict):
            within[data.draw(KEYS)] = data.draw(VALUES)
        else:
            within.insert(data.draw(st.integers(0, len(within))), {"a": data.draw(VALUES)})
    result = rewritten(text, content, headed=["c"])
    assert parse_toml(result) == content
    assert sorted(comments_in(result)) == sorted(comments_in(text))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# a = 5\n\n# b\nb = 1\n", "# a = 5\na = 6\n\n# b\nb = 1\n"),
        ("a = 1\n\n# about t\n[t]\n", "a = 1\nb = 2\n\n# about t\n[t]\n"),
        ("# about t\n[t]\n", "a = 1\n# about t\n[t]\n"),
        ("t.a = 1 # why\n", "# why\n\n[t]\n"),
        ("a = 1\n\n[t] # why\nb = 2 # so\n", "a = 1\n\n# why\n# so\n"),
        ("[t.a]\n\n[u]\n", "[t.a]\n\n[t.b]\nc = 1\n\n[u]\n"),
        ("a = 1\n\n[t.a] # why\n", "a = 1\n\n[t]\nb = 2\n\n[t.a] # why\n"),
        ("t.a.b = 1\nc = 2\n", "t.a.b = 1\nc = 2\n\n[t.d]\ne = 3\n"),
        ("[[c]]\n# t\n[t]\n# c\n[[c]]\n", "[[c]]\n# t\n[t]\n# c\n[[c]]\na = 1\n"),
    ],
)
def test_an_edit_stands_where_a_person_would_put_it(before, after):
    assert rewritten(before, parse_toml(after)) == after
