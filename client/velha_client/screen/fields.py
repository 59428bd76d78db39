"""The fields of the menu's forms, and how their answers become plans."""

from contextlib import suppress
from dataclasses import replace

from textual.widget import Widget

from velha_client.bots.process import check_can_play
from velha_client.play import games, invitation, plans, progress
from velha_client.play.plans import FormDefaults
from velha_client.screen.form import Choice, entry
from velha_client.storage import preferences
from velha_client.text import wording
from velha_client.text.i18n import tr
from velha_client.text.times import name_clock
from velha_common.errors import Failure
from velha_common.text import check_text
from velha_protocol import limits
from velha_protocol.addresses import ServerAddress, default_tunnels
from velha_protocol.invites import Invite, has_invite, return_token_in, room_in, server_in
from velha_protocol.replies import ULTIMATE, Rules
from velha_protocol.requests import BotLevel, Create, Diagonals, Mark, VariantName


class Fields:
    """A fresh set of fields. A form shows some of them; the rest keep their defaults."""

    def __init__(self, defaults: FormDefaults) -> None:
        self._defaults = defaults
        sizes = range(limits.MIN_SIZE, limits.MAX_SIZE + 1)
        self._name = entry(defaults.profile.name, tr("optional"), limits.MAX_NAME)
        self._opponent = entry(None, tr("optional"), limits.MAX_NAME)
        self._server = entry(defaults.server, tr("HOST, HOST:PORT or a URL"))
        self._invite = entry(None, tr("paste the link, or type the code"))
        self._is_watching = Choice({False: tr("play"), True: tr("watch")})
        self._game = game_choice()
        self._variant = Choice[VariantName]({"classic": tr("Classic"), "ultimate": "Ultimate"})
        self._line = Choice[int | None](
            {None: tr("to suit the board")} | {n: str(n) for n in sizes}
        )
        self._diagonals = Choice[Diagonals]({"both": tr("both"), "main": tr("main diagonal only")})
        clocks = {each: name_clock(each.applied_to(games.OFFERED[0])) for each in games.CLOCKS}
        self._clock = Choice({games.NO_CLOCK: tr("no clock")} | clocks)
        self._is_public = Choice({False: tr("by invite only"), True: tr("public")})
        self._where = _where(defaults.host)
        self._mark = Choice[Mark]({"X": tr("you"), "O": tr("the computer")})
        self._bot = level_choice(self._game)

        self.name: dict[str, Widget] = {tr("Your name"): self._name}
        self.opponent: dict[str, Widget] = {tr("Second player"): self._opponent}
        self.server: dict[str, Widget] = {tr("Server"): self._server}
        self.level: dict[str, Widget] = {tr("Level"): self._bot}
        self.access: dict[str, Widget] = {tr("Room"): self._is_public}
        self.invite: dict[str, Widget] = {tr("Invite"): self._invite, tr("To"): self._is_watching}
        self.where: dict[str, Widget] = {tr("Where is your opponent?"): self._where}
        self.mark: dict[str, Widget] = {tr("Who starts"): self._mark}
        self.rules: dict[str, Widget] = {tr("Game"): self._game, tr("Clock"): self._clock}
        self.variant: dict[str, Widget] = {tr("Game"): self._variant}
        self.rare_rules: dict[str, Widget] = {
            tr("In a row"): self._line,
            tr("Diagonals"): self._diagonals,
        }

    @property
    def chosen_variant(self) -> VariantName:
        return self._variant.value

    def keep_name(self) -> None:
        name = _name(self._name.value)
        self._defaults.profile = replace(self._defaults.profile, name=name)
        _remember(name=name, was_asked_name=True)

    def address(self) -> ServerAddress:
        if not (text := self._server.value.strip()):
            raise Failure("This needs a server's address. `velha serve` runs one.")
        server = server_in(text)
        self._defaults.server = str(server) if has_invite(text) else text
        _remember(server=self._defaults.server)
        return server

    def host(self) -> plans.Plan:
        given, where = self._defaults.host, self._where.value
        _remember(where=where)
        wants_tunnel = where == "browser" and not given.public_url
        return replace(
            given,
            room=self._room(),
            relays=(given.relays or ()) if where == "velha" else None,
            tunnels=(given.tunnels or ()) if wants_tunnel else None,
        )

    def join(self) -> plans.Plan:
        if not (text := self._invite.value.strip()):
            Invite.parse(text)  # Its refusal shows what an invite looks like.
        server, code = room_in(text)
        fallback = self.address() if not server and self._server.value.strip() else None
        room = Invite(server, code) if server else plans.Nearby(code, fallback)
        if self._is_watching.value:
            return plans.Watch(room)
        return plans.Join(room, return_token_in(text))

    def quick(self) -> plans.Plan:
        return plans.Quick(self.address(), self.chosen_variant)

    def new(self) -> plans.Plan:
        return plans.New(self.address(), self._room())

    def computer(self) -> plans.Plan:
        return plans.Local(self._room(self._bot.value))

    def two_players(self) -> plans.Plan:
        return plans.Local(self._room(), _name(self._opponent.value))

    def _room(self, bot: BotLevel | None = None) -> Create:
        game = self._game.value
        is_ultimate = game.variant == ULTIMATE
        check_can_play(bot, game)
        try:
            return Create(
                variant="ultimate" if is_ultimate else "classic",
                size=game.size,
                line=self._line.value,
                diagonals=self._diagonals.value,
                **self._clock.value._asdict(),
                public=self._is_public.value,
                bot=bot,
                mark=self._mark.value,
            )
        except ValueError:
            if is_ultimate:
                raise Failure("Ultimate is always three in a row, with both diagonals.") from None
            raise Failure("The line must fit the board.") from None


def game_choice(first: Rules = games.OFFERED[0]) -> Choice[Rules]:
    offered = (*games.OFFERED, first)
    names = {rules: wording.game_name(rules) for rules in offered}
    return Choice(names, first, {rules: wording.game_note(rules) for rules in offered})


def level_choice(game: Choice[Rules], first: str | None = None) -> Choice[BotLevel]:
    """Until the player picks one, it shows where they are in the game that is chosen."""
    levels: list[BotLevel] = [*progress.LADDER, "perfect"]
    labels = {level: wording.level_name(level) for level in levels}
    choice = Choice(labels, first or progress.level_for(game.value))
    game.after_turn = lambda rules: choice.suggest(progress.level_for(rules))
    return choice


def _where(given: plans.Host) -> Choice[str]:
    labels = {
        "network": tr("on this network"),
        "browser": tr("anywhere, with a browser"),
        "velha": tr("anywhere, with Velha"),
    }
    if given.public_url:
        by_link = tr("The invite is for {address}.", address=given.public_url)
    else:
        by_link = invitation.tunnel_note((given.tunnels or default_tunnels())[0])
    notes = {
        "network": tr("Nothing leaves this network."),
        "browser": by_link,
        "velha": invitation.broker_note(given.relays or ()),
    }
    return Choice(labels, preferences.load().where, notes)


def _remember(**changes: object) -> None:
    with suppress(Failure):  # The game goes on, and warns of the folder when it saves its seat.
        preferences.update(**changes)


def _name(text: str) -> str | None:
    if not (name := text.strip()):
        return None
    try:
        check_text("name", name, limits.MAX_NAME)
    except ValueError:
        raise Failure("A name must show something, and cannot have control characters.") from None
    return name
