"""A real GGUF whose weights are set by hand, for real servers to run in no time.

Each token depends only on the one before. Once it thinks, it never stops by itself. Otherwise it
writes one cited sentence. Any other text costs it a token for each byte.
"""

from itertools import pairwise

import gguf
import numpy as np
from gguf.vocab import bytes_to_unicode

THOUGHT = ("Hmm…", " Well…")
"""Two tokens, since Ollama ends a reply that repeats one."""
ANSWER = ("The harbour at Port Alder ", "is 14 metres deep.", " [S1]")
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}"
    "{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n<think>"
    "{% if enable_thinking is defined and not enable_thinking %}</think>{% endif %}{% endif %}"
)
OLLAMA_TEMPLATE = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n"
    "{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n<think>{{ if and .IsThinkSet (not .Think) }}</think>{{ end }}"
)
_END = "<|im_end|>"
_CHAINS = (("<think>", *THOUGHT, THOUGHT[0]), ("</think>", *ANSWER, _END))
_WIDTH = 32


def write_endless_thinker(path, context=32768):
    kinds = dict.fromkeys([*bytes_to_unicode().values(), "th"], gguf.TokenType.NORMAL)
    kinds |= {token: gguf.TokenType.USER_DEFINED for chain in _CHAINS for token in chain}
    kinds |= dict.fromkeys((_END, "<|im_start|>"), gguf.TokenType.CONTROL)
    tokens = list(kinds)
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_merges(["t h"])
    writer.add_token_list(tokens)
    writer.add_token_types(list(kinds.values()))
    writer.add_bos_token_id(tokens.index("<|im_start|>"))
    writer.add_eos_token_id(tokens.index(_END))
    writer.add_chat_template(TEMPLATE)
    writer.add_context_length(context)
    writer.add_embedding_length(_WIDTH)
    writer.add_feed_forward_length(_WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    # Each token of a chain has a direction that picks its successor. All others share the first.
    embedding, output = np.zeros((2, len(tokens), _WIDTH), "f4")
    embedding[:, 0], output[tokens.index(ANSWER[0]), 0] = 1, 10
    steps = (pair for chain in _CHAINS for pair in pairwise(chain))
    for direction, (token, successor) in enumerate(steps, 1):
        embedding[tokens.index(token)] = np.eye(_WIDTH)[direction]
        output[tokens.index(successor), direction] = 10
    writer.add_tensor("token_embd.weight", embedding)
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(_WIDTH, "f4"))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros((_WIDTH, _WIDTH), "f4"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
