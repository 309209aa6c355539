"""Find the rounds that stand in several logs, merge their copies, and tell where they differ."""
