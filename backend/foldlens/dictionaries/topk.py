"""The k largest positive entries of each row, without sorting the row.

The k best entries lie in the k groups with the best maxima. Maxima are cheap and selection is dear, so find those
groups, by this same method, and select within them alone. Positive floats sort as their bits do, so all of it is done
on integers, for which a CPU has wider instructions.
"""

import torch
from jaxtyping import Float, Int
from torch import Tensor

_GROUP = 8
_BITS = {2: torch.int16, 4: torch.int32}


def _select(bits: Tensor, indices: Tensor, k: int, wide: torch.dtype) -> Tensor:
    """The k largest keys, each a score's bits above its index. NumPy's selection is vectorised; torch's is not."""
    keys = indices.add(bits.to(wide), alpha=1 << 4 * wide.itemsize)
    keys.numpy().partition(-k)
    return keys[:, -k:]


def _best_keys(bits: Tensor, k: int, wide: torch.dtype) -> Tensor:
    rows, features = bits.shape
    if features % _GROUP or features < 2 * _GROUP * k:
        return _select(bits, torch.arange(features, dtype=wide), k, wide)
    stride = features // _GROUP
    grouped = bits.view(rows, _GROUP, stride)  # A group's members lie a stride apart, so its maximum vectorises.
    groups = _best_keys(grouped.amax(1), k, wide)[:, None] & _index_mask(wide)
    members = groups + torch.arange(0, features, stride, dtype=wide)[:, None]
    return _select(grouped.gather(2, groups.long().expand(rows, _GROUP, k)).flatten(1), members.flatten(1), k, wide)


def _index_mask(wide: torch.dtype) -> int:
    return (1 << 4 * wide.itemsize) - 1


def top_k(scores: Float[Tensor, "rows features"], k: int) -> tuple[Float[Tensor, "rows k"], Int[Tensor, "rows k"]]:
    """`scores.relu().topk(k)`, in no order."""
    if not scores.is_cpu:
        values, indices = scores.topk(k, sorted=False)
        return values.relu_(), indices
    wide = torch.int32 if scores.itemsize == 2 and scores.shape[1] <= 1 << 16 else torch.int64
    indices = (_best_keys(scores.view(_BITS[scores.itemsize]), k, wide) & _index_mask(wide)).long()
    return scores.gather(1, indices).relu_(), indices
