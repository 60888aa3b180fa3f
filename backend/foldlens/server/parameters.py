"""The bounds on query parameters that several routes share."""

from typing import Annotated

from fastapi import Query

MAX_PAGE = 1000

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
Words = Annotated[str, Query(max_length=200)]
