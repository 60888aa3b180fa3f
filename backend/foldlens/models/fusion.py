"""On a GPU, the norms, casts and gates around each product are compiled into a few Triton kernels."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

import torch
from torch import Tensor
from torch.utils._triton import has_triton

from foldlens.models.tiles import untiled

Method = TypeVar("Method", bound=Callable[..., Any])


def compiles(x: Tensor) -> bool:
    """Whether work on this tensor is compiled. A CPU gets its fusion from oneDNN, with no compiler to wait for."""
    return x.is_cuda and has_triton()


def fused(method: Method) -> Method:
    """Compile a module's method, for any size of tile, where that pays. Every block shares the result."""
    compiled = cache(lambda: torch.compile(method, dynamic=True))

    @wraps(method)
    def call(module: torch.nn.Module, x: Tensor, *rest: Any) -> Any:
        if not untiled() and compiles(x):
            return compiled()(module, x, *rest)
        return method(module, x, *rest)

    return cast(Method, call)
