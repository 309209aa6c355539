"""Make hands of an event log, so that it gets the same checks as a hand log."""
