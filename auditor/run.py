"""Audit every file of a run, and count a round that stands in two of them only once."""

from collections.abc import Sequence

from auditor.checks.overlaps import Earlier, find_overlaps
from auditor.file_audit import FileAudit, audit_file
from auditor.logs.sources import Source
from auditor.settings import Settings
from auditor.views import log_name


def audit_files(sources: Sequence[Source], settings: Settings) -> list[FileAudit]:
    several = len(sources) > 1
    files = [audit_file(source, settings, several) for source in sources]
    # Overlaps are rare, so the files that have them are simply audited again without those rounds.
    for place, repeats in _repeats(files).items():
        files[place] = audit_file(sources[place], settings, several, repeats)
    return files


def _repeats(files: Sequence[FileAudit]) -> dict[int, dict[str | None, Earlier]]:
    logs = [(place, sheet) for place, file in enumerate(files) for sheet in file.fingerprints]
    named = [(log_name(files[at].file, sheet), files[at].fingerprints[sheet]) for at, sheet in logs]
    repeats: dict[int, dict[str | None, Earlier]] = {}
    for log, earlier in find_overlaps(named):
        place, sheet = logs[log]
        repeats.setdefault(place, {})[sheet] = earlier
    return repeats
