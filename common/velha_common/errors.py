"""The one kind of exception that a command reports as advice, not as a traceback."""

from collections.abc import Iterable

from velha_common.text import printable


class Failure(Exception):
    """An expected failure. The sentence stays apart from its details so it can be translated."""

    def __init__(self, template: str, /, **details: object) -> None:
        self.template = template
        self.details = {name: printable(str(value)) for name, value in details.items()}
        super().__init__(template.format(**self.details))


class ConnectError(Failure):
    """No connection was made. `step` names what failed; docs/api.md lists them."""

    def __init__(self, template: str, /, step: str, **details: object) -> None:
        super().__init__(template, **details)
        self.step = step


class AllFailed(Failure):
    """Each of several ways to do something failed, and each has its own advice."""

    def __init__(self, failures: Iterable[Failure]) -> None:
        nested = (f.failures if isinstance(f, AllFailed) else [f] for f in failures)
        self.failures: list[Failure] = list({str(f): f for some in nested for f in some}.values())
        super().__init__("{message}", message=" ".join(map(str, self.failures)))
