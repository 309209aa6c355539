"""Was the game fair? Explain the house's win, and look for what chance does not explain."""
