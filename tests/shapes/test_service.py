from types import SimpleNamespace

from velha_protocol.requests import Shape
from velha_shapes.service import ShapeService


async def test_a_large_drawing_is_made_only_for_a_link_that_is_still_open():
    shapes, request = ShapeService(), Shape("square", "*", side=200)
    assert await shapes.draw(request, SimpleNamespace(is_open=False, uplink=None)) is None
    assert (await shapes.draw(request, SimpleNamespace(is_open=True, uplink=None))).text.count(
        "\n"
    ) == 200
