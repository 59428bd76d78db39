"""The page's words for a mistake claim no more than the terminal's."""

from tests.game.test_analysis import VERDICTS
from tests.web.pages import IN_BROWSER, home_of
from velha_client.text.analysis import describe_findings, describe_reason
from velha_game.values import Findings, Mistake, MistakeReason, make_rules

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


async def test_the_page_gives_the_terminals_reasons_and_findings(server, visit):
    page, reasons = await visit(home_of(server)), [*MistakeReason, "from_a_later_server"]
    findings = [{"decider": 7, "behind": "O"}, {"behind": "O"}, {}]
    findings += [{"decider": 7, "proved": True}, {"behind": "O", "from_start": True}]
    said = await page.evaluate(
        """async ([reasons, findings]) => {
            const { describeFindings, describeReason } = await import("/static/text/analysis.js");
            const describe = reason => describeReason({ reason }, { mark: "O" }, { line: 5 });
            return [...reasons.map(describe), ...findings.map(describeFindings)];
        }""",
        [list(map(str, reasons)), findings],
    )
    mistakes = [Mistake("open", "open", (1, 2), reason) for reason in reasons]
    assert said == [
        *(describe_reason(mistake, "O", make_rules(9, 5)) for mistake in mistakes),
        *(describe_findings(Findings((), **each)) for each in findings),
    ]
