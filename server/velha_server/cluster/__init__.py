"""Hints between nodes, and the public event feed, over MQTT. Games go on without them."""
