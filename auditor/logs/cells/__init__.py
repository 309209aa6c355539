"""Read what single cells hold: amounts, cards, decisions and times."""
