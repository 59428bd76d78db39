"""English and Brazilian Portuguese. The English sentence is the key to its translation."""

import json
import locale
import os
from importlib import resources

LANGUAGES = ("en", "pt")

_catalog: dict[str, str] = {}


def use_language(language: str | None = None) -> None:
    """Switch to a language such as `pt` or `pt_BR.UTF-8`; by default, to the locale's."""
    _catalog.clear()
    if (language or _system_language()).lower().startswith(("pt", "portuguese")):
        source = resources.files("velha_client") / "locale" / "pt_BR.json"
        _catalog.update(json.loads(source.read_bytes()))


def _system_language() -> str:
    names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    return next(filter(None, map(os.getenv, names)), None) or locale.getlocale()[0] or "en"


def tr(template: str, /, **details: object) -> str:
    """Translate a sentence, and fill it in. A test reads the templates, so write them in place."""
    return _catalog.get(template, template).format(**details)
