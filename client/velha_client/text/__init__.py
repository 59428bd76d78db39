"""What both views say, in the player's language.

i18n                translation
wording, failures   sentences about a game; about what went wrong
tables              lists of rooms, games and ratings
drawing             QR codes; whether only ASCII can be drawn
"""
