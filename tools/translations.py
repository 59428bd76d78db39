"""Updates the catalogue from the source, and compiles it: ./run python -m tools.translations

The compiled files are committed, so that neither a clone nor an installation needs Babel.
"""

import ast
import copy
import json
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from html.parser import HTMLParser
from io import BytesIO
from pathlib import Path
from typing import Any

from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_file, extract_python
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "server/velha_server/web"
CATALOGUE = ROOT / "common/velha_common/locale/pt_BR.po"
FOR_TERMINAL = CATALOGUE.with_suffix(".mo")
FOR_PAGE = PAGE / "static/text/pt-BR.js"

PYTHON_FILES = [
    *(
        file
        for top in ("client", "common", "net", "protocol")
        for file in (ROOT / top).rglob("*.py")
    ),
    # A hosted game opens a database, so these failures reach players too.
    ROOT / "server/velha_server/store/sqlite_file.py",
    ROOT / "server/velha_server/store/schema.py",
]
# For each function or exception that takes a sentence, which arguments hold it.
PYTHON_KEYWORDS = {
    "tr": (1,),
    "tr_plural": (1, 2),
    "Failure": (1,),
    "AddressError": (1,),
    "BotFailure": (1,),
    "ConnectError": (1,),
    "GameInPlay": (1,),
    "PortTaken": (1,),
    "SeatLost": (1,),
    "SeveralRooms": (1,),
    "TooSlow": (1,),
    "WorkerFailure": (1,),
}
SCRIPT_KEYWORDS = {"t": (1,), "tPlural": (1, 2)}

Sentence = str | tuple[str, ...]  # The tuple is a singular and its plural.


class _WithoutFStrings(ast.NodeTransformer):
    """Turns each f-string into a list of its fields: on Python 3.11, Babel cannot see into one."""

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.List:
        fields = (part.value for part in node.values if isinstance(part, ast.FormattedValue))
        return ast.List([self.visit(field) for field in fields])


def _extract_python(file: Any, keywords: Any, tags: Any, options: Any) -> Iterator[Any]:
    source = ast.unparse(_WithoutFStrings().visit(ast.parse(file.read())))
    return extract_python(BytesIO(source.encode()), keywords, tags, options)


class _Prose(HTMLParser):
    """The text that language.js translates: in the body, and not under translate="no"."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._is_translated = [True]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if label := dict(attrs).get("aria-label"):
            self.texts.append(label)
        if tag not in ("img", "input", "link", "meta"):  # These have no end tag.
            is_kept = tag == "head" or ("translate", "no") in attrs
            self._is_translated.append(self._is_translated[-1] and not is_kept)

    def handle_endtag(self, tag: str) -> None:
        self._is_translated.pop()

    def handle_data(self, data: str) -> None:
        if self._is_translated[-1] and re.search("[A-Za-z]", data):
            self.texts.append(data.strip())


def _extract_html(file: Any, keywords: Any, tags: Any, options: Any) -> Iterator[Any]:
    """Babel reads no HTML itself, but takes a function that does."""
    prose = _Prose()
    prose.feed(file.read().decode())
    return ((0, None, text, []) for text in prose.texts)


def _extract(method: Any, files: Iterable[Path], keywords: Any) -> set[Sentence]:
    options = {"jsx": False, "parse_template_string": True}
    return {
        sentence
        for file in files
        for _, sentence, _, _ in extract_from_file(method, file, keywords, options=options)
    }


def terminal_sentences() -> set[Sentence]:
    return _extract(_extract_python, PYTHON_FILES, PYTHON_KEYWORDS)


def page_sentences() -> set[Sentence]:
    in_scripts = _extract("javascript", set(PAGE.rglob("*.js")) - {FOR_PAGE}, SCRIPT_KEYWORDS)
    return in_scripts | _extract(_extract_html, sorted(PAGE.glob("*.html")), {})


def read_catalogue() -> Catalog:
    with CATALOGUE.open("rb") as file:
        return read_po(file, abort_invalid=True)


def forms(text: Any) -> list[str]:
    """Return a message's id or its translation as a list, whether or not it has a plural."""
    return [text] if isinstance(text, str) else list(text)


def is_finished(message: Message) -> bool:
    return all(forms(message.string or "")) and not message.fuzzy


def compile_for_terminal(catalogue: Catalog, sentences: Collection[Sentence]) -> bytes:
    own, file = copy.deepcopy(catalogue), BytesIO()
    for message in catalogue:
        if message.id and message.id not in sentences:
            own.delete(message.id)
    write_mo(file, own)
    return file.getvalue()


def page_key(english: str) -> int:
    """As `keyOf` in text/language.js."""
    key = 0
    for letter in english:
        key = (key * 131 + ord(letter)) % 999_983
    return key


def compile_for_page(catalogue: Catalog, sentences: Collection[Sentence]) -> str:
    entries = {forms(m.id)[0]: m.string for m in catalogue if m.id in sentences and is_finished(m)}
    by_key: dict[int, str] = {}
    for english in sorted(entries):
        if (other := by_key.setdefault(page_key(english), english)) != english:
            sys.exit(f"These have the same key on the page, so reword one:\n  {other}\n  {english}")
    lines = (
        f"{key}: {json.dumps(entries[english], ensure_ascii=False)},\n"
        for key, english in by_key.items()
    )
    return (
        f"// Compiled from {CATALOGUE.relative_to(ROOT).as_posix()}; edit that, not this.\n"
        f"export const portuguese = {{\n{''.join(lines)}}};\n"
    )


def main() -> None:
    catalogue, template = read_catalogue(), Catalog()
    in_terminal, on_page = terminal_sentences(), page_sentences()
    for sentence in in_terminal | on_page:
        template.add(sentence)
    # A reworded sentence keeps its old translation, marked as fuzzy.
    catalogue.update(template, update_creation_date=False)
    with CATALOGUE.open("wb") as file:
        # Sorted, unwrapped and without locations, so that two changes seldom conflict.
        write_po(file, catalogue, width=0, sort_output=True, ignore_obsolete=True)
    FOR_TERMINAL.write_bytes(compile_for_terminal(catalogue, in_terminal))
    FOR_PAGE.write_bytes(compile_for_page(catalogue, on_page).encode())
    if left := [f"  {forms(m.id)[0]}" for m in catalogue if m.id and not is_finished(m)]:
        advice = f"Translate these in {CATALOGUE}, remove any fuzzy flag, and run this again:"
        sys.exit("\n".join([advice, *left]))


if __name__ == "__main__":
    main()
