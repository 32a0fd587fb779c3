"""Measurements behind the figures in the docs. Each writes a file under results/."""
