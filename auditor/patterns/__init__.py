"""Statistics over hands and findings. Nothing here knows of output."""
