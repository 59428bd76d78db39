"""What the page takes from the catalogue, beyond plain sentences."""

import pytest
from playwright.async_api import expect

from tests.web.pages import IN_BROWSER, click, home_of
from tools import translations

pytestmark = IN_BROWSER
WORD_COUNTS = """async () => {
    const { tPlural } = await import("/static/text/language.js");
    const forms = ["Analysing: {done} of {count} move.", "Analysing: {done} of {count} moves."];
    return [1, 2].map((count) => tPlural(...forms, count, { done: 0 }));
}"""
TRANSLATE = """async (sentences) => {
    const { t } = await import("/static/text/language.js");
    const placeholders = new Proxy({}, { get: (_, name) => `{${name}}` });
    return Object.fromEntries(sentences.map((english) => [english, t(english, placeholders)]));
}"""
INSTALL_AS_ON_A_LINK = """async (home) => {
    document.body.dataset.games = "one";
    (await import(`${home}static/offline/install.js`)).installWaitingPage();
    await navigator.serviceWorker.ready;
}"""


@pytest.mark.parametrize(
    ("locale", "expected"),
    [
        ("en-US", ["Analysing: 0 of 1 move.", "Analysing: 0 of 2 moves."]),
        ("pt-BR", ["Analisando: 0 de 1 jogada.", "Analisando: 0 de 2 jogadas."]),
    ],
)
async def test_a_count_chooses_its_form(server, visit, locale, expected):
    page = await visit(home_of(server), locale=locale)
    assert await page.evaluate(WORD_COUNTS) == expected


async def test_the_page_finds_each_translation_by_its_key(server, visit):
    on_page = {each for each in translations.page_sentences() if isinstance(each, str)}
    expected = {m.id: m.string for m in translations.read_catalogue() if m.id in on_page}
    page = await visit(home_of(server), locale="pt-BR")
    assert await page.evaluate(TRANSLATE, list(expected)) == expected


async def test_the_waiting_page_is_in_the_language_that_the_player_chose(proxy, visit):
    page = await visit(f"{proxy.home}r/K7M2QX")
    await click(page.get_by_role("button", name="Português"))
    await page.evaluate(INSTALL_AS_ON_A_LINK, proxy.home)
    proxy.go_down()
    await page.reload()
    await expect(page.locator("[lang=pt-BR] main > *")).to_have_text(
        [
            "Esperando o anfitrião…",
            "O jogo não está aberto agora. Deixe esta página aberta até o anfitrião voltar.",
            "Se o link mudou, peça o novo.",
        ]
    )
