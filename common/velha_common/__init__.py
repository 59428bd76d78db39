"""What several packages need, and none of them owns.

errors     `Failure`, which is shown as advice
text       other people's text, made safe
options    declaring a command's options
files      the user's folder, and replacing a file whole
charset    the encoding of a file or a pipe
output     bytes to standard output
columns    rows of text, aligned
sheets     rows for a spreadsheet
workers    long calculations, in other processes
locale/    the catalogue of translations, for the terminal and the page

Internal: see `velha_client` for the API.
"""
