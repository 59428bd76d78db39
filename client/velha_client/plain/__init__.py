"""Plain mode: lines in, lines out. It suits pipes, screen readers and the simplest terminals.

run                one plan after another; start here
tournament         a tournament, between its games
game, narrator     acting on each line that is read; printing what happens
commands, render   what is typed, and what is printed
review             a finished game, summed up or move by move
absence            when a piped game stops waiting
console            reading and writing lines
"""
