"""ASCII outlines, and the `shapes` command.

outlines, figure   the pictures; a valid request for one
cli                the command
reading, asking    its standard input: from a file, or from a person
remote             `--server`
service, server    answering a `shape` request; `shapes serve`

Internal: see `velha_client` for the API.
"""
