"""`deadpan serve`: the HTTP API and its page. See docs/guides/serving.md."""
