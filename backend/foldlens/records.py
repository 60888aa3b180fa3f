"""The base classes of what users receive (`Record`) and of what they send (`Body`)."""

import ast
import inspect
from itertools import pairwise
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict


def _describe_fields(schema: dict[str, Any], record: type[BaseModel]) -> None:
    """Give each field the string below it. pydantic can, but it does so at import, where it costs a second."""
    for owner in reversed(record.__mro__):
        if issubclass(owner, Record) and not owner.__pydantic_generic_metadata__["origin"]:
            (definition,) = ast.parse(inspect.getsource(owner)).body
            for field, below in pairwise(ast.iter_child_nodes(definition)):
                match field, below:
                    case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(words))):
                        schema["properties"].get(name, {}).setdefault("description", inspect.cleandoc(words))


class Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, json_schema_extra=_describe_fields, json_schema_serialization_defaults_required=True
    )


Item = TypeVar("Item")


class Page(Record, Generic[Item]):
    items: list[Item]
    total: int


# JSON can carry half of a surrogate pair; a reply cannot.
Text = Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)
