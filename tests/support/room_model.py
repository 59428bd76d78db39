"""A room as docs/protocol.md describes it. It shares no code with the product.

Each request returns the code of its refusal, or None. Times are in milliseconds.
"""

from copy import deepcopy

LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]
MINUTE = 60_000


def has_line(places):
    held = {str(place) for place in places}
    return any(held >= set(line) for line in LINES)


class Classic:
    size = 3

    def __init__(self):
        self.moves = []

    def cells(self):
        return [divmod(cell, self.size) for cell in range(self.size**2)]

    def legal(self):
        return [cell for cell in self.cells() if cell not in self.moves]

    def refusal(self, cell):
        if cell not in self.cells():
            return "out_of_range"
        return None if cell in self.legal() else "occupied"

    def has_last_mover_won(self):
        return has_line(3 * row + col for row, col in self.moves[::-2])

    def is_dead(self):
        """Whether neither mark can still complete a line."""
        free = [3 * row + col for row, col in self.legal()]
        spare = [len(free) // 2, (len(free) + 1) // 2]  # For the last mover, and for the next.
        for back, moves_left in enumerate(spare):
            held = {3 * row + col for row, col in self.moves[::-1][back::2]}
            for line in LINES:
                needed = {int(place) for place in line} - held
                if needed <= set(free) and len(needed) <= moves_left:
                    return False
        return True


class Ultimate(Classic):
    size = 9

    @staticmethod
    def board_of(cell):
        return 3 * (cell[0] // 3) + cell[1] // 3

    @staticmethod
    def place_of(cell):
        return 3 * (cell[0] % 3) + cell[1] % 3

    def boards_won(self, moves):
        in_board = [[self.place_of(c) for c in moves if self.board_of(c) == n] for n in range(9)]
        return {board for board, places in enumerate(in_board) if has_line(places)}

    def open_boards(self):
        won = self.boards_won(self.moves[::2]) | self.boards_won(self.moves[1::2])
        taken = [self.board_of(cell) for cell in self.moves]
        return {board for board in range(9) if board not in won and taken.count(board) < 9}

    def boards_in_play(self):
        boards = self.open_boards()
        return boards & {self.place_of(cell) for cell in self.moves[-1:]} or boards

    def legal(self):
        boards = self.boards_in_play()
        return [cell for cell in super().legal() if self.board_of(cell) in boards]

    def refusal(self, cell):
        if cell in self.cells() and self.board_of(cell) not in self.boards_in_play():
            return "wrong_board"
        return super().refusal(cell)

    def has_last_mover_won(self):
        return has_line(self.boards_won(self.moves[::-2]))

    def is_dead(self):
        """Whether neither mark can still have three boards in a row."""
        for side in (0, 1):
            against = self.moves[1 - side :: 2]
            hopeful = {
                board
                for board in self.open_boards()
                if has_line(
                    set(range(9)) - {self.place_of(c) for c in against if self.board_of(c) == board}
                )
            }
            if has_line(hopeful | self.boards_won(self.moves[side::2])):
                return False
        return True


GAMES = {"classic": Classic, "ultimate": Ultimate}


class RoomModel:
    def __init__(self, variant, clock, has_bot, increment=None):
        """With an `increment`, `clock` is each player's total. Those two are in seconds."""
        self.variant, self.clock, self.has_bot = variant, clock, has_bot
        self.increment = increment
        self.is_slow = increment is None and (clock or 0) >= 3600
        self.now = 0
        self.players = 2 if has_bot else 1
        self.present = {0, 1} if has_bot else {0}
        self.offline_since = {}
        self.left, self.has_quit = set(), set()
        self.wins = [0, 0]
        self.number, self.x = 0, 1
        self.start_game()

    def start_game(self):
        self.number, self.x = self.number + 1, 1 - self.x
        self.game, self.ending, self.taken_back = GAMES[self.variant](), None, 0
        self.asked, self.has_quit = {}, set()
        self.offering, self.offered_at = set(), {}
        self.totals = [[(self.clock or 0) * 1000] * 2]  # By seat, as each turn began.
        self.events = {}  # The ply of the latest, by its kind and seat.
        self.begin()

    def begin(self):
        self.paused, self.alone_since, self.turn_began = None, {}, self.now
        self.unaware = {0, 1} - self.present if self.is_slow else set()
        if self.players == 2 and len(self.present) < 2:
            self.pause("player_away")

    @property
    def status(self):
        return "over" if self.ending else "playing" if self.players == 2 else "waiting"

    @property
    def mover(self):
        return (self.x + len(self.game.moves)) % 2

    @property
    def ply(self):
        return len(self.game.moves) + 2 * self.taken_back

    @property
    def remaining(self):
        is_ticking = self.clock and self.status == "playing" and not self.paused
        if not is_ticking or self.is_bot(self.mover):
            return None
        return max(0, self.totals[-1][self.mover] - (self.now - self.turn_began))

    def time_of(self, seat):
        if self.increment is None:
            return None
        is_running = seat == self.mover and self.remaining is not None
        return self.remaining if is_running else self.totals[-1][seat]

    def mark(self, seat):
        return "X" if seat == self.x else "O"

    def is_bot(self, seat):
        return self.has_bot and seat == 1

    def claim_in(self, absent):
        is_counting = self.status == "playing" and not (self.paused or self.is_slow)
        return self._rest_of_minute(self.offline_since.get(absent)) if is_counting else None

    def call_off_in(self, absent):
        is_awaited = 1 - absent in self.present
        return self._rest_of_minute(self.alone_since.get(1 - absent)) if is_awaited else None

    def _rest_of_minute(self, since):
        return None if since is None else max(0, since + MINUTE - self.now)

    def end(self, winner, reason):
        if self.increment is not None:
            self.totals[-1][self.mover] = self.time_of(self.mover)
        self.ending = (None if winner is None else self.mark(winner), reason)
        self.paused, self.alone_since, self.offering = None, {}, set()
        if winner is not None and not self.taken_back:
            self.wins[winner] += 1

    # Coming and going, and time.

    def arrive(self, seat):
        if seat in self.left or (seat == self.players and self.ending):
            return "room_full" if self.players == 2 else "no_such_room"
        self.present.add(seat)
        self.has_quit.discard(seat)
        self.unaware.discard(seat)
        away = self.now - self.offline_since.pop(seat, self.now)
        if seat in self.alone_since:
            self.alone_since[seat] += away
        if seat == self.players:
            self.players = 2
            self.begin()
        elif self.paused and len(self.present) == 2:
            self.begin()
        elif self.paused:
            self.pause(self.paused)
        return None

    def drop(self, seat):
        self.present.remove(seat)
        self.offline_since[seat] = self.now

    def pause(self, cause):
        if self.is_slow:
            return
        self.paused = self.paused or cause
        for seat in self.present:
            self.alone_since.pop(1 - seat, None)
            if not self.is_bot(seat):
                self.alone_since.setdefault(seat, self.now)

    def restart(self):
        for seat in [seat for seat in self.present if not self.is_bot(seat)]:
            self.drop(seat)
        if self.status == "playing":
            self.pause("server_stopped")

    def wait(self, milliseconds):
        self.now += milliseconds
        if self.remaining == 0 and self.mover in self.unaware:
            self.end(None, "called_off")
        elif self.remaining == 0:
            self.end(1 - self.mover, "timeout")

    # Requests.

    def takes(self, seat, request):
        return getattr(deepcopy(self), request)(seat) is None

    def move(self, seat, cell):
        if self.status != "playing":
            return "not_playing"
        if seat != self.mover:
            return "not_your_turn"
        if refusal := self.game.refusal(cell):
            return refusal
        self.totals.append(list(self.totals[-1]))
        if self.increment is not None:
            self.totals[-1][seat] = self.time_of(seat) + self.increment * 1000
        self.game.moves.append(cell)
        self.turn_began = self.now
        if self.game.has_last_mover_won():
            self.end(seat, "line")
        elif not self.game.legal():
            self.end(None, "full")
        elif 1 - seat in self.offering:
            self.offering.remove(1 - seat)
            self.events["draw_declined", seat] = self.ply
        return None

    def resign(self, seat):
        return self.end(1 - seat, "resign") if self.status == "playing" else "not_playing"

    def claim(self, seat):
        if self.call_off_in(1 - seat) == 0:
            return self.end(None, "called_off")
        return self.end(seat, "abandoned") if self.claim_in(1 - seat) == 0 else "not_allowed"

    def draw(self, seat):
        if self.status != "playing":
            return "not_playing"
        if self.game.is_dead() or 1 - seat in self.offering:
            return self.end(None, "dead" if self.game.is_dead() else "agreed")
        if seat in self.offering:
            return None
        if self.has_bot or self.ply < self.offered_at.get(seat, -20) + 20:
            return "not_allowed"
        self.offering.add(seat)
        self.offered_at[seat] = self.ply
        return None

    def undo(self, seat):
        count = 2 if self.mover == seat else 1
        is_played_out = not self.ending or self.ending[1] in ("line", "full")
        if not (self.has_bot and is_played_out and count <= len(self.game.moves)):
            return "not_allowed"
        if self.ending:
            if self.ending[0] and not self.taken_back:
                self.wins[1 - self.mover] -= 1
            self.number, self.ending, self.has_quit = self.number + 1, None, set()
        del self.game.moves[-count:], self.totals[-count:]
        self.taken_back += count
        self.events["taken_back", seat] = self.ply
        self.turn_began = self.now
        return None

    def rematch(self, seat, variant=None):
        if not self.ending or self.left:
            return "not_allowed"
        self.asked[seat] = variant or self.variant
        self.has_quit.discard(seat)
        if self.has_bot or self.asked.get(1 - seat) == self.asked[seat]:
            self.variant = self.asked[seat]
            self.start_game()
        return None

    def quit(self, seat):
        if not self.ending:
            return "not_allowed"
        self.has_quit.add(seat)
        self.asked.pop(seat, None)
        return None

    def leave(self, seat):
        if self.status == "waiting":
            self.end(None, "abandoned")
        elif self.call_off_in(1 - seat) == 0:
            self.end(None, "called_off")
        self.resign(seat)
        self.left.add(seat)
        self.present.remove(seat)
        self.has_quit.discard(seat)
        self.asked.pop(seat, None)
