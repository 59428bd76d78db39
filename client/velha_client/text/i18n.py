"""English and Brazilian Portuguese. The English sentence is the key to its translation."""

import gettext
import locale
import os
from importlib import resources

LANGUAGES = ("en", "pt")

_translations = gettext.NullTranslations()


def use_language(language: str | None = None) -> None:
    """Switch to a language such as `pt` or `pt_BR.UTF-8`; by default, to the locale's."""
    global _translations
    _translations = gettext.NullTranslations()
    if (language or _system_language()).lower().startswith(("pt", "portuguese")):
        with (resources.files("velha_common") / "locale" / "pt_BR.mo").open("rb") as file:
            _translations = gettext.GNUTranslations(file)


def _system_language() -> str:
    names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    return next(filter(None, map(os.getenv, names)), None) or locale.getlocale()[0] or "en"


def tr(template: str, /, **details: object) -> str:
    """Translate a sentence, and fill it in. Babel reads the templates, so write them in place."""
    return _translations.gettext(template).format(**details)


def tr_plural(singular: str, plural: str, count: int, /, **details: object) -> str:
    """As `tr`, in the form that suits `count`, which fills `{count}`."""
    return _translations.ngettext(singular, plural, count).format(count=count, **details)
