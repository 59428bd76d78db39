"""ASCII outlines, and the `shapes` command.

outlines, figure   the pictures; a valid request for one
cli, reading       the command; its standard input
remote             `--server`
service, server    answering a `shape` request; `shapes serve`

Internal: see `velha_client` for the API.
"""
