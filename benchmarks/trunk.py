"""One block at ESMFold's widths, on random weights, beside `transformers`' block."""

import copy
from functools import partial

import torch
from transformers.models.esm.configuration_esm import TrunkConfig
from transformers.models.esm.modeling_esmfold import EsmFoldTriangularSelfAttentionBlock

from benchmarks.timing import AUTO, DEVICE, best_seconds, describe_machine, header, peak_rate, row
from foldlens.models.block import Block, Widths
from foldlens.models.block_layout import block_from_checkpoint
from tests.samples import randomise, relative_error

WIDTHS = Widths(single=1024, pair=128, single_head=32, pair_head=32)
CHUNKS = (None, 1, 4, 16, 64)


def their_block() -> torch.nn.Module:
    return randomise(EsmFoldTriangularSelfAttentionBlock(TrunkConfig())).to(DEVICE)


def our_block(theirs: torch.nn.Module, dtype: torch.dtype) -> Block:
    return block_from_checkpoint(copy.deepcopy(theirs.state_dict()), WIDTHS).set_product_dtype(dtype)


def states(length: int) -> tuple[torch.Tensor, torch.Tensor]:
    single = torch.randn(1, length, WIDTHS.single, device=DEVICE)
    pair = torch.randn(1, length, length, WIDTHS.pair, device=DEVICE)
    return single, pair


@torch.no_grad()
def compare(theirs: torch.nn.Module, length: int) -> None:
    single, pair = states(length)
    mask = torch.ones(1, length, device=DEVICE)  # Its trunk always passes one.
    fp32_block = our_block(theirs, torch.float32)
    auto_block = our_block(theirs, AUTO)
    contenders = {chunk: partial(theirs, single, pair, mask, chunk) for chunk in CHUNKS}
    contenders["autocast"] = torch.autocast(DEVICE.type, torch.bfloat16)(contenders[None])
    contenders["exact"] = partial(fp32_block, single, pair.clone())
    contenders["auto"] = partial(auto_block, single, pair.clone())

    times = best_seconds(contenders, 2 if length > 256 and DEVICE.type == "cpu" else 3 * 256 // min(length, 256))
    chunk = min(CHUNKS, key=times.get)
    expected = fp32_block(single, pair.clone())[1]
    floor = {dtype: WIDTHS.flops(length) / peak_rate(dtype) for dtype in (torch.float32, AUTO)}
    row(
        length,
        f"{times[chunk]:.3f} ({chunk})",
        *(f"{times[name]:.3f}" for name in (None, "autocast", "exact", "auto")),
        f"{times[chunk] / times['exact']:.2f}x",
        f"{times[None] / times['auto']:.2f}x ({times['autocast'] / times['auto']:.2f}x)",
        f"{times['exact'] / floor[torch.float32]:.2f}x, {times['auto'] / floor[AUTO]:.2f}x",
        f"{relative_error(auto_block(single, pair.clone())[1], expected):.1e}",
    )


if __name__ == "__main__":
    describe_machine()
    header(
        *("residues", "theirs, best chunk (s)", "theirs, default", "theirs, autocast", "ours, fp32", "ours, auto"),
        *("fp32 against best", "auto against default (autocast)", "over the floor: fp32, auto", "auto's error"),
    )
    block = their_block()
    for residues in (64, 128, 256, 512):
        compare(block, residues)
