"""Describes the public API. Run it to take a release's snapshot, for `tests/fixtures/api`."""

import inspect
import json

import velha_client


def describe():
    """Each member of each exported name, with its parameters."""
    exports = {name: getattr(velha_client, name) for name in velha_client.__all__}
    return {
        f"{name}.{member}": _parameters(getattr(kind, member))
        for name, kind in exports.items()
        for member in dir(kind)
        if member == "__init__" or not member.startswith("_")
    }


def _parameters(member):
    found = inspect.signature(member).parameters.values() if inspect.isfunction(member) else ()
    return [f"{each.name} {each.kind.name} {each.default!r}" for each in found]


if __name__ == "__main__":
    print(json.dumps(describe(), indent=1))
