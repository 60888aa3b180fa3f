"""Sequences and models that several tests share."""

from pathlib import Path

import pytest
import torch
from transformers import EsmConfig, EsmForProteinFolding
from transformers.models.esm.configuration_esm import get_default_vocab_list

from foldlens.models import esmfold_check

SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data is not beside the checkout")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_cuda)]

UBIQUITIN = esmfold_check.UBIQUITIN
PEPTIDES = {
    "P01542": ("Crambin", "TTCCPSIVARSNFNVCRLPGTPEAICATYTGCIIIPGATCPGDYAN"),
    "P00974": ("Pancreatic trypsin inhibitor", "RPDFCLEPPYTGPCKARIIRYFYNAKAGLCQTFVYGGCRAKRNNFKSAEDCMRTCGGA"),
    "P06654": ("Protein G domain B1", "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE"),
    "P02640": ("Villin headpiece", "LSDEDFKAVFGMTRSAFANLPLWKQQNLKKEKGLF"),
    "P01501": ("Melittin", "GIGAVLKVLTTGLPALISWIKRKRQQ"),
    "P01275": ("Glucagon", "HSQGTFTSDYSKYLDSRRAQDFVQWLMNT"),
}


def flat_file(entries=PEPTIDES):
    """The entries in UniProt's flat text."""
    return "".join(
        f"ID   {accession}_TEST             Reviewed;         {len(sequence)} AA.\n"
        f"AC   {accession};\nDE   RecName: Full={name};\nOS   Homo sapiens (Human).\n"
        f"SQ   SEQUENCE   {len(sequence)} AA;  1000 MW;  0000000000000000 CRC64;\n"
        f"     {' '.join(sequence[at : at + 10] for at in range(0, len(sequence), 10))}\n//\n"
        for accession, (name, sequence) in entries.items()
    )


def relative_error(found, expected):
    return float((found.cpu() - expected.cpu()).norm() / expected.norm())


def randomise(module, seed=0):
    """Every parameter, biases and norm gains too: a freshly built block is almost the identity."""
    generator = torch.Generator().manual_seed(seed)
    for name, parameter in module.named_parameters():
        noise = torch.randn(parameter.shape, generator=generator)
        if parameter.ndim > 1:
            parameter.data = noise * 0.7 / parameter.shape[-1] ** 0.5
        else:
            parameter.data = 0.3 * noise + name.endswith("weight")
    return module.eval().requires_grad_(False)


def small_esmfold_config():
    """ESMFold's settings at small sizes. The class's own defaults differ from the checkpoint's."""
    structure = {
        "sequence_dim": 24,
        "pairwise_dim": 12,
        "ipa_dim": 8,
        "resnet_dim": 16,
        "num_heads_ipa": 2,
        "num_blocks": 2,
    }
    trunk = {
        "num_blocks": 6,
        "sequence_state_dim": 48,
        "sequence_head_width": 16,
        "pairwise_state_dim": 16,
        "pairwise_head_width": 8,
        "chunk_size": None,
        "structure_module": structure,
    }
    return EsmConfig(
        vocab_size=33,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=64,
        mask_token_id=32,
        pad_token_id=1,
        layer_norm_eps=1e-5,
        token_dropout=True,
        emb_layer_norm_before=False,
        position_embedding_type="rotary",
        is_folding_model=True,
        vocab_list=list(get_default_vocab_list()),
        esmfold_config={"fp16_esm": False, "lddt_head_hid_dim": 16, "trunk": trunk},
    )


def random_esmfold(config=None):
    return randomise(EsmForProteinFolding(config or small_esmfold_config()))
