"""How messages travel: accepting and dialling connections, and the event loop that runs them."""
