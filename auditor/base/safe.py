"""Make text from a log harmless. It may hold anything, and people open reports unsuspectingly."""

import re

# Control codes, characters that XML forbids, and marks that reverse the text's direction.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_WORKFLOW_COMMAND = re.compile(r"(?<=:)(?=:)|(?<=##)(?=\[|vso\[)")
# A formula may also start after a separator, since a spreadsheet set to another language splits
# the line elsewhere. There, only a negative number that fills the whole cell is left alone.
_FORMULA = re.compile(
    r'^(?=[\s"]*[=+\-@])|(?<=[;,\n\t])(?=[\s"]{0,99}(?:[=+@]|-(?![\d.,]*(?:;|$))))'
)


def printable(text: str, keep: str = "") -> str:
    """Return the text with each unprintable character escaped, except those in `keep`."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda c: c[0] if c[0] in keep else ascii(c[0])[1:-1], text)


def for_console(text: str) -> str:
    """Return printable text, with `::command::` and `##[command]` broken up by a space.

    CI runners obey these commands in whatever a job prints.
    """
    text = printable(text)
    return _WORKFLOW_COMMAND.sub(" ", text) if "::" in text or "##" in text else text


def no_formula(text: str) -> str:
    """Put an apostrophe before anything that a spreadsheet could take for a formula."""
    return _FORMULA.sub("'", text)
