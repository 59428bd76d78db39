"""Plain mode's news shares the terminal with the line that is being typed."""

import pytest

from velha_client.plain.console import Console


@pytest.mark.parametrize(
    ("before", "after", "printed"),
    [
        ("", "", "news\n"),
        ("1 ", "1 ", "\nnews\n1 "),
        ("", "1", "news\n\n1"),
        ("1 ", "1 2", "\nnews\n1 \n1 2"),
    ],
)
def test_the_half_typed_line_ends_up_below_the_news_though_it_changes_meanwhile(
    capsys, before, after, printed
):
    console, typed = Console(), iter([before])
    console.half_typed = lambda: next(typed, after)
    console.say("news")
    assert capsys.readouterr().out == printed
