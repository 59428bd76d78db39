"""What the commands of several packages need, and none of them owns.

options    the options that `velha host` and `velha serve` share
files      the user's folder, and replacing a file whole
decoding   text from files and terminals, whatever they were saved in
output     bytes to standard output
columns    rows of text, aligned
workers    long calculations, in other processes
"""
