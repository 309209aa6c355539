"""The rules for notes on findings, which hold with a casebook and without one."""
