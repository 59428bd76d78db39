"""The client's end of a connection.

tcp              connecting to a server, and trusting its certificate
names, proxies   where the socket must go
upgrade          the websocket handshake, over any byte stream
advice           what to tell the user when a step fails
"""
