"""Did the money arrive? Hold the logs against the wallet, and against the counted chips."""
