"""Whatever turns a text's token ids into one vector `z`: transformers, and the baselines."""
