"""These modules turn a rules file into forms and back. They know nothing of requests."""
