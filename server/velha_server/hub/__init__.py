"""Joins connections, rooms and the store. The same code runs alone or as one node of several.

peer                      one client's requests
admission, matchmaker     entering a room; quick match
attendance, audience      one client's requests about a tournament; what each is sent
tournaments               those that are in memory
live_tournament           one of them: it stores each step, opens the rooms and seats the players
hosted_game               the one room of a server inside a player's command
queries, quotas, qr       look-ups; limits; QR codes for the page
live_room                 a room in memory; start here
room_writer, committer    one room's write queue; group commit
state_encoder, watchers   a room's `state` messages; serving a crowd
node                      all the rooms of one server, and its heartbeat
ways                      whether each way in to this node is working
unconfirmed_chat          chat that may have gone down a dead connection
moderator                 applying the admin's changes
computer, analyst         bots, hints and verdicts on moves; the analysis of whole games
thinking, timeslice       a search, in a worker; light work, a millisecond at a time
turns                     whose search goes next
"""
