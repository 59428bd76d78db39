"""The pages between a plan and its room."""

from collections.abc import Callable, Iterable

from textual.app import ComposeResult

from velha_client.play import plans
from velha_client.screen.fields import Fields
from velha_client.screen.form import Form
from velha_client.screen.keys import Key
from velha_client.screen.page import Page
from velha_client.screen.widgets import Text
from velha_client.storage import preferences
from velha_client.text.i18n import tr


class Connecting(Page):
    def __init__(self, stop: Callable[[], None]) -> None:
        super().__init__("")
        self._stop = stop
        self.is_serving = False  # A game goes on in this terminal's server, so no slip may end it.
        self.progress = Text(tr("Connecting..."), id="progress")

    def body(self) -> ComposeResult:
        yield self.progress

    def keys(self) -> Iterable[Key]:
        if self.is_serving:
            return [Key("ctrl+c", tr("stop the game for both players"))]
        return [Key("escape q", tr("cancel"), self._stop)]


def needs_name(plan: plans.Plan, profile: plans.Profile) -> bool:
    """Ask only once, and only when another person is about to see the name."""
    meets_someone = isinstance(plan, plans.Host | plans.Join | plans.New | plans.Quick)
    if isinstance(plan, plans.Join) and plan.return_token:
        return False  # The seat has its name.
    return meets_someone and not (profile.name or preferences.load().was_asked_name)


class NameForm(Form):
    def __init__(self, defaults: plans.FormDefaults, go_on: Callable[[], None]) -> None:
        fields = Fields(defaults)

        def submit() -> None:
            fields.keep_name()
            go_on()

        super().__init__(tr("What should your opponent call you?"), fields.name, submit)
        self.status.show(tr("Velha remembers it. The menu's forms, or --name, change it."))

    def close(self) -> None:
        self.app.exit()  # There is no page to go back to.
