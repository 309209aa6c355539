"""One audit to each output format. Nothing here knows how findings were found."""
