"""What both views say, in the player's language."""
