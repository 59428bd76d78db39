"""The link of a review, as it is really pasted."""

import pytest

from velha_client.play.lines import query_in


@pytest.mark.parametrize(
    "text",
    [
        "http://host/?size=6&moves=44+33",
        "http://host/?size=6&amp;moves=44%2033#top",
        r"http://host/\?size\=6\&moves\=44+33",
        "see (http://host/?size=6&moves=44+33) and tell me",
        "<http://host/?moves=44 33&size=6>",
    ],
)
def test_a_query_is_found_in_what_was_pasted(text):
    assert query_in(text) == {"size": "6", "moves": "44 33"}
