"""Users' tables, the corpus catalogue, labels and splits."""
