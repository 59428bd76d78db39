"""Joins the page's ES modules into one script, so that a phone need not fetch each one.

It knows the only forms that the page uses: `import { a, b } from "./file.js";`, and `export` in
front of a `const`, `function` or `class`. Imports must not form a cycle. Every module sees every
export, which spares the script its imports, so an export needs a name that no other export has,
and no global of the browser's.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping

_IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function) ([\w$]+))", re.MULTILINE)


def in_order(sources: Mapping[str, str], entry: str) -> list[str]:
    """Return the paths of `entry` and all that it imports, as a browser would run them."""
    paths: list[str] = []

    def add(path: str) -> None:
        for relative in _IMPORT.findall(sources[path]):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
            if imported not in paths:
                add(imported)
        paths.append(path)

    add(entry)
    return paths


def join(sources: Mapping[str, str], entry: str) -> str:
    """What a module does not export stays in a scope of its own."""
    bodies = [_IMPORT.sub("", sources[path]) for path in in_order(sources, entry)]
    exports = Counter(name for body in bodies for name in _EXPORT.findall(body))
    if repeated := [name for name, count in exports.items() if count > 1]:
        raise ValueError(f"more than one module exports {', '.join(repeated)}")
    return "".join(map(_scoped, bodies))


def _scoped(body: str) -> str:
    names = ", ".join(_EXPORT.findall(body))
    return f"const [{names}] = (() => {{\n{_EXPORT.sub('', body)}return [{names}];\n}})();\n"
