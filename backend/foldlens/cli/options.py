"""Options that several commands share, and how they report records that were left out."""

from typing import Annotated

import typer

Precision = Annotated[str, typer.Option(help="auto, float32 or bfloat16. auto is bfloat16 where the hardware has it.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
MovedModel = Annotated[str | None, typer.Option("--model", help="Where the atlas's model is now, if it has moved.")]
ForceProtein = Annotated[bool, typer.Option("--force-protein", help="Accept sequences that look like nucleotides.")]

REFUSED = 2
"""The exit code when any input was refused."""


def printable(text: str) -> str:
    """A user's text, unable to steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def report(causes: list[str]) -> None:
    for cause in causes:
        typer.echo(printable(cause), err=True)
