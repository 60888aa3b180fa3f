"""What the commands that experiment on a protein share: their options, progress bar and output."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foldlens.cli.options import printable, progress_bars
from foldlens.errors import Refusal
from foldlens.taps import Place

if TYPE_CHECKING:
    from foldlens.mutations.records import Change
    from foldlens.records import Record

Output = Annotated[Path | None, typer.Option("--output", "-o", help="A new folder for the result's files.")]
Contact = Annotated[tuple[int, int] | None, typer.Option(metavar="I J", help="Two positions, from 1.")]

_POSITION = "[0-9]{1,6}"
_SHOWN = 5


def parse_segment(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(f"({_POSITION})-({_POSITION})", text)) or int(found[1]) > int(found[2]):
        raise Refusal(f"{text!r} is not a segment: write its first and last position, as in 10-20.")
    return int(found[1]), int(found[2])


def parse_site(text: str) -> Place:
    if not (found := re.fullmatch(f"({_POSITION})(?:,({_POSITION}))?", text)):
        raise Refusal(f"{text!r} is not a site: write a position, such as 52, or a pair, such as 5,52.")
    return (int(found[1]), int(found[2])) if found[2] else (int(found[1]),)


def parse_sites(texts: list[str] | None) -> list[Place] | None:
    """Each is a position, a pair, or a segment, which stands for its positions."""
    sites: list[Place] = []
    for text in texts or ():
        if "-" in text:
            start, end = parse_segment(text)
            sites += [(position,) for position in range(start, end + 1)]
        else:
            sites.append(parse_site(text))
    return sites or None


@contextmanager
def working(title: str, output: Path | None) -> Iterator[Callable[[float], None]]:
    """Refuses a folder that is in use before the work starts, and gives the function that shows its progress."""
    from foldlens.files import require_empty

    if output:
        require_empty(output)
    with progress_bars() as progress:
        task = progress.add_task(title, total=100, visible=progress.console.is_terminal)
        yield lambda share: progress.update(task, completed=round(100 * share))


def change_lines(change: "Change") -> list[str]:
    lines = [
        f"TM-score {change.tm_score:.3f} and largest shift {max(change.shift):.1f} Å "
        f"({change.provenance.model.folder.name}); disruption {change.disruption:.3f}"
    ]
    for verb, moved in (("gained", change.gained), ("lost", change.lost)):
        lines += [
            f"  {verb:<8}{row.id:<18}{row.before:>8.1f} to {row.after:<8.1f}{row.label}" for row in moved[:_SHOWN]
        ]
    return [*lines, *change.notes]


def deliver(result: "Record", name: str, lines: list[str], as_json: bool, output: Path | None) -> None:
    """Print the result. A folder gets it as `NAME.json` and `NAME.txt`, with any folds that it holds."""
    from foldlens.files import write_text
    from foldlens.mutations.records import Change

    text = printable("\n".join(lines))
    if output:
        files = {f"{name}.json": result.model_dump_json(), f"{name}.txt": f"{text}\n"}
        if isinstance(result, Change):
            files |= {"original.cif": result.original.mmcif, "changed.cif": result.changed.mmcif}
        output.mkdir(parents=True, exist_ok=True)
        for file, contents in files.items():
            write_text(output / file, contents)
    typer.echo(result.model_dump_json().encode() if as_json else text)
