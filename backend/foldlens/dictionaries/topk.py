"""The k largest positive entries of each row, without sorting the row.

The k best entries lie in the k groups with the best maxima. Maxima are cheap and selection is slow, so find those
groups, by this same method, and select within them alone. Positive floats sort as their bits do, so all of it is done
on integers, for which a CPU has wider instructions.
"""

import torch
from jaxtyping import Float, Int
from torch import Tensor

_GROUP = 8
_INTEGER_OF_SIZE = {2: torch.int16, 4: torch.int32}


def _select(bits: Tensor, indices: Tensor, k: int, key_type: torch.dtype) -> Tensor:
    """The k largest keys, each a score's bits above its index. NumPy's selection is vectorised; torch's is not."""
    keys = indices.add(bits.to(key_type), alpha=1 << 4 * key_type.itemsize)
    keys.numpy().partition(-k)
    return keys[:, -k:]


def _best_keys(bits: Tensor, k: int, key_type: torch.dtype) -> Tensor:
    rows, features = bits.shape
    if features % _GROUP or features < 2 * _GROUP * k:
        return _select(bits, torch.arange(features, dtype=key_type), k, key_type)
    stride = features // _GROUP
    grouped = bits.view(rows, _GROUP, stride)  # A group's members lie a stride apart, so its maximum vectorises.
    groups = _best_keys(grouped.amax(1), k, key_type)[:, None] & _index_mask(key_type)
    members = groups + torch.arange(0, features, stride, dtype=key_type)[:, None]
    return _select(grouped.gather(2, groups.long().expand(rows, _GROUP, k)).flatten(1), members.flatten(1), k, key_type)


def _index_mask(key_type: torch.dtype) -> int:
    """The lower half of a key, which holds the index."""
    return (1 << 4 * key_type.itemsize) - 1


def top_k(scores: Float[Tensor, "rows features"], k: int) -> tuple[Float[Tensor, "rows k"], Int[Tensor, "rows k"]]:
    """`scores.relu().topk(k)`, in no order."""
    if not scores.is_cpu:
        values, indices = scores.topk(k, sorted=False)
        return values.relu_(), indices
    key_type = torch.int32 if scores.itemsize == 2 and scores.shape[1] <= 1 << 16 else torch.int64
    indices = (_best_keys(scores.view(_INTEGER_OF_SIZE[scores.itemsize]), k, key_type) & _index_mask(key_type)).long()
    return scores.gather(1, indices).relu_(), indices
