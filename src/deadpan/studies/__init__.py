"""Analyses of corpora and methods."""
