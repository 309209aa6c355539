"""Audit blackjack hand histories. These names are the public API; every submodule is private."""

from typing import TYPE_CHECKING

from auditor.base.errors import AuditError
from auditor.version import VERSION

if TYPE_CHECKING:
    from auditor.api import Analysis, Report, analyse, check

__version__ = VERSION
__all__ = ["Analysis", "AuditError", "Report", "__version__", "analyse", "check"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `bj-audit --help` does not wait for pandas.
    if name in __all__:
        from auditor import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
