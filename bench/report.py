"""Lays the figures out as a table."""

from collections.abc import Mapping

from rich import box
from rich.table import Column, Table

from bench.trial import Figure


def table(results: Mapping[str, list[Figure]]) -> Table:
    numbers = (Column(name, justify="right", no_wrap=True) for name in ("Measured", "Target"))
    report = Table("Part", "Figure", *numbers, "Met", box=box.SIMPLE_HEAD, pad_edge=False)
    for part, figures in results.items():
        for index, figure in enumerate(figures):
            target = verdict = ""
            if figure.limit is not None:
                target = f"≤ {_amount(figure.limit, figure.unit)}"
                verdict = "[red]no" if figure.is_missed else "[green]yes"
            measured = _amount(figure.value, figure.unit)
            report.add_row("" if index else part, figure.name, measured, target, verdict)
    return report


def _amount(value: float, unit: str) -> str:
    number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{number} {unit}".strip()
