import pytest
from pydantic import ValidationError

from foldlens.jobs.build_unit import BuildUnit
from foldlens.jobs.kinds import KINDS

UPLOAD = {"input": "GSAWK", "encoding": "text", "chain": None, "force_protein": False}
PROTEIN = {"id": "p", "sequence": "GSAWK", "name": "A peptide", "notes": ["Removed a stop."]}
RELEASED_ARGUMENTS = {
    "annotate": UPLOAD,
    "mutations": UPLOAD,
    "variants": UPLOAD | {"variants": ["G1A"]},
    "inspect": {"protein": PROTEIN, "features": ["pair.0.1"], "site": [1, 2], "depth": True},
    "explain": {"protein": PROTEIN, "feature": "pair.2.1", "site": None},
    "steer": {"protein": PROTEIN, "scalings": [{"feature": "single.0.1", "scale": 2.0, "sites": [[3]]}]},
    "ablate": {"proteins": [PROTEIN], "source": "pair.0.1", "target": "pair.2.1"},
}
"""As foldlens 0.1.0 stored them."""


@pytest.mark.parametrize(("task", "stored"), RELEASED_ARGUMENTS.items())
def test_the_arguments_that_the_release_stored_are_read_whole(task, stored):
    arguments = KINDS[task].arguments.model_validate(stored)
    assert arguments.model_dump(mode="json", exclude_unset=True) == stored


@pytest.mark.parametrize(("task", "stored"), RELEASED_ARGUMENTS.items())
def test_an_unknown_argument_is_not_ignored(task, stored):
    with pytest.raises(ValidationError, match="recycles"):
        KINDS[task].arguments.model_validate(stored | {"recycles": 3})


def test_a_builds_unit_is_stored_as_the_release_stored_it():
    stored = {"orders": "/atlas/work/context.json", "stage": "index", "unit": 2, "size": 5}
    assert BuildUnit.model_validate(stored).model_dump(mode="json") == stored
