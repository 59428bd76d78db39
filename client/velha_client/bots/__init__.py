"""Bots that are one function in a file: running them, online or in a tournament.

worker, process   a bot's own process, from inside and from outside
online, saved     playing in a room; returning to a local one
arena, results    a tournament, and its tables
"""
