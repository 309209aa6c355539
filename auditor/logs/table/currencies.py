"""Find the currency that a log shows beside its amounts: in titles, units or cell formats."""

from collections.abc import Collection

from auditor.base.errors import AuditError
from auditor.base.phrases import say
from auditor.logs.fields import currency_in
from auditor.logs.layout import Layout
from auditor.logs.sheet import Sheet


def implied_currency(
    layout: Layout, sheet: Sheet, units: Collection[str], signs: Collection[str]
) -> str:
    """Return the currency of a log whose rows name none, or "". Refuse a log with several.

    `units` stand in a row below the header, and `signs` in the amounts themselves.
    """
    amounts = ["value"] if layout.of_events else layout.amounts
    headed = {currency_in(layout.title(field)) for field in amounts}.union(units) - {""}
    if len(headed) > 1:
        raise AuditError(
            say(
                "The amounts are headed {currencies}. Export them in one currency.",
                currencies=", ".join(sorted(headed)),
            )
        )
    if "currency" in layout.fields:
        return ""
    positions = (at for field in amounts for at in layout.fields[field])
    formats = set[str]().union(*(sheet.currencies.get(at, ()) for at in positions))
    if formats and len(shown := formats.union(signs)) > 1:
        raise AuditError(
            say(
                "The cells' formats show several currencies: {currencies}. These cannot be added "
                "together. Add a column currency that names each row's.",
                currencies=", ".join(sorted(shown)),
            )
        )
    return "" if signs else next(iter(headed or formats), "")
