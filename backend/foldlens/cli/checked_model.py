"""Loading the model that a build runs on."""

from typing import TYPE_CHECKING

from foldlens.cli.options import report

if TYPE_CHECKING:
    from foldlens.models.model import FoldingModel


def load_checked(source: str, revision: str | None, precision: str, device: str) -> "FoldingModel":
    """If the model had first to be checked against its reference, the outcome is printed."""
    from foldlens.models.esmfold_check import checked_model
    from foldlens.settings import Settings

    check, model = checked_model(source, precision, device, Settings().checks, revision)
    report([check.describe()] if check else [])
    return model
