"""The job that `foldlens build` queues for each unit of a stage. No client can ask for one, so it has no route."""

from pathlib import Path

from pydantic import ConfigDict, Field

from foldlens.records import Body

BUILD_TASK = "build"


class BuildUnit(Body):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    context_file: Path = Field(validation_alias="orders", serialization_alias="orders")
    """What `write_context` wrote. The alias is its name in stored jobs."""
    stage: str
    unit: int
    size: int
    """How many times the unit advances the progress bar."""
