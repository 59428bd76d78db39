"""Bots that are one function in a file: running them, online or in a tournament."""
