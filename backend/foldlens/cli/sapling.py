"""`foldlens sapling`: train and score our small folding model."""

from pathlib import Path
from typing import Annotated

import typer

from foldlens.cli.options import Device, Precision

app = typer.Typer(help="Train and score Sapling, the small folding model.", no_args_is_help=True)

Chains = Annotated[Path, typer.Argument(help="A Parquet table of chains, in the layout of Sapling's model card.")]


@app.command()
def train(
    chains: Chains,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model's folder. Repeat a command to resume it.")],
    start: Annotated[Path | None, typer.Option(help="A trained Sapling's folder, to go on from.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="By default, as many as the bundled weights had.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Seeds the projection, the weights and the crops.")] = None,
    compiled: Annotated[bool, typer.Option("--compile/--no-compile", help="Compiling needs a C++ compiler.")] = True,
    device: Device = "auto",
) -> None:
    """Train Sapling on experimental structures."""
    from dataclasses import replace

    from foldlens.models.sapling.network import Shape
    from foldlens.models.sapling.training import run
    from foldlens.models.sapling.training.fit import FURTHER, Recipe

    recipe = FURTHER if start else Recipe()
    if steps is not None:
        recipe = replace(recipe, steps=steps)
    if seed is not None:
        recipe = replace(recipe, seed=seed)
    run.train(chains, output, start or Shape(), recipe, device=device, compiled=compiled)


@app.command()
def score(
    chains: Chains,
    model: Annotated[str, typer.Option(help="sapling, esmfold, a hub id or a folder.")] = "sapling",
    held_out: Annotated[bool, typer.Option("--held-out", help="Only the clusters that training leaves out.")] = False,
    precision: Precision = "auto",
    device: Device = "auto",
) -> None:
    """Print one line of JSON for each unbroken chain: how near the model's fold is to the experiment."""
    import json

    from foldlens.models.loader import load_model
    from foldlens.models.sapling.training.scores import score_chains
    from foldlens.proteins.chain_table import read_chains

    chosen = [chain for chain in read_chains(chains) if chain.held_out or not held_out]
    for row in score_chains(load_model(model, precision=precision, device=device), chosen):
        typer.echo(json.dumps({"model": model, **row._asdict()}))
