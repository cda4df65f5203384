import json

import numpy as np
import pytest

from moot.errors import MootError
from moot.models.files.convert import convert
from tests.support.models import CHATML

pytestmark = pytest.mark.slow

REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = "The harbour's 14.5 m deep (since 1987):\n\n  Größe, 日本語 😀\tdef f(x):  return x**2\n"
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 10000.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


@pytest.fixture(scope="module")
def transformers():
    import torch
    import transformers

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with torch.no_grad():
        yield transformers
    torch.set_num_threads(threads)


@pytest.fixture
def tokenizer(transformers):
    import tokenizers

    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator([TEXT] * 2, 320, show_progress=False, special_tokens=["<|end|>"])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(tokenizer.to_str()),
        eos_token="<|end|>",
        chat_template=CHATML,
    )


@pytest.fixture
def checkpoint(transformers, tokenizer, tmp_path):
    """A random Llama with grouped queries, Llama 3's position scaling and untied embeddings."""
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer) + 3,
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=32,
        max_position_embeddings=512,
        initializer_range=0.2,
        rope_parameters=LLAMA3_ROPE,
        tie_word_embeddings=False,
    )
    return save_random(transformers.LlamaForCausalLM, config, tokenizer, tmp_path / "checkpoint")


def save_random(architecture, config, tokenizer, folder):
    import torch

    torch.manual_seed(0)
    model = architecture(config).eval()
    model.save_pretrained(folder, max_shard_size="200KB")
    tokenizer.save_pretrained(folder)
    return folder, tokenizer, model


def both_logits(context, tokenizer, model, text):
    tokens = context.vocabulary.template_tokens(text)
    encoded = tokenizer(text, add_special_tokens=False, return_tensors="pt").input_ids
    assert tokens == encoded[0].tolist()
    context.read(tokens, lambda: None)
    return context.logits(), model(encoded).logits[0, -1].numpy()


def test_a_converted_llama_3_computes_what_transformers_does(checkpoint, tmp_path, open_slot):
    folder, tokenizer, model = checkpoint
    convert(folder, tmp_path / "model.gguf", "F32")
    context = open_slot(tmp_path / "model.gguf")
    ours, theirs = both_logits(context, tokenizer, model, TEXT * 5 + "<|end|>")
    assert theirs.std() > 1
    np.testing.assert_allclose(ours, theirs, atol=0.05)
    assert context._context.chat_template == CHATML
    assert context.vocabulary.eos == tokenizer.eos_token_id
    assert sorted(path.name for path in tmp_path.glob("model*")) == ["model.gguf"]


def test_a_converted_smollm3_computes_what_transformers_does(
    transformers, tokenizer, tmp_path, open_slot
):
    config = transformers.SmolLM3Config(
        vocab_size=len(tokenizer),
        hidden_size=128,
        intermediate_size=96,
        num_hidden_layers=5,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=512,
        initializer_range=0.1,
        pad_token_id=None,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    # The fourth layer has no positions, which is all that tells it from a Llama.
    assert config.no_rope_layers == [1, 1, 1, 0, 1]
    folder, _, model = save_random(
        transformers.SmolLM3ForCausalLM, config, tokenizer, tmp_path / "checkpoint"
    )
    convert(folder, tmp_path / "model.gguf", "F32")
    ours, theirs = both_logits(open_slot(tmp_path / "model.gguf"), tokenizer, model, TEXT * 5)
    assert theirs.std() > 1
    np.testing.assert_allclose(ours, theirs, atol=0.05)

    change_config(folder, model_type="llama")
    convert(folder, tmp_path / "llama.gguf", "F32")
    as_llama, _ = both_logits(open_slot(tmp_path / "llama.gguf"), tokenizer, model, TEXT * 5)
    assert abs(as_llama - theirs).max() > 0.2


def test_the_quantised_smollm2_stays_close_to_transformers(real, transformers, open_slot):
    def pretrained(kind, **options):
        try:
            return kind.from_pretrained(REAL, local_files_only=True, **options)
        except OSError:
            return kind.from_pretrained(REAL, **options)

    tokenizer = pretrained(transformers.AutoTokenizer)
    model = pretrained(transformers.AutoModelForCausalLM, dtype="float32")
    text = f"<|im_start|>user\n{TEXT}<|im_end|>\n<|im_start|>assistant\nThe capital of France is"
    ours, theirs = both_logits(open_slot(real), tokenizer, model, text)
    assert ours.argmax() == theirs.argmax()
    assert np.corrcoef(ours, theirs)[0, 1] > 0.99


def change_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))


def cut_weights(folder):
    file = min(folder.glob("*.safetensors"))
    file.write_bytes(file.read_bytes()[:-100])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: change_config(folder, model_type="qwen3"), "is a qwen3 model"),
        (
            lambda folder: change_config(folder, rope_parameters={"rope_type": "yarn"}),
            "yarn position scaling",
        ),
        (lambda folder: change_config(folder, num_hidden_layers=1), "cannot convert the tensor"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "damaged or incomplete"),
        (cut_weights, "damaged or incomplete"),
    ],
)
def test_what_cannot_be_converted_gives_one_message_and_leaves_no_file(
    checkpoint, tmp_path, spoil, message
):
    spoil(checkpoint[0])
    with pytest.raises(MootError, match=message):
        convert(checkpoint[0], tmp_path / "model.gguf", "Q8_0")
    assert list(tmp_path.glob("model*")) == []
