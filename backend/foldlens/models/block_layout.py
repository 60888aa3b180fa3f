"""Where each parameter of our block lies in ESMFold's checkpoint."""

from collections.abc import Mapping

import torch
from torch import Tensor

from foldlens.models.block import Block, Widths

# Our layer, and the checkpoint's layers that are stacked to make it.
LAYERS: dict[str, tuple[str, ...]] = {
    "pair_norm": ("pair_to_sequence.layernorm",),
    "single_attention.pair_bias": ("pair_to_sequence.linear",),
    "single_attention.norm": ("layernorm_1",),
    "single_attention.qkv": ("seq_attention.proj",),
    "single_attention.gate": ("seq_attention.g_proj",),
    "single_attention.out": ("seq_attention.o_proj",),
    "outer.norm": ("sequence_to_pair.layernorm",),
    "outer.ends": ("sequence_to_pair.proj",),
    "outer.out": ("sequence_to_pair.o_proj",),
}
for _ours, _theirs in (("single_mlp", "mlp_seq"), ("pair_mlp", "mlp_pair")):
    LAYERS |= {f"{_ours}.{name}": (f"{_theirs}.mlp.{at}",) for name, at in (("norm", 0), ("up", 1), ("out", 3))}
for _ours, _theirs in (("outgoing", "tri_mul_out"), ("incoming", "tri_mul_in")):
    LAYERS |= {
        f"{_ours}.norm": (f"{_theirs}.layer_norm_in",),
        f"{_ours}.sides": (f"{_theirs}.linear_a_p", f"{_theirs}.linear_b_p"),
        f"{_ours}.side_gates": (f"{_theirs}.linear_a_g", f"{_theirs}.linear_b_g"),
        f"{_ours}.out_norm": (f"{_theirs}.layer_norm_out",),
        f"{_ours}.gate": (f"{_theirs}.linear_g",),
        f"{_ours}.out": (f"{_theirs}.linear_z",),
    }
for _ours, _theirs in (("row_attention", "tri_att_start"), ("column_attention", "tri_att_end")):
    LAYERS |= {
        f"{_ours}.norm": (f"{_theirs}.layer_norm",),
        f"{_ours}.pair_bias": (f"{_theirs}.linear",),
        f"{_ours}.qkv": tuple(f"{_theirs}.mha.linear_{part}" for part in "qkv"),
        f"{_ours}.gate": (f"{_theirs}.mha.linear_g",),
        f"{_ours}.out": (f"{_theirs}.mha.linear_o",),
    }


def block_from_checkpoint(tensors: Mapping[str, Tensor], widths: Widths) -> Block:
    """A frozen block from the state dict of one of `transformers`' blocks. Layers that are not merged are shared."""
    with torch.device("meta"):
        block = Block(widths)
    state = {}
    for name in block.state_dict():
        layer, _, kind = name.rpartition(".")
        parts = [tensors[f"{source}.{kind}"] for source in LAYERS[layer]]
        state[name] = parts[0] if len(parts) == 1 else torch.cat(parts)

    # The checkpoint interleaves the single track's query, key and value head by head.
    by_head = state["single_attention.qkv.weight"].unflatten(0, (-1, 3, widths.single_head))
    state["single_attention.qkv.weight"] = by_head.transpose(0, 1).flatten(0, 2)

    block.load_state_dict(state, assign=True)
    return block.eval().requires_grad_(False)
