"""The casebook keeps logs, findings and notes, and reports on them and seals them."""
