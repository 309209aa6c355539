"""Random choices that every kind of fault makes."""


def one_of(candidates, rng):
    """Return a list of one candidate, or of none, so that a `for` handles both cases."""
    candidates = list(candidates)
    return [rng.choice(candidates)] if candidates else []


def any_way(ways, round_, rng):
    """Make a mistake in the first of several ways, in random order, that the round allows."""
    for way in rng.sample(ways, len(ways)):
        way(round_, rng)
        if round_.planted:
            return
