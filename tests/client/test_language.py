"""Every sentence that a player can meet has a Portuguese translation, and no other does."""

import ast
import json
from pathlib import Path
from string import Formatter

import pytest

from velha_client.plain.commands import help_lines, parse_command
from velha_client.text.failures import explain
from velha_client.text.i18n import tr, use_language
from velha_protocol.addresses import AddressError
from velha_protocol.invites import parse_code

ROOT = Path(__file__).parents[2]
STORE = ROOT / "server/velha_server/store"
SOURCES = [
    *(ROOT / "client").rglob("*.py"),
    *(ROOT / "common").rglob("*.py"),
    *(ROOT / "net").rglob("*.py"),
    *(ROOT / "protocol").rglob("*.py"),
    # A hosted game opens a database, so these failures reach players too.
    STORE / "sqlite_file.py",
    STORE / "schema.py",
]


@pytest.fixture(scope="module")
def catalog():
    return json.loads((ROOT / "client/velha_client/locale/pt_BR.json").read_bytes())


@pytest.fixture(scope="module")
def first_arguments():
    """Where each call of `tr`, or of a kind of Failure, is, and its first argument."""
    nodes = [(path, node) for path in SOURCES for node in ast.walk(ast.parse(path.read_bytes()))]
    classes = [node for _, node in nodes if isinstance(node, ast.ClassDef)]
    takers, known = {"tr", "Failure"}, set()
    while known != takers:
        known = set(takers)
        takers |= {c.name for c in classes if known & set(map(last_name, c.bases))}
    takers -= {"Refused", "AllFailed"}  # They take a refusal or other failures, for `explain`.
    return [
        (f"{path.name}:{node.lineno}", node.args[0])
        for path, node in nodes
        if isinstance(node, ast.Call) and last_name(node.func) in takers
    ]


@pytest.fixture(scope="module")
def templates(first_arguments):
    return {first.value for _, first in first_arguments if isinstance(first, ast.Constant)}


def last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def placeholders(template):
    return {tuple(field) for _, *field in Formatter().parse(template) if field[0] is not None}


def test_templates_are_written_in_place(first_arguments):
    hidden = [
        where
        for where, first in first_arguments
        if not isinstance(first, ast.Constant) and ast.unparse(first) != "failure.template"
    ]
    assert hidden == []


def test_no_translation_is_missing(templates, catalog):
    assert sorted(template for template in templates if not catalog.get(template)) == []


def test_no_translation_is_unused(templates, catalog):
    assert sorted(catalog.keys() - templates) == []


def test_translations_keep_their_placeholders(catalog):
    assert [en for en, pt in catalog.items() if placeholders(en) != placeholders(pt)] == []


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"LANG": "pt_BR.UTF-8"}, "Deu velha: empate."),
        ({"LANG": "pt_BR.UTF-8", "LC_ALL": "en_US.UTF-8"}, "It is a draw."),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "pt_PT:en"}, "Deu velha: empate."),
        ({"LANG": "de_DE.UTF-8"}, "It is a draw."),
    ],
)
def test_the_locale_chooses_the_language(monkeypatch, variables, expected):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    use_language()
    assert tr("It is a draw.") == expected


def test_a_failure_is_translated_and_its_details_are_left_alone():
    use_language("pt")
    with pytest.raises(AddressError) as caught:
        parse_code("{x}")
    assert explain(caught.value).startswith("'{x}' não é um código de sala.")


def test_the_portuguese_help_names_commands_that_exist():
    english = [parse_command(line.split()[0]).verb for line in help_lines()]
    use_language("pt")
    assert [parse_command(line.split()[0]).verb for line in help_lines()] == english
