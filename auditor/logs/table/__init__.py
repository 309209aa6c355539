"""Turn a sheet of text cells into typed hands, one part at a time."""
