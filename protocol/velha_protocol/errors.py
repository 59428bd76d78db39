"""The one kind of exception that a command reports as advice, not as a traceback."""

from velha_protocol.text import printable


class Failure(Exception):
    """An expected failure. The sentence stays apart from its details so it can be translated."""

    def __init__(self, template: str, /, **details: object) -> None:
        self.template = template
        self.details = {name: printable(str(value)) for name, value in details.items()}
        super().__init__(template.format(**self.details))


class ConnectError(Failure):
    """No connection was made. `step` names what failed; docs/bots.md lists them."""

    def __init__(self, template: str, /, step: str, **details: object) -> None:
        super().__init__(template, **details)
        self.step = step
