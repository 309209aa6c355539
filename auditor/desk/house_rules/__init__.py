"""Turn a rules file into forms and back. Nothing here knows of requests."""
