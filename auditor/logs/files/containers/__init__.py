"""Each kind of file to sheets of text cells. A file per container."""
