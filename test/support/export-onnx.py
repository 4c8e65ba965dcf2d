"""Exports the classifiers that the service tests use, for machines that cannot fetch their ONNX builds.

usage: python export-onnx.py FOLDER    (needs torch, transformers<5, onnx and onnxruntime)
Then run the tests with BANISTER_TEST_MODELS=FOLDER.
"""

import sys
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoModelForTokenClassification, AutoTokenizer

MODELS = {
    "cross-encoder/nli-deberta-v3-xsmall": AutoModelForSequenceClassification,
    "unitary/toxic-bert": AutoModelForSequenceClassification,
    "dslim/bert-base-NER": AutoModelForTokenClassification,
}


def export(name: str, head: type, folder: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = head.from_pretrained(name, attn_implementation="eager").eval()
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)

    sample = tokenizer(["a b c", "d e f g h"], ["c d", "e"], padding=True, return_tensors="pt")
    inputs = ["input_ids", "attention_mask"] + (["token_type_ids"] if model.config.model_type == "bert" else [])
    axes = {0: "batch", 1: "tokens"}
    logits = axes if head is AutoModelForTokenClassification else {0: "batch"}
    full = folder / "onnx/model.onnx"
    torch.onnx.export(
        model,
        tuple(sample[key] for key in inputs),
        str(full),
        input_names=inputs,
        output_names=["logits"],
        dynamic_axes={**dict.fromkeys(inputs, axes), "logits": logits},
        opset_version=17,
        dynamo=False,
    )
    quantize_dynamic(full, folder / "onnx/model_quantized.onnx", weight_type=QuantType.QInt8, per_channel=True)
    full.unlink()


for model_name, model_head in MODELS.items():
    export(model_name, model_head, Path(sys.argv[1]) / model_name.split("/")[1])
