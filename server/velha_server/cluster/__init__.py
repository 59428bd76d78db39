"""MQTT: hints between nodes, and the public event feed. No game depends on either arriving."""
