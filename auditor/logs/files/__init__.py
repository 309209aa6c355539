"""Find the files of a run, open them, and choose the sheets that hold a log."""
