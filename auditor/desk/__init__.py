"""The desk shows a casebook in the browser, on this machine alone."""
