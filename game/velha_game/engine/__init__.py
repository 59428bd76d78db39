"""How the computer chooses a move."""
