"""Find the files of a run, and open them."""
