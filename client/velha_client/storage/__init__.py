"""The player's own files: identity, preferences, seats and finished games."""
