"""Runs the chosen parts, and prints one table."""

import asyncio
import gc
import os
import resource
import signal
import sys
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TimeElapsedColumn

from bench import chart, report
from bench.parts import (
    arena,
    bots,
    busy,
    cpu,
    crowd,
    hard,
    lone,
    memory,
    page,
    pairing,
    playouts,
    scale,
    shapes,
    tournament,
    watchers,
)
from bench.processes import CORES, LOAD_CORE
from bench.trial import BenchError, Figure, Trial
from velha_net.aio import run

PARTS = {
    part.__name__.rpartition(".")[2]: part
    for part in (
        cpu, memory, crowd, lone, scale, watchers, bots, hard, busy, pairing, tournament,
        arena, playouts, shapes, page,
    )
}  # fmt: skip
_LISTING = "\b\n" + "\n".join(f"{name:11}{part.__doc__}" for name, part in PARTS.items())


@click.command(epilog=_LISTING, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("names", metavar="[PART]...", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--quick", is_flag=True, help="Run at a small scale, only to see that it works.")
@click.option(
    "--chart",
    "chart_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the slices of `cpu` as SVG.",
)
def main(names: tuple[str, ...], quick: bool, chart_file: Path | None) -> None:
    """Measure Velha on loopback, on Linux: every part, or those named.

    The status is 1 if a part could not be measured. A missed target shows only in the table.
    """
    chosen = list(dict.fromkeys(names or PARTS))
    if chart_file and not ("cpu" in chosen and chart_file.parent.is_dir()):
        raise click.UsageError("--chart needs the part `cpu`, and a folder that exists.")
    if len(CORES) < 2:
        raise click.ClickException("This needs two cores: one to serve, and one to make the load.")
    os.sched_setaffinity(0, {LOAD_CORE})
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    gc.disable()  # A pause here would pass for the server's.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))

    results: dict[str, list[Figure]] = {}
    try:
        run(_measure(chosen, quick, chart_file, results))
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        if results:
            Console(width=None if sys.stdout.isatty() else 110).print(report.table(results))
            if quick:
                print("At --quick scale, these figures say little about the targets.")
    sys.exit(len(results) < len(chosen))


async def _measure(
    names: list[str], is_quick: bool, chart_file: Path | None, results: dict[str, list[Figure]]
) -> None:
    columns = ("{task.description:10}", BarColumn(24), TimeElapsedColumn(), "{task.fields[doing]}")
    # Redrawn only between steps: a thread that drew it would delay the timed moves.
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False) as progress:
        for name in names:
            task = progress.add_task(name, total=1, doing="starting")

            def show(doing: str, done: float, task: TaskID = task) -> None:
                progress.update(task, completed=done, doing=doing, refresh=True)

            trial = Trial(is_quick, show)
            try:
                results[name] = await PARTS[name].measure(trial)
            except* (BenchError, OSError) as failures:
                error = failures.exceptions[0]
                notes = [*getattr(error, "__notes__", ()), *getattr(failures, "__notes__", ())]
                lines = filter(None, [f"{name} failed: {str(error) or 'timed out'}", *notes])
                progress.console.print("\n".join(lines), markup=False, highlight=False)
            show("done" if name in results else "failed", 1)
            if chart_file and trial.cpu_slices:
                await asyncio.to_thread(
                    chart_file.write_text, chart.draw(trial.cpu_slices), "utf-8"
                )
            gc.collect()


if __name__ == "__main__":
    main(prog_name="python -m bench")
