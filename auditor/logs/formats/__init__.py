"""Read each kind of file into sheets of text cells, with a module for each kind."""
