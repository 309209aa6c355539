"""Hold what a desk was started with, and give each request access to it."""

from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app, request

from auditor.base.phrases import Language, Phrase
from auditor.config.options import Options
from auditor.config.privacy import Aliases
from auditor.config.rulebook import load_rulebook
from auditor.config.settings import Settings
from auditor.game.built_in import DEFAULT_PRESET
from auditor.results.report import Config

LANGUAGE = "bj_audit.language"
"""The guard puts the language of a request under this key of its WSGI environment."""


@dataclass
class Desk:
    """A desk's casebook, and the options that it was started with."""

    folder: Path
    options: Options
    scratch: Path
    """A private folder for dropped files and new seals, which goes when the desk ends."""
    house: str | None = None
    config: Config | None = None
    messages: dict[str, list[Phrase]] = field(default_factory=dict)
    """The page after a form finds here what came of it, under a key in its address."""
    seals: dict[str, Path] = field(default_factory=dict)
    """These seals wait to be downloaded, under their digests."""

    @property
    def aliases(self) -> Aliases:
        """The names under which the pages show people."""
        return self.options.aliases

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
