"""Keys, what they do, and how they are listed."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.screen import Screen
from textual.style import Style

from velha_client.screen.widgets import ACCENT

# What the same keys send in the Russian layout, which has no Latin letters.
_CYRILLIC = str.maketrans("йцукенгшщзфывапролдячсмить", "qwertyuiopasdfghjklzxcvbnm")
# Ctrl-C and Ctrl-Z must work in the Greek, Hebrew, Arabic, Thai and Korean layouts too.
_CONTROL_LETTERS = str.maketrans(dict.fromkeys("ψבؤแㅊ", "c") | dict.fromkeys("ζזئผㅋ", "z"))


class Key(NamedTuple):
    """Spaces part the `names`. With no `label` it is not listed; with no `act`, only listed."""

    names: str
    label: str = ""
    act: Callable[[], object] | None = None

    @property
    def hint(self) -> Content:
        name = self.names.split()[0]
        cap = {"escape": "esc", "up": "↑↓", "left": "←→"}.get(name, name)
        hint = Content.assemble((cap, ACCENT), " ", self.label)
        return hint.stylize(Style.from_meta({"key": name}))


def hints(keys: Iterable[Key], width: int = 0) -> Content:
    """List the keys. To fit `width`, arrows go first; the main key and the way out stay."""
    listed = [key for key in keys if key.label]
    while (line := Content("  ").join([key.hint for key in listed])).cell_length > width > 0:
        if len(listed) == 1:
            break
        is_obvious = listed[0].names.startswith(("←", "up"))
        del listed[0 if is_obvious else -3 if len(listed) > 3 else -2]
    return line


def names_of(event: events.Key) -> set[str]:
    """Read a key whatever the layout, and with Caps Lock on or off."""
    char = unicodedata.normalize("NFKC", event.character or "").casefold().translate(_CYRILLIC)
    if len(char) == 1 and char.isdecimal():
        char = str(int(char))
    return {
        event.key.translate(_CYRILLIC),
        event.key.translate(_CONTROL_LETTERS) if event.key.startswith("ctrl+") else event.key,
        event.key.removeprefix("kp_"),
        "space" if char == " " else char,
    }


class Keyed(Screen[None]):
    def keys(self) -> Iterable[Key]:
        """Return the keys that do something just now."""
        return ()

    def press(self, event: events.Key) -> bool:
        names = names_of(event)
        for key in self.keys():
            if key.act and names & set(key.names.split()):
                key.act()
                return True
        return False

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("key"):
            self.app.simulate_key(name)

    def close(self) -> None:
        if self in self.app.screen_stack[-1:]:  # The second click of a double click finds it gone.
            self.app.pop_screen()
