"""`deadpan serve`: the HTTP API and its page. See docs/serving.md."""
