"""What both views say, in the player's language.

i18n                translation
wording, failures   sentences about a game; about what went wrong
ultimate, analysis  about Ultimate's small boards; about who stood better
times               times and clocks
tables              lists of rooms, games and ratings
drawing             QR codes; whether only ASCII can be drawn
"""
