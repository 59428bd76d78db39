"""Only for pickles; see `rules`."""
