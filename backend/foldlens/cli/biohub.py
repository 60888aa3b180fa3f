"""`foldlens biohub`."""

from typing import Annotated

import typer

from foldlens.cli.options import REFUSED, Chain, ForceProtein, Input, report

_MAX_LENGTH = 2046


def biohub(
    given: Input,
    dictionary: Annotated[str, typer.Option(help="Such as esmc-6b-2024-12-sae-layer60-k64-codebook16384.")],
    chain: Chain = None,
    force_protein: ForceProtein = False,
) -> None:
    """Send sequences to Biohub's managed ESMC, and print their ranked features as JSON."""
    from foldlens.analysis.batch import one_by_one
    from foldlens.analysis.biohub_client import Biohub
    from foldlens.analysis.biohub_records import RemoteAnnotation, RemoteProvenance
    from foldlens.proteins.input_files import read_input
    from foldlens.provenance import installed_version

    client = Biohub(dictionary)
    reading = read_input(given, chain=chain, force_protein=force_protein, structures=False)
    reading = reading.within(client.model, _MAX_LENGTH).required()
    proteins = list(one_by_one(reading, client.annotate))
    provenance = RemoteProvenance(foldlens=installed_version(), model=client.model, dictionary=dictionary)
    result = RemoteAnnotation(provenance=provenance, proteins=proteins, refused=reading.refused)
    typer.echo(result.model_dump_json().encode())
    report(reading.refused)
    raise typer.Exit(REFUSED if reading.refused else 0)
