from types import SimpleNamespace

from velha_protocol.requests import Shape
from velha_shapes.service import Easel


async def test_a_large_drawing_is_made_only_for_a_link_that_is_still_open():
    easel, request = Easel(), Shape("square", "*", side=200)
    assert await easel.draw(request, SimpleNamespace(is_open=False)) is None
    assert (await easel.draw(request, SimpleNamespace(is_open=True))).text.count("\n") == 200
