"""Lead a run through its steps: from the files to their parts, and back to one result."""
