"""The public corpora that Deadpan knows by name."""
