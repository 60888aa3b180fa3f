"""Options that several commands share, and how they report records that were left out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.progress import Progress

    from foldlens.pipeline.runners import RunnerFactory

Input = Annotated[
    str,
    typer.Argument(metavar="INPUT", help="A file, - for standard input, a UniProt accession, a PDB id or a sequence."),
]
AtlasOption = Annotated[Path | None, typer.Option(help="An atlas's folder; by default, the bundled one.")]
Atlases = Annotated[list[Path] | None, typer.Option(help="Repeat for each atlas; by default, the bundled one.")]
AtlasArgument = Annotated[Path | None, typer.Argument(help="An atlas's folder; by default, the bundled one.")]
Chain = Annotated[str | None, typer.Option(help="A structure's chain, by author id.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")]
Precision = Annotated[str, typer.Option(help="auto, float32 or bfloat16. auto is bfloat16 where the hardware has it.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
MovedModel = Annotated[str | None, typer.Option("--model", help="Where the atlas's model is now, if it has moved.")]
ForceProtein = Annotated[bool, typer.Option("--force-protein", help="Accept sequences that look like nucleotides.")]
Processes = Annotated[
    int | None, typer.Option(min=1, help="That share the work on this machine, each with its own model.")
]
EdgeProteins = Annotated[int, typer.Option(min=4, help="Proteins to trace each feature's edges on, at most.")]

REFUSED = 2
"""The exit code when any input was refused."""


def printable(text: str) -> str:
    """A user's text, unable to steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def report(causes: list[str]) -> None:
    for cause in causes:
        typer.echo(printable(cause), err=True)


def progress_bars() -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), MofNCompleteColumn(), TimeElapsedColumn())
    return Progress(*columns, console=Console(stderr=True, highlight=False), refresh_per_second=2)


def choose_runner(processes: int | None, progress: "Progress") -> "RunnerFactory":
    """The lab's workers if there is a broker, unless a number of processes is asked for."""
    from foldlens.jobs.queue import open_jobs
    from foldlens.jobs.queue_runner import on_workers
    from foldlens.pipeline.runners import on_this_machine
    from foldlens.settings import Settings

    settings = Settings()
    if settings.broker_url and not processes:
        return on_workers(open_jobs(settings), progress.console)
    return on_this_machine(processes)
