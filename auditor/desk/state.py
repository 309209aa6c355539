"""Hold what a desk was started with, and give each request access to it."""

from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app, request

from auditor.base.phrases import Language, Phrase
from auditor.config.privacy import Aliases
from auditor.config.rulebook import load_rulebook
from auditor.config.settings import DAY_STARTS, Period, Settings
from auditor.game.built_in import DEFAULT_PRESET
from auditor.logs.options import ReadOptions
from auditor.results.report import Config

LANGUAGE = "bj_audit.language"
"""The guard puts the language of a request under this key of its WSGI environment."""


@dataclass
class Desk:
    """These are the casebook of a desk, and the options that it was started with."""

    folder: Path
    rules: str
    """This is a preset or a rules file, as `--rules` takes it."""
    scratch: Path
    """Dropped files and new seals lie in this private folder, which goes when the desk ends."""
    reading: ReadOptions = field(default_factory=ReadOptions)
    aliases: Aliases = field(default_factory=Aliases)
    day_starts: int = DAY_STARTS
    house: str | None = None
    staff_statistics: bool = True
    check_gaps: bool = False
    config: Config | None = None
    messages: dict[str, list[Phrase]] = field(default_factory=dict)
    """The page after a form finds here what came of it, under a key in its address."""
    seals: dict[str, Path] = field(default_factory=dict)
    """These seals wait to be downloaded, under their digests."""

    def settings(self, language: Language, reading: ReadOptions | None = None) -> Settings:
        """Return the settings for an audit, with the rules as their file has them now."""
        reading = reading or self.reading
        return Settings(
            rulebook=load_rulebook(self.rules, self.day_starts, reading.timezone),
            reading=reading,
            language=language,
            period=Period(day_starts=self.day_starts),
            check_gaps=self.check_gaps,
            staff_statistics=self.staff_statistics,
            aliases=self.aliases,
            config=self.config,
        )

    def settings_to_show(self, language: Language) -> Settings:
        """Return the settings for showing stored logs, which bring their own rules."""
        return Settings(load_rulebook(DEFAULT_PRESET), language=language, aliases=self.aliases)


def this_desk() -> Desk:
    """Return the desk that the current request has come to."""
    desk: Desk = current_app.extensions["desk"]
    return desk


def this_language() -> Language:
    """Return the language that the current request's address names."""
    language: Language = request.environ[LANGUAGE]
    return language
