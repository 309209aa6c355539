"""The one place that states the version."""

VERSION = "1.2.0"
