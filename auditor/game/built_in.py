"""Load the presets and the side bets that come with bj-audit, which are TOML beside this file."""

import re
import tomllib
from pathlib import Path
from typing import Any

Keys = dict[str, Any]
"""Some keys of the rules, as a rules file writes them."""

DEFAULT_PRESET = "european"
AT_EVERY_TABLE = ("perfect_pairs", "21_3", "twins", "bust")
"""Pay tables differ between houses, so any other side bet applies only where the rules name it."""
KEYS_OF_VARIANTS = frozenset({
    "charlie", "dealer_22", "ties", "ranks_removed", "double_after_hit", "rescue", "free_double",
    "free_split", "shared_hands", "bonuses",
})  # fmt: skip


def _text(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _presets() -> dict[str, Keys]:
    presets: dict[str, Keys] = {}
    for name, keys in tomllib.loads(_text("presets.toml")).items():
        base = presets[keys.pop("extends")] if "extends" in keys else {}
        presets[name] = base | keys
    return presets


PRESETS = _presets()
VARIANTS = {
    name: {key for key in keys if key in KEYS_OF_VARIANTS}
    for name, keys in PRESETS.items()
    if not KEYS_OF_VARIANTS.isdisjoint(keys)
}
"""The presets that are other games than classic blackjack, each with the keys that make it so."""
SIDE_BETS: dict[str, Keys] = tomllib.loads(_text("side_bets.toml"))["side_bets"]


def side_bet_as_toml(name: str) -> str:
    """Return the section that defines a built-in side bet."""
    sections = re.split(r"\n(?=\[side_bets)", _text("side_bets.toml"))
    return next(each for each in sections if each.startswith(f"[side_bets.{name}]"))
