"""The page's words for a mistake claim no more than the terminal's."""

from tests.game.test_analysis import VERDICTS
from tests.web.pages import IN_BROWSER, home_of

pytestmark = IN_BROWSER


async def test_the_page_words_each_verdict(server, visit):
    page = await visit(home_of(server))
    said = await page.evaluate(
        """async mistakes => {
            const { describeMistake, mistakeFlag } = await import("/static/text/analysis.js");
            return mistakes.map(mistake => [mistakeFlag(mistake), describeMistake(mistake)]);
        }""",
        [{**case, "better": [1, 2]} for case in VERDICTS],
    )
    assert said == [[case["flag"], case["page"]] for case in VERDICTS]
