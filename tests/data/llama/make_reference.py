"""Makes three tiny Llamas with random weights, and records the logits that transformers gives for them.

src/provider/local/llama/tests.rs holds the built-in model to these logits. To make them anew:

    pip install torch==2.13.0 transformers==5.17.0
    python tests/data/llama/make_reference.py

The files here were made with those versions, on Python 3.12 and a CPU.
"""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from transformers import LlamaConfig, LlamaForCausalLM

PROMPT = [3, 14, 1, 5, 9, 2, 6, 5, 3, 15, 8, 0]
# It parts from PROMPT after five tokens, as a repair parts from the attempt before.
BRANCH = [*PROMPT[:5], 7, 11, 4, 13]

COMMON = {
    "model_type": "llama",
    "vocab_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 6,
    "num_key_value_heads": 2,
    "max_position_embeddings": 128,
    # Large enough that leaving it out would show.
    "rms_norm_eps": 0.01,
}

# No width is a multiple of 32, so nothing is quantised. A head is not hidden_size / heads wide.
UNQUANTISED = {**COMMON, "hidden_size": 18, "intermediate_size": 20, "head_dim": 10}

MODELS = {
    # The rope settings as transformers 5 writes them.
    "plain": {
        **UNQUANTISED,
        "tie_word_embeddings": False,
        "rope_parameters": {"rope_type": "default", "rope_theta": 100.0},
    },
    # As transformers 4 writes them. The wavelengths are 6, 16, 40, 100 and 250 positions, so the
    # scaling keeps one, blends one and stretches three.
    "llama3": {
        **UNQUANTISED,
        "tie_word_embeddings": True,
        "rope_theta": 100.0,
        "rope_scaling": {
            "rope_type": "llama3",
            "factor": 8.0,
            "low_freq_factor": 1.0,
            "high_freq_factor": 4.0,
            "original_max_position_embeddings": 32,
        },
    },
    # Every matrix fits Q8_0's blocks. The head size and the rope settings are left to their defaults.
    "q8_0": {
        **COMMON,
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_attention_heads": 4,
        "tie_word_embeddings": True,
    },
}


def randomise(model: LlamaForCausalLM) -> None:
    """Sets weights under which every step moves the logits, and which bfloat16 holds exactly.

    transformers starts with weights so small that attention is nearly uniform, which would hide a wrong rotation.
    """
    generator = torch.Generator().manual_seed(0)
    for weight in model.parameters():
        noise = torch.randn(weight.shape, generator=generator)
        is_norm = weight.dim() == 1
        values = 1 + noise / 4 if is_norm else noise / weight.shape[1] ** 0.5
        weight.copy_(values.bfloat16())


def record(model: LlamaForCausalLM, tokens: list[int]) -> dict[str, Any]:
    rows = model(torch.tensor([tokens]), use_cache=False).logits[0].tolist()
    return {"tokens": tokens, "logits": [[round(logit, 7) for logit in row] for row in rows]}


def make(folder: Path, config: dict[str, Any]) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config, indent=2) + "\n")

    model = LlamaForCausalLM(LlamaConfig.from_pretrained(folder, attn_implementation="eager")).eval()
    randomise(model)
    # A tied head is not among the named parameters, just as it is not in a published model's file.
    weights = {name: weight.bfloat16() for name, weight in model.named_parameters()}
    save_file(weights, folder / "model.safetensors")

    logits = {"prompt": record(model, PROMPT), "branch": record(model, BRANCH)}
    (folder / "logits.json").write_text(json.dumps(logits) + "\n")


def main() -> None:
    torch.set_grad_enabled(False)
    for name, config in MODELS.items():
        make(Path(__file__).parent / name, config)


if __name__ == "__main__":
    main()
