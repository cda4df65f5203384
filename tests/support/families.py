"""The settings and random tensors of a tiny model, for each kind of memory that models have.

Each function gives the shapes of its layers' tensors, in numpy's order.
"""

import numpy as np

WIDTH = 32
WINDOW = 96
_SQUARE = (WIDTH, WIDTH)
_ATTENTION = dict.fromkeys(("attn_q", "attn_k", "attn_v", "attn_output"), _SQUARE)
_FEED_FORWARD = dict.fromkeys(("ffn_gate", "ffn_up", "ffn_down"), _SQUARE)
_STATE, _HEADS, _KERNEL = 16, 2, 4
_MIXED = WIDTH + 2 * _STATE
_MAMBA = {
    "attn_norm": (WIDTH,),
    "ssm_in": (WIDTH + _MIXED + _HEADS, WIDTH),
    "ssm_conv1d": (_MIXED, _KERNEL),
    "ssm_conv1d.bias": (_MIXED,),
    "ssm_dt.bias": (_HEADS,),
    "ssm_a": (_HEADS, 1),
    "ssm_d": (_HEADS, 1),
    "ssm_norm": (1, WIDTH),
    "ssm_out": _SQUARE,
}


def _norms(*names):
    return {f"{name}_norm": (WIDTH,) for name in names}


def _add_recurrence(writer):
    writer.add_ssm_conv_kernel(_KERNEL)
    writer.add_ssm_inner_size(WIDTH)
    writer.add_ssm_state_size(_STATE)
    writer.add_ssm_time_step_rank(_HEADS)
    writer.add_ssm_group_count(1)


def llama(writer):
    writer.add_feed_forward_length(WIDTH)
    return [_norms("attn", "ffn") | _ATTENTION | _FEED_FORWARD] * 2


def gemma3(writer):
    writer.add_feed_forward_length(WIDTH)
    writer.add_sliding_window(WINDOW)
    writer.add_sliding_window_pattern(2)
    norms = _norms("attn", "attn_q", "attn_k", "post_attention", "ffn", "post_ffw")
    return [norms | _ATTENTION | _FEED_FORWARD] * 2


def qwen35(writer):
    writer.add_feed_forward_length(WIDTH)
    writer.add_rope_dimension_sections([6, 5, 5, 0])
    writer.add_full_attention_interval(2)
    _add_recurrence(writer)
    either = _norms("attn", "post_attention") | _FEED_FORWARD
    delta_net = {
        "attn_qkv": (_MIXED, WIDTH),
        "attn_gate": _SQUARE,
        "ssm_conv1d": (_MIXED, _KERNEL),
        "ssm_dt.bias": (_HEADS,),
        "ssm_a": (_HEADS,),
        "ssm_alpha": (_HEADS, WIDTH),
        "ssm_beta": (_HEADS, WIDTH),
        "ssm_norm": (_STATE,),
        "ssm_out": _SQUARE,
    }
    gated = _ATTENTION | _norms("attn_q", "attn_k") | {"attn_q": (2 * WIDTH, WIDTH)}
    return [either | delta_net, either | gated]


def nemotron_h(writer):
    writer.add_feed_forward_length([0, 0, WIDTH])
    writer.add_head_count_kv([0, 1, 0])
    writer.add_key_length(WIDTH)
    writer.add_value_length(WIDTH)
    writer.add_layer_norm_eps(1e-5)
    _add_recurrence(writer)
    norm = _norms("attn")
    return [_MAMBA, norm | _ATTENTION, norm | {"ffn_up": _SQUARE, "ffn_down": _SQUARE}]


def mamba2(writer):
    writer.add_feed_forward_length(0)
    _add_recurrence(writer)
    return [_MAMBA] * 2


FAMILIES = {family.__name__: family for family in (llama, gemma3, qwen35, nemotron_h, mamba2)}


def add_layers(writer, family, random):
    layers = FAMILIES[family](writer)
    writer.add_block_count(len(layers))
    for number, layer in enumerate(layers):
        for name, shape in layer.items():
            if name.endswith("_norm"):
                # Gemma scales its embeddings up, which would drown all that it attends to.
                values = np.full(shape, 8 if name.startswith("post_") else 1, "f4")
            elif name == "ssm_a":
                # The state must fade slowly, or losing it would change nothing.
                values = np.full(shape, -0.01, "f4")
            else:
                values = random.standard_normal(shape, "f4") / 4
            is_whole = name in ("ssm_a", "ssm_d") or name.endswith(".bias")
            writer.add_tensor(f"blk.{number}.{name}{'' if is_whole else '.weight'}", values)
