"""Finding and reading the files that make up a protocol."""
