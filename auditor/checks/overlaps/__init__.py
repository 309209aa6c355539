"""Find the rounds that stand in several logs, and audit their copies together."""
