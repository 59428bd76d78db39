"""Draws the CPU slices as SVG, in colours that read on both light and dark pages."""

import math
from collections.abc import Mapping, Sequence
from statistics import median

WIDTH, HEIGHT = 700, 274
LEFT, RIGHT, TOP, BOTTOM = 44, 450, 46, 244
LABEL_HEIGHT = 17
INK = "#767f89"
COLOURS = ("#2f81f7", "#d2691e", "#2a9d78")


def draw(slices: Mapping[str, Sequence[float]]) -> str:
    slices = {name: sorted(costs) for name, costs in slices.items()}
    count = len(next(iter(slices.values())))
    highest = max(map(max, slices.values()))
    step = next(step for step in (10, 20, 50, 100, 200, math.ceil(highest)) if highest <= 6 * step)
    ceiling = math.ceil(highest / step) * step

    def x(index: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * (index + 0.5) / count, 1)

    def y(cost: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * cost / ceiling, 1)

    title = "Server CPU a move, in µs (lower is better)"
    parts = [f"<title>{title}</title>", _text(12, 22, title, 'font-size="15" font-weight="600"')]
    for cost in range(0, ceiling + 1, step):
        parts.append(f'<path d="M{LEFT} {y(cost)}H{RIGHT}" stroke="{INK}" opacity=".3"/>')
        parts.append(_text(LEFT - 8, y(cost) + 4, cost, 'text-anchor="end"'))
    caption = f"{count} slices, from the cheapest to the dearest"
    parts.append(_text((LEFT + RIGHT) / 2, BOTTOM + 20, caption, 'text-anchor="middle"'))

    colours, label_y = dict(zip(slices, COLOURS, strict=False)), -math.inf
    for name, costs in sorted(slices.items(), key=lambda series: -series[1][-1]):
        colour, points = colours[name], [(x(n), y(cost)) for n, cost in enumerate(costs)]
        line = " ".join(f"{across},{down}" for across, down in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        label_y = max(points[-1][1] + 4, label_y + LABEL_HEIGHT)
        label = f"{name}: {median(costs):.0f}"
        parts.append(_text(RIGHT + 8, label_y, label, f'fill="{colour}" font-weight="600"'))
    parts.append(_text(RIGHT + 8, BOTTOM + 20, "Labels give the median.", 'font-size="11"'))

    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" role="img" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([head, *parts, "</svg>\n"])


def _text(x: float, y: float, words: object, style: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" {style}>{words}</text>'
