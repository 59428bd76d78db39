"""Hints between nodes, and the public event feed, over MQTT. Games go on without them.

broker   the connection, and this node's status
hints    "read this room again", and chat
feed     public games' events
"""
