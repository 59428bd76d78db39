"""Every sentence that a player can meet has a Portuguese translation, and no other does."""

import ast
import re
from collections import Counter
from string import Formatter

import pytest
from babel.messages.mofile import read_mo

from tools import translations
from tools.translations import forms
from velha_client.plain.commands import help_lines, parse_command
from velha_client.text import analysis, wording
from velha_client.text.failures import explain
from velha_client.text.i18n import tr, use_language
from velha_net.serving.http import Get
from velha_protocol.addresses import AddressError
from velha_protocol.invites import parse_code
from velha_server import web

UPDATE = "Run: ./run python -m tools.translations"


@pytest.fixture(scope="module")
def catalogue():
    return translations.read_catalogue()


@pytest.fixture(scope="module")
def messages(catalogue):
    """Without the header, which is the entry with no id."""
    return {message.id: message for message in catalogue if message.id}


@pytest.fixture(scope="module")
def on_page():
    return translations.page_sentences()


@pytest.fixture(scope="module")
def in_terminal():
    return translations.terminal_sentences()


@pytest.fixture(scope="module")
def sentences(in_terminal, on_page):
    return in_terminal | on_page


@pytest.fixture(scope="module")
def nodes():
    files = translations.PYTHON_FILES
    return [(path, node) for path in files for node in ast.walk(ast.parse(path.read_bytes()))]


def last_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def placeholders(template):
    return {tuple(field) for _, *field in Formatter().parse(template) if field[0] is not None}


def test_babel_is_told_of_every_kind_of_failure(nodes):
    keywords = translations.PYTHON_KEYWORDS.keys()
    classes = [node for _, node in nodes if isinstance(node, ast.ClassDef)]
    kinds = {kind.name for kind in classes if keywords & set(map(last_name, kind.bases))}
    kinds -= {"Refused", "AllFailed"}  # They take a refusal or other failures, for `explain`.
    assert kinds - keywords == set(), "Add them to PYTHON_KEYWORDS in tools/translations.py"


def test_templates_are_written_in_place_and_babel_finds_them(nodes, sentences):
    found = {form for sentence in sentences for form in forms(sentence)}
    hidden = [
        f"{path.name}:{node.lineno}"
        for path, node in nodes
        if isinstance(node, ast.Call)
        for position in translations.PYTHON_KEYWORDS.get(last_name(node.func), ())
        if ast.unparse(template := node.args[position - 1]) != "failure.template"
        and not (isinstance(template, ast.Constant) and template.value in found)
    ]
    assert hidden == []
    scripts = "".join(file.read_text("utf-8") for file in translations.PAGE.rglob("*.js"))
    assert set(re.findall(r'\bt(?:Plural)?\(\s*"([^"]+)"', scripts)) - found == set()


def test_no_entry_is_missing(sentences, messages):
    assert sentences - messages.keys() == set(), UPDATE


def test_no_entry_is_unused(sentences, catalogue, messages):
    assert [*(messages.keys() - sentences), *catalogue.obsolete] == [], UPDATE


def test_no_translation_is_empty_or_fuzzy(messages):
    assert [m.id for m in messages.values() if m.fuzzy or not all(forms(m.string))] == []


def test_translations_keep_their_placeholders(messages):
    differing = [
        (english, portuguese)
        for message in messages.values()
        for english, portuguese in zip(forms(message.id), forms(message.string), strict=True)
        if placeholders(english) != placeholders(portuguese)
    ]
    assert differing == []


def test_the_compiled_files_are_up_to_date(catalogue, in_terminal, on_page):
    # Not by its bytes, since its header names Babel's version.
    with translations.FOR_TERMINAL.open("rb") as file:
        compiled = read_mo(file)
    assert compiled.plural_forms == catalogue.plural_forms, UPDATE
    assert {tuple(forms(m.id)): forms(m.string) for m in compiled if m.id} == {
        tuple(forms(m.id)): forms(m.string) for m in catalogue if m.id in in_terminal
    }, UPDATE
    script = translations.FOR_PAGE.read_text("utf-8")
    assert script == translations.compile_for_page(catalogue, on_page), UPDATE


def test_two_sentences_with_one_key_are_refused(monkeypatch, catalogue, on_page):
    monkeypatch.setattr(translations, "page_key", len)
    with pytest.raises(SystemExit, match="reword one"):
        translations.compile_for_page(catalogue, on_page)


def test_the_page_is_sent_only_its_own_sentences():
    document = web.page(Get("/")).body.decode()
    assert "Deu velha: empate." in document
    assert "is not a tunnel service" not in document


@pytest.mark.parametrize(
    ("language", "progress", "total"),
    [
        ("en", "Analysing: 0 of 1 move.", "Against Rui: 1 won, 2 lost, 0 drawn."),
        ("pt", "Analisando: 0 de 1 jogada.", "Contra Rui: 1 vitória, 2 derrotas, 0 empates."),
    ],
)
def test_a_count_chooses_its_form(language, progress, total):
    use_language(language)
    assert analysis.progress(0, 1) == progress
    assert wording.describe_total("Rui", Counter(won=1, lost=2)) == total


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
