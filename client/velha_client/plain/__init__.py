"""Plain mode: lines in, lines out. It suits pipes, screen readers and the simplest terminals.

game               the loop
commands, render   what is typed, and what is printed
absence            when a piped game stops waiting
console            reading and writing lines
"""
