"""Joins the page's ES modules into one script, so that a phone need not fetch each one.

It knows the only forms that the page uses: `import { a, b } from "./file.js";`, and `export` in
front of a `const`, `function` or `class`. Imports must not form a cycle. Indentation and comments
are left out, so a template literal must keep to one line, and no string may hold `; // `.
"""

import posixpath
import re
from collections.abc import Mapping

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function) ([\w$]+))", re.MULTILINE)
_COMMENT = re.compile(r"^ *(?://.*|/\*(?:(?!\*/)[\s\S])*\*/)\n", re.MULTILINE)
_INDENT_OR_REMARK = re.compile(r"^\s+|(?<=[;,{]) // .*", re.MULTILINE)


def compact(source: str) -> str:
    """It suits a style sheet and the document too."""
    return _INDENT_OR_REMARK.sub("", _COMMENT.sub("", source))


def join(sources: Mapping[str, str], entry: str) -> str:
    """Each module keeps a scope of its own, and runs in the order that a browser would choose."""
    parts: dict[str, str] = {}

    def add(path: str) -> None:
        def take(match: re.Match[str]) -> str:
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), match[2]))
            if imported not in parts:
                add(imported)
            return f'const {match[1]} = modules["{imported}"];'

        body = _IMPORT.sub(take, compact(sources[path]))
        exports = f"return {{ {', '.join(_EXPORT.findall(body))} }};"
        parts[path] = f'modules["{path}"] = (() => {{\n{_EXPORT.sub("", body)}{exports}\n}})();\n'

    add(entry)
    return "\n".join(["const modules = {};\n", *parts.values()])
