"""Leaves out of the document what only a person needs: comments, spaces and long names.

A script must end its statements with semicolons, and have a space after a `/` that divides.
ESLint holds the page's scripts to both.

rjsmin would not do: it shortens no names, which leaves the document over its limit, and it has no
wheels for Windows or macOS.
"""

import itertools
import re
import string
from collections.abc import Iterator

_STRING = r""" "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' """
_TOKEN = re.compile(
    rf"""(?: \s+ | //.* | /\*[\s\S]*?\*/ )*
    ( \#?[\w$]+
    | {_STRING}
    | /(?![\s=]) (?: \\. | \[(?:\\.|[^\]\\])*\] | [^/\\\[] )+ /\w*  # A regular expression.
    | \S
    )?""",
    re.VERBOSE,
)
_TEMPLATE_TEXT = re.compile(r"[`}](?:\\.|[^\\])*?(?:`|\$\{)")
_WOULD_MERGE = re.compile(r"[\w$]{2}|\+\+|--")

_DECLARED = re.compile(r"(?:^const|^let|\bclass|\bfunction\*?) (\w*[A-Z]\w*)", re.MULTILINE)
_PROPERTY = re.compile(r"(?<!\.)\.(\w+)|\b(\w+):")

_STYLE_GAP = re.compile(rf"({_STRING}) | ;?\s*(\}})\s* | \s*([{{;,>])\s* | (:)\s+", re.VERBOSE)


def markup(source: str) -> str:
    return re.sub(r"\n\s+", "\n", source)


def style(source: str) -> str:
    bare = re.sub(r"/\*.*?\*/", "", source, flags=re.DOTALL)
    return _STYLE_GAP.sub(lambda gap: "".join(gap.groups("")), bare).strip()


def script(source: str) -> str:
    tokens = list(_tokens(source))
    short = {"const": "let", **_short_names(source, [token for token, _ in tokens])}
    parts = [""]
    for token, is_spaced in tokens:
        text = short.get(token, token)
        if is_spaced and _WOULD_MERGE.fullmatch(parts[-1][-1:] + text[0]):
            parts.append(" ")
        elif text == "}" and parts[-1] in (";", ","):
            parts.pop()
        parts.append(text)
    return "".join(parts)


def _tokens(source: str) -> Iterator[tuple[str, bool]]:
    """Yield each token, and whether a space or a comment comes before it."""
    position = 0
    braces: list[str] = []  # Those that are open: "{", or a template's "${".
    while (match := _TOKEN.match(source, position)) and (token := match[1]):
        start = match.start(1)
        if token == "{":
            braces.append(token)
        elif token == "`" or (token == "}" and braces.pop() == "${"):
            if not (text := _TEMPLATE_TEXT.match(source, start)):
                raise ValueError(f"a template has no end: {source[start : start + 40]}")
            token = text[0]
            if token.endswith("${"):
                braces.append("${")
        yield token, start > position
        position = start + len(token)


def _short_names(source: str, tokens: list[str]) -> dict[str, str]:
    """Rename only what cannot be a name of the browser's, the server's or the stored data's.

    That is a class's private members, and the names with a capital of functions, classes and a
    module's own variables, unless something also has a property of that name.
    """
    used = dict.fromkeys(tokens)
    properties = {name for pair in _PROPERTY.findall(source) for name in pair}
    own = set(_DECLARED.findall(source)) - properties
    return {
        **dict(zip((name for name in used if name in own), _new_names("", used), strict=False)),
        **dict(zip((name for name in used if name[0] == "#"), _new_names("#", {}), strict=False)),
    }


def _new_names(prefix: str, taken: dict[str, None]) -> Iterator[str]:
    """No keyword starts with a capital."""
    pairs = itertools.product(string.ascii_uppercase, string.ascii_letters)
    return (name for pair in pairs if (name := prefix + "".join(pair)) not in taken)
