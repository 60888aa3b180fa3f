"""`fair-esm`'s own ESM-2, on the weights of a `transformers` checkpoint."""

import esm
from transformers import EsmForMaskedLM

_RENAMED = {
    "esm.embeddings.word_embeddings": "embed_tokens",
    "esm.encoder.layer.": "layers.",
    "esm.encoder.": "",
    "attention.self.query": "self_attn.q_proj",
    "attention.self.key": "self_attn.k_proj",
    "attention.self.value": "self_attn.v_proj",
    "attention.output.dense": "self_attn.out_proj",
    "attention.LayerNorm": "self_attn_layer_norm",
    "intermediate.dense": "fc1",
    "output.dense": "fc2",
    "LayerNorm": "final_layer_norm",
    "lm_head.decoder": "lm_head",
}


def fair_esm(source):
    loaded = EsmForMaskedLM.from_pretrained(source)
    config = loaded.config
    weights = {}
    for name, tensor in loaded.state_dict().items():
        for theirs, ours in _RENAMED.items():
            name = name.replace(theirs, ours)
        weights[name] = tensor
    model = esm.ESM2(config.num_hidden_layers, config.hidden_size, config.num_attention_heads)
    missing = model.load_state_dict(weights, strict=False).missing_keys
    assert all("rot_emb" in name or "contact_head" in name for name in missing), missing
    return model.eval().requires_grad_(False)
