"""One terminal's time in a room, from the player's plan to the way out. It draws nothing."""
