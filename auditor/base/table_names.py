"""Compare the names of tables, which people write as `BJ1`, `bj1` or `BJ 1`."""

from collections import Counter


def table_key(name: str) -> str:
    """Return a table's name as it is compared: without case and spaces."""
    return "".join(name.casefold().split())


def usual_spellings(names: Counter[str]) -> dict[str, str]:
    """Return for each name of a table the spelling that reports show: its most frequent one."""
    usual: dict[str, str] = {}
    for name in sorted(names, key=lambda name: (-names[name], name)):
        usual.setdefault(table_key(name), name)
    return {name: usual[table_key(name)] for name in names}
