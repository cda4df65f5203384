"""Tiny encoders with random weights: each computes on ONNX Runtime what it does on torch."""

import json
import os
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

from moot.errors import MootError
from moot.models.bert.heads import BertClassifier, BertEmbedder
from moot.models.bert.network import batches
from moot.models.encoders import OnDemand, load_classifier, load_embedder
from moot.models.torch_encoders import TorchClassifier, TorchEmbedder
from tests.support.hub import Hub

pytestmark = pytest.mark.slow

WORDS = [f"w{number}" for number in range(40)]
TEXTS = [" ".join((WORDS * 3)[length % 7 :][:length]) for length in (5, 100, 1, 0, 23, 17)]
PAIRS = list(zip(TEXTS, TEXTS[1:] + TEXTS[:1], strict=True))
DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": ["p2c", "c2p"],
    "position_buckets": 16,
    "pooler_hidden_size": 32,
}


def write_encoder(folder, family, dtype="float32", pooling=None, **changes):
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = {word: place for place, word in enumerate(["<s>", "<pad>", "</s>", "<unk>", *WORDS])}
    tokenizer = Tokenizer(models.WordLevel(words, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 0))
    inputs = ["input_ids", "attention_mask"] + ["token_type_ids"] * (family in ("bert", "electra"))
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", model_max_length=60, model_input_names=inputs
    ).save_pretrained(folder)
    shape = {"hidden_size": 32, "intermediate_size": 48, "num_attention_heads": 4}
    config = transformers.AutoConfig.for_model(
        family,
        **shape | changes,
        num_hidden_layers=2,
        vocab_size=len(words),
        max_position_embeddings=64,
        pad_token_id=1,
        id2label=dict(enumerate(["entailment", "neutral", "contradiction"])),
    )
    torch.manual_seed(0)
    kind = transformers.AutoModel if pooling else transformers.AutoModelForSequenceClassification
    model = kind.from_config(config)
    for name, weights in model.named_parameters():
        weights.data.normal_(1 if name.endswith("Norm.weight") else 0, 0.3)
    model.to(getattr(torch, dtype)).save_pretrained(folder)
    if pooling:
        modules = [
            {"name": str(n), "path": path, "type": f"sentence_transformers.models.{module}"}
            for n, (path, module) in enumerate([("", "Transformer"), ("1_Pooling", "Pooling")])
        ]
        (folder / "modules.json").write_text(json.dumps(modules))
        (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 50}')
        (folder / "1_Pooling").mkdir()
        modes = {"pooling_mode_mean_tokens": False, f"pooling_mode_{pooling}": True}
        settings = {"word_embedding_dimension": 32, **modes}
        (folder / "1_Pooling/config.json").write_text(json.dumps(settings))
    return str(folder)


@pytest.mark.parametrize(
    ("family", "dtype", "changes"),
    [
        ("bert", "float32", {}),
        ("electra", "float32", {"embedding_size": 16}),
        ("xlm-roberta", "bfloat16", {}),
        ("roberta", "float32", {"type_vocab_size": 1}),
        ("deberta-v2", "float16", DEBERTA_V3),
    ],
)
@pytest.mark.parametrize("most_tokens", [None, 20])
def test_a_classifier_gives_the_same_logits(tmp_path, family, dtype, changes, most_tokens):
    name = write_encoder(tmp_path, family, dtype, **changes)
    ours, theirs = load_classifier(name, 1, most_tokens), TorchClassifier(name, 1, most_tokens)
    assert isinstance(ours, BertClassifier) and ours.labels == theirs.labels
    pairs = [pair for pair in PAIRS if pair[1]]
    assert np.ptp(theirs.logits(pairs), axis=0).max() > 0.05
    assert ours.logits(pairs) == pytest.approx(theirs.logits(pairs), abs=1e-4)
    assert ours.logits([]).shape == (0, 3)


@pytest.mark.parametrize(
    ("family", "pooling"), [("bert", "mean_tokens"), ("xlm-roberta", "cls_token")]
)
def test_an_embedder_gives_the_same_vectors(tmp_path, family, pooling):
    name = write_encoder(tmp_path, family, pooling=pooling)
    ours, theirs = load_embedder(name, 1), TorchEmbedder(name, 1)
    assert isinstance(ours, BertEmbedder)
    assert ours.of_passages(TEXTS) == pytest.approx(theirs.of_passages(TEXTS), abs=1e-5)
    assert ours.of_query(TEXTS[0]) == pytest.approx(theirs.of_query(TEXTS[0]), abs=1e-5)


@pytest.mark.parametrize(
    ("family", "changes"),
    [("bert", {"hidden_act": "relu"}), ("deberta-v2", {"pooler_hidden_size": 32}), ("mpnet", {})],
)
def test_any_other_classifier_runs_through_sentence_transformers(tmp_path, family, changes):
    model = load_classifier(write_encoder(tmp_path, family, **changes), 1)
    assert isinstance(model, TorchClassifier) and model.logits(PAIRS).shape == (len(PAIRS), 3)


def test_so_does_an_embedder_with_other_pooling_or_with_prompts(tmp_path):
    name = write_encoder(tmp_path / "max", "bert", pooling="max_tokens")
    assert isinstance(load_embedder(name, 1), TorchEmbedder)
    name = write_encoder(tmp_path / "prompted", "bert", pooling="mean_tokens")
    prompts = '{"prompts": {"query": "w1 w2 "}}'
    (tmp_path / "prompted/config_sentence_transformers.json").write_text(prompts)
    model = load_embedder(name, 1)
    assert model.of_query("w3") == pytest.approx(model.of_passages(["w1 w2 w3"])[0], abs=1e-5)


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_damaged_model_is_named_when_it_is_loaded(tmp_path, file):
    name = write_encoder(tmp_path, "bert")
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:-40])
    with pytest.raises(MootError, match=f"The model {name} could not be loaded"):
        load_classifier(name, 1)


def test_running_one_imports_no_torch_and_starts_no_telemetry(tmp_path):
    name = write_encoder(tmp_path / "model", "bert")
    code = (
        "import sys; from moot.models.encoders import load_classifier; "
        f"load_classifier({name!r}, 1).logits([('w1', 'w2')]); "
        "sys.exit('torch' in sys.modules)"
    )
    (owner := tmp_path / "owner").mkdir()
    environment = os.environ | {"HOME": str(owner), "XDG_CACHE_HOME": str(owner)}
    environment.pop("ORT_DISABLE_TELEMETRY", None)
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    # ONNX Runtime's telemetry begins by writing an id for the machine there.
    assert {path.name for path in owner.iterdir()} <= {"moot"}


def test_batches_hold_texts_of_like_length_and_each_text_once():
    assert list(batches([20, 500, 30, 490, 200, 25])) == [[1], [3], [4], [2, 5, 0]]


def test_a_model_is_loaded_once_for_all_who_hold_it_and_freed_after_the_last(tmp_path):
    name = write_encoder(tmp_path, "bert", pooling="mean_tokens")
    first, second = (OnDemand(name, lambda name: load_embedder(name, 1), print) for _ in range(2))
    assert first.get() is second.get()
    model = weakref.ref(first.get())
    first.forget()
    assert model() is not None
    second.forget()
    assert model() is None


def test_a_download_that_was_cut_short_in_the_hubs_cache_is_made_again(tmp_path):
    folder, cache = Path(write_encoder(tmp_path / "model", "bert")), tmp_path / "hub"
    load = "from moot.models.encoders import load_classifier as load; load('a/b', 1)"
    with Hub() as hub:
        hub.repositories["a/b"] = {f.name: f.read_bytes() for f in folder.iterdir() if f.is_file()}
        environment = hub.environment() | {"HF_HUB_CACHE": str(cache)}
        subprocess.run([sys.executable, "-c", load], env=environment, check=True)
        hub.downloads.clear()
        for name in ("model.safetensors", "tokenizer.json"):
            (file,) = cache.glob(f"*/snapshots/*/{name}")
            os.truncate(file, file.stat().st_size // 2)

        subprocess.run([sys.executable, "-c", load], env=environment, check=True)

    assert hub.downloads == ["tokenizer.json", "model.safetensors"]
