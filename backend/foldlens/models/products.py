"""Matrix products, each sent to the fastest kernel that the device has.

On x86 CPUs torch's default fp32 product goes to MKL, which runs at under half of oneDNN's rate on AMD's Zen 5.
oneDNN also applies an activation or a gate while the result is still in registers.
"""

import platform
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from foldlens.errors import Refusal

Activation = Literal["none", "relu", "sigmoid"]

_ONEDNN = torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64")
_NATIVE_BFLOAT16 = _ONEDNN and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
_PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16}


def choose_device(name: str = "auto") -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, index = name.partition(":")
    if name == "cpu" or (kind == "cuda" and (index or "0") in map(str, range(torch.cuda.device_count()))):
        return torch.device(name)
    raise Refusal(f"There is no device {name!r} here: use auto, cpu or, with a GPU, cuda.")


def choose_dtype(precision: str, device: torch.device) -> torch.dtype:
    """The type of the heavy products. `auto` is bf16 only where instructions for it exist: emulating it is slower."""
    if precision == "auto":
        native = torch.cuda.get_device_capability(device)[0] >= 8 if device.type == "cuda" else _NATIVE_BFLOAT16
        return torch.bfloat16 if native else torch.float32
    if precision not in _PRECISIONS:
        raise Refusal(f"Unknown precision {precision!r}: use auto, float32 or bfloat16.")
    return _PRECISIONS[precision]


def needs_gradient(*tensors: Tensor) -> bool:
    """Whether autograd is following any of these, so that they must not be overwritten."""
    return torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)


def on_onednn(x: Tensor) -> bool:
    """oneDNN refuses bf16 on a CPU with AVX2 alone, so bf16 goes to it only where the CPU has that type."""
    supported = _NATIVE_BFLOAT16 if x.dtype == torch.bfloat16 else _ONEDNN
    return supported and x.is_cpu and not torch.compiler.is_compiling()


def _without_gaps(weight: Tensor) -> Tensor:
    """Given a weight with gaps, oneDNN falls back to a kernel that is a thousand times slower."""
    return weight if weight.is_contiguous() or weight.T.is_contiguous() else weight.contiguous()


class _FrozenProduct(torch.autograd.Function):
    """oneDNN's product with a gradient for the input alone, which is all that attribution needs."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.weight = weight
        return product(x, weight, bias).detach()  # Not as a view, which autograd would not let callers add to.

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return product(gradient, ctx.weight.T), None, None


def relu(x: Tensor) -> Tensor:
    if torch.compiler.is_compiling() and needs_gradient(x):
        # Compiled for a CPU, ReLU's own backward pass stores a boolean mask, which takes a quarter of a block's time.
        return x * x.detach().sign().clamp_min(0)
    return x.relu()


def product(x: Tensor, weight: Tensor, bias: Tensor | None = None, then: Activation = "none") -> Tensor:
    """`then(x @ weight.T + bias)`, in the weight's type."""
    x = x.to(weight.dtype)
    out: Tensor
    if not on_onednn(x) or needs_gradient(weight):
        out = functional.linear(x, weight, bias)
    elif needs_gradient(x):
        out = _FrozenProduct.apply(x, weight, bias)  # type: ignore[no-untyped-call]
    else:
        finished: Tensor = torch.ops.mkldnn._linear_pointwise(x, _without_gaps(weight), bias, then, [], "")
        return finished

    if then == "relu":
        return relu(out)
    if then == "sigmoid":
        return out.sigmoid()
    return out


def gated_product(x: Tensor, weight: Tensor, bias: Tensor | None, gate: Tensor) -> Tensor:
    """`(x @ weight.T + bias) * gate`, in the weight's type."""
    if not on_onednn(weight) or needs_gradient(x, weight, gate):
        return product(x, weight, bias) * gate
    out: Tensor = torch.ops.mkldnn._linear_pointwise.binary(
        x.to(weight.dtype), gate, _without_gaps(weight), bias, "mul"
    )
    return out


def _use_onednn_fp32(x: Tensor, y: Tensor) -> bool:
    """Whether to send this product to oneDNN ourselves: only in fp32, as in bf16 torch already does so."""
    return on_onednn(x) and y.dtype == torch.float32 and not needs_gradient(x, y)


def product_by_channel(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`x @ weight.T + bias` with the channels first, written that way rather than transposed afterwards."""
    rows = x.flatten(0, -2).to(weight.dtype)
    if _use_onednn_fp32(rows, weight):
        out = product(weight, rows).add_(bias[:, None])
    else:
        out = torch.addmm(bias[:, None], weight, rows.T)
    return out.view(-1, *x.shape[:-1])


def paired_products(a: Tensor, b: Tensor) -> Tensor:
    """`a @ b.mT`, for two stacks of matrices."""
    # oneDNN needs one call for each matrix, which is worth it only for large ones.
    if a.shape[-1] < 160 or not _use_onednn_fp32(a, b):
        return a @ b.mT
    return torch.stack([product(*one) for one in zip(a.flatten(0, -3), b.flatten(0, -3), strict=True)]).view(a.shape)


class _FrozenLinear(nn.Module):
    def __init__(self, source: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight = nn.Parameter(source.weight.to(dtype), requires_grad=False)
        self.bias = None if source.bias is None else nn.Parameter(source.bias.to(dtype), requires_grad=False)

    def forward(self, x: Tensor) -> Tensor:
        return product(x, self.weight, self.bias).float()


def use_fast_products(module: nn.Module, dtype: torch.dtype) -> None:
    """Make a frozen module's linear layers multiply in `dtype`. Everything between them becomes fp32."""
    for name in [name for name, _ in module.named_children()]:
        child = module.get_submodule(name)
        if isinstance(child, nn.Linear):
            setattr(module, name, _FrozenLinear(child, dtype))
        else:
            use_fast_products(child, dtype)
    module._apply(lambda tensor: tensor.float() if tensor.is_floating_point() else tensor, recurse=False)
