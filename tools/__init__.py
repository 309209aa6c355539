"""Programs for those who work on bj-audit: generators, the benchmark and the mutation run."""
