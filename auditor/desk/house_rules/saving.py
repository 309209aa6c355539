"""Open the rules that a desk works with, and save other content in their file."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from auditor.base.errors import AuditError
from auditor.base.phrases import Language, Phrase, say
from auditor.base.toml_editing import rewritten
from auditor.base.toml_files import encoding_of, toml_line
from auditor.config.options import Options
from auditor.config.rulebook import RULES_FILES, load_rulebook, rulebook_of, rules_files_in
from auditor.game.built_in import PRESETS, Keys
from auditor.game.rulebook import Rulebook
from auditor.reports.files import explained, write_whole

CHANGED_MEANWHILE = say(
    "The rules were changed elsewhere after this page was opened, so nothing was saved. The page "
    "now shows them as they are, with your entries. Check it, and send it again."
)


@dataclass(frozen=True)
class OpenRules:
    """The rules as they were read, and the file in which they are saved."""

    rulebook: Rulebook
    zone: ZoneInfo | None
    language: Language
    raw: bytes
    """The file's bytes. A preset has those of a file that extends it."""

    @property
    def is_preset(self) -> bool:
        """Whether no file holds the rules yet."""
        return self.rulebook.source in PRESETS

    @property
    def path(self) -> Path:
        """The file that holds the rules, or that saving would create."""
        return Path(RULES_FILES[self.language] if self.is_preset else self.rulebook.source)

    @property
    def version(self) -> str:
        """A hash that shows whether a form was made from the file as it is now."""
        return hashlib.sha256(self.raw).hexdigest()

    @property
    def obstacle(self) -> Phrase | None:
        """Why a preset cannot be saved as a file, if it cannot."""
        found = rules_files_in(Path())
        if not (self.is_preset and found):
            return None
        return say(
            "The desk was started with the preset {preset}, but {file} holds other rules and is "
            "never replaced. To change those, start the desk again with no --rules.",
            preset=self.rulebook.source,
            file=found[0].absolute(),
        )

    def save(self, content: Keys) -> None:
        """Write the file with this content, unless the rules would be refused."""
        if obstacle := self.obstacle:
            raise AuditError(obstacle)
        rulebook_of(self.path.name, content, self.rulebook.day_starts, self.zone)
        if self.is_preset:
            write_whole(self.path, self._bytes_with(content))
        elif content != self.rulebook.written:
            raw = self._bytes_with(content)
            # Opening it for writing refuses a file that someone has made read-only.
            with explained(self.path), self.path.open("r+b") as file:
                if file.read() != self.raw:
                    raise AuditError(CHANGED_MEANWHILE)
            write_whole(self.path, raw)

    def _bytes_with(self, content: Keys) -> bytes:
        encoding = encoding_of(self.raw)
        try:
            text = rewritten(self.raw.decode(encoding), content, headed=["changes"])
        except ValueError as error:
            raise AuditError(
                say(
                    "{file} is laid out in a way that the desk cannot change safely, so it is "
                    "left as it is. Make this change in a text editor.",
                    file=self.path,
                )
            ) from error
        # Windows-1252 lacks most letters, and the editors that write it know UTF-8 by its BOM.
        return text.encode("utf-8-sig" if encoding == "cp1252" else encoding)


def open_rules(options: Options, language: Language) -> OpenRules:
    """Return the rules of a preset or a file, or raise the error that any command would."""
    # The bytes are read first, so a file that changes between the two readings counts as changed.
    raw, zone = _bytes_of(options.rules), options.reading.timezone
    return OpenRules(load_rulebook(options.rules, options.day_starts, zone), zone, language, raw)


def _bytes_of(source: str) -> bytes:
    if source in PRESETS:
        return f"{toml_line('extends', source)}\n".encode()
    try:
        return Path(source).read_bytes()
    except OSError:
        return b""  # Loading the rules says what is wrong with the file.
