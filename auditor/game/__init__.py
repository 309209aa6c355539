"""The rule book, as pure functions. Nothing here knows of files, tables of data or wording."""
