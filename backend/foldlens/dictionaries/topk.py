"""The k largest of each row, without sorting the row."""

from jaxtyping import Float, Int
from torch import Tensor

_GROUP = 8


def top_k(scores: Float[Tensor, "rows features"], k: int) -> tuple[Float[Tensor, "rows k"], Int[Tensor, "rows k"]]:
    """Values and indices, in no order.

    The k best entries lie in the k groups with the best maxima. Maxima are cheap and selection is dear, so find those
    groups, by this same method, and select within them alone.
    """
    rows, features = scores.shape
    if not scores.is_cpu or features % _GROUP or features < 2 * _GROUP * k:
        values, indices = scores.topk(k, sorted=False)
        return values, indices
    stride = features // _GROUP
    grouped = scores.view(rows, _GROUP, stride)  # A group's members lie a stride apart, so its maximum vectorises.
    groups = top_k(grouped.amax(1), k)[1]
    values, places = grouped.gather(2, groups[:, None].expand(rows, _GROUP, k)).flatten(1).topk(k, sorted=False)
    return values, groups.gather(1, places % k).add_(places // k, alpha=stride)
