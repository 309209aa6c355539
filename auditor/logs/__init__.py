"""Turn a file into a typed table of hands, each with its line. Nothing here knows the rules."""
