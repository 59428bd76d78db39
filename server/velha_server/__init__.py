"""The server, and the only judge of the rules. Internal: see `velha_client` for the API."""
