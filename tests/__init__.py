"""A regular package, or else the `tests` that ppi-python installs would win the name."""
