"""The presets, as the keys of a rules file in which each differs from the default game."""

AMERICAN_S17 = {"hole_card": "peek", "surrender": "late", "dealer_blackjack_takes": "original"}
AMERICAN_H17 = AMERICAN_S17 | {"dealer_hits_soft_17": True}

SPANISH_21S_UNLESS_DOUBLED = [
    {"count": [7, 21], "pays": 3},
    {"is": "6S 7S 8S", "pays": 3},
    {"is": "7S 7S 7S", "pays": 3},
    {"count": 6, "pays": 2},
    {"is": "6 7 8", "same": ["suit"], "pays": 2},
    {"is": "7 7 7", "same": ["suit"], "pays": 2},
    {"count": 5, "pays": "3:2"},
    {"is": "6 7 8", "pays": "3:2"},
    {"is": "7 7 7", "pays": "3:2"},
]
SPANISH_BONUSES = [
    {"blackjack": True, "pays": "3:2", "wins": "always"},
    *(
        line | {"total": 21, "after_double": False, "wins": "always"}
        for line in SPANISH_21S_UNLESS_DOUBLED
    ),
    {"total": 21, "pays": 1, "wins": "always"},
]

PRESETS = {
    "european": {},
    "european-9-11": {"double_on": "9-11"},
    "american-s17": AMERICAN_S17,
    "american-h17": AMERICAN_H17,
    "american-6-5": {
        **AMERICAN_H17,
        "blackjack_pays": "6:5",
        "surrender": "none",
        "even_money": "none",
    },
    "spanish-21": {
        **AMERICAN_H17,
        "ranks_removed": ["10"],
        "double_after_hit": True,
        "double_for_less": True,
        "rescue": True,
        "hit_split_aces": True,
        "bonuses": SPANISH_BONUSES,
    },
    "free-bet": {
        **AMERICAN_H17,
        "free_double": "9-11",
        "free_split": "not-tens",
        "dealer_22": "standoff",
        "surrender": "none",
    },
    "infinite": {
        **AMERICAN_H17,
        "decks": 8,
        "dealer_hits_soft_17": False,
        "hole_card": "peek-ace",
        "surrender": "none",
        "max_hands": 2,
        "double_after_split": False,
        "shared_hands": True,
        "charlie": 6,
    },
}
