"""Sapling on experimental chains, beside the contact head of ESM-2 650M."""

import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoTokenizer, EsmForMaskedLM

import foldlens
from benchmarks.timing import DEVICE, header, row
from foldlens.models.products import use_fast_products
from foldlens.models.sapling.training.scores import score_chains
from foldlens.proteins.chain_table import Chain, read_chains
from foldlens.proteins.geometry import beta_carbons, contact_precision

PEER = "facebook/esm2_t33_650M_UR50D"
LENGTHS = [(1, 300), (50, 300), (1, 49), (50, 99), (100, 199), (200, 300), (301, 400), (401, 512)]


@torch.no_grad()
def peer_precisions(chains: list[Chain]) -> dict[str, float]:
    tokenizer = AutoTokenizer.from_pretrained(PEER)
    peer = EsmForMaskedLM.from_pretrained(PEER, attn_implementation="eager").requires_grad_(False).to(DEVICE)
    use_fast_products(peer.esm.encoder, torch.float32)
    precisions = {}
    for chain in chains:
        tokens = tokenizer(chain.sequence, return_tensors="pt").to(DEVICE)
        contacts = peer.predict_contacts(tokens.input_ids, tokens.attention_mask)[0].cpu().numpy()
        precisions[chain.id] = contact_precision(contacts, beta_carbons(chain.backbone, chain.sequence))
    return precisions


if __name__ == "__main__":
    chains = {chain.id: chain for chain in read_chains(Path(sys.argv[1]))}
    scores = list(score_chains(foldlens.load_model("sapling"), list(chains.values())))
    peer = peer_precisions([chains[score.id] for score in scores if score.length <= 300])
    header("residues", "chains", "precision at L", "ESM-2 650M's", "ratio", "TM-score", "Cα lDDT", "confidence", "r")
    for shortest, longest in LENGTHS:
        if group := [score for score in scores if shortest <= score.length <= longest]:
            precision, tm, lddt, confidence = np.array([score[2:] for score in group]).T
            theirs = np.mean([peer[score.id] for score in group]) if longest <= 300 else None
            row(
                f"{shortest} to {longest}",
                len(group),
                f"{precision.mean():.3f}",
                *([f"{theirs:.3f}", f"{precision.mean() / theirs:.2f}x"] if theirs else ["", ""]),
                *(f"{values.mean():.3f}" for values in (tm, lddt)),
                f"{confidence.mean():.1f}",
                f"{np.corrcoef(confidence, lddt)[0, 1]:.2f}",
            )
