"""From texts to the last layer's states, for BERT, ELECTRA, RoBERTa and DeBERTa-v3."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from moot.models.bert import graphs
from moot.models.bert.checkpoint import Checkpoint, Floats, require

Mask = NDArray[np.bool_]

_BATCH_TOKENS = 768
"""A CPU gains nothing from more, and a seat's model needs the memory."""
_MOST_PADDING = 32
"""More tokens of padding cost more than a batch of their own does."""

_ROBERTA = ("roberta", "xlm-roberta")
_USUAL = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
_DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
}
_TOKEN_TYPES = "embeddings.token_type_embeddings.weight"


class Network:
    def __init__(self, checkpoint: Checkpoint, threads: int, most_tokens: int | None) -> None:
        """Raises Unsupported for any other architecture. Longer texts are cut to `most_tokens`."""
        self._checkpoint, self._runtime = checkpoint, graphs.Runtime(threads)
        config = self._config = checkpoint.config
        self.family = _family(config)
        self._is_relative = self.family == "deberta-v2"
        self._first_position = config.get("pad_token_id", 1) + 1 if self.family in _ROBERTA else 0
        self._heads, self.width = config["num_attention_heads"], config["hidden_size"]
        self._epsilon = float(config.get("layer_norm_eps", 1e-7 if self._is_relative else 1e-12))
        self._layers = list(map(self._layer_weights, range(config["num_hidden_layers"])))
        self._distances = list(self._distance_tables()) if self._is_relative else []
        longest = config["max_position_embeddings"] - self._first_position
        declared = checkpoint.settings("tokenizer_config.json").get("model_max_length") or longest
        self._tokenizer = Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(int(min(longest, declared, most_tokens or longest)))

    def first_states(self, texts: Sequence[str | tuple[str, str]]) -> Floats:
        """Of each text's first token, which stands for the whole."""
        return self._pooled(texts, lambda states, _: states[:, 0], only_first=True)

    def mean_states(self, texts: Sequence[str]) -> Floats:
        def mean(states: Floats, mask: Mask) -> Floats:
            return np.asarray(states.mean(axis=1, where=mask[:, :, None]))

        return self._pooled(texts, mean, only_first=False)

    def project(self, name: str, rows: Floats, activation: str = "Identity") -> Floats:
        inputs = {"rows": rows, **self._dense("dense", name)}
        return self._runtime.run(graphs.projection(activation), inputs, 2)

    def _pooled(
        self,
        texts: Sequence[str | tuple[str, str]],
        pool: Callable[[Floats, Mask], Floats],
        only_first: bool,
    ) -> Floats:
        encoded = list(map(self._encoded, texts))
        pooled = np.empty((len(texts), self.width), np.float32)
        for batch in batches(list(map(len, encoded))):
            lengths = np.array([len(encoded[row]) for row in batch])
            mask = np.arange(lengths.max()) < lengths[:, None]
            ids, types = np.zeros((2, *mask.shape), np.int64)
            ids[mask] = np.concatenate([encoded[row].ids for row in batch])
            types[mask] = np.concatenate([encoded[row].type_ids for row in batch])
            pooled[batch] = pool(self._states(self._embedded(ids, types), mask, only_first), mask)
        return pooled

    def _encoded(self, text: str | tuple[str, str]) -> Encoding:
        parts = [text] if isinstance(text, str) else text
        # Its tokenizer.json makes a token of a final space, which the model never saw.
        return self._tokenizer.encode(
            *map(str.rstrip, parts) if self.family == "xlm-roberta" else parts
        )

    def _embedded(self, ids: NDArray[np.int64], types: NDArray[np.int64]) -> Floats:
        table = self._checkpoint.floats
        rows = table("embeddings.word_embeddings.weight", ids)
        if not self._is_relative:
            places = self._first_position + np.arange(ids.shape[1])
            rows += table("embeddings.position_embeddings.weight", places)
        if _TOKEN_TYPES in self._checkpoint:
            rows += table(_TOKEN_TYPES, 0 if self.family in _ROBERTA else types)
        flat = self._normalised("embeddings.LayerNorm", rows.reshape(ids.size, -1))
        if "embeddings_project.weight" in self._checkpoint:
            flat = self.project("embeddings_project", flat)
        return flat.reshape(*ids.shape, -1)

    def _states(self, hidden: Floats, mask: Mask, only_first: bool) -> Floats:
        graph = graphs.layer(self._heads, self.width, self._epsilon, self._is_relative)
        length = mask.shape[1]
        shared: dict[str, NDArray[Any]] = {
            "padding": np.where(mask, 0, -1e30).astype(np.float32)[:, None, None]
        }
        if self._is_relative:
            buckets = self._buckets(length)
            used = slice(buckets.min(), buckets.max() + 1)
            shared["distances"] = buckets - used.start
        for number, weights in enumerate(self._layers):
            is_last = number == len(self._layers) - 1
            wanted = np.array([1 if is_last and only_first else length], np.int64)
            inputs: dict[str, NDArray[Any]] = {
                "hidden": hidden,
                "wanted": wanted,
                **shared,
                **weights,
            }
            if self._is_relative:
                queries, keys = self._distances[number]
                inputs |= {"distance_queries": queries[:, used], "distance_keys": keys[:, :, used]}
            hidden = self._runtime.run(graph, inputs, 3)
        return hidden

    def _layer_weights(self, number: int) -> graphs.Inputs:
        layer, suffix = f"encoder.layer.{number}", "_proj" if self._is_relative else ""
        return {
            **self._dense("query", f"{layer}.attention.self.query{suffix}"),
            **self._dense("key", f"{layer}.attention.self.key{suffix}"),
            **self._dense("value", f"{layer}.attention.self.value{suffix}"),
            **self._dense("heard", f"{layer}.attention.output.dense"),
            **self._norm("attended", f"{layer}.attention.output.LayerNorm"),
            **self._dense("up", f"{layer}.intermediate.dense"),
            **self._dense("down", f"{layer}.output.dense"),
            **self._norm("fed", f"{layer}.output.LayerNorm"),
        }

    def _distance_tables(self) -> Iterator[tuple[Floats, Floats]]:
        """Each layer's queries and keys for the distances. They depend on no text."""
        stored = self._checkpoint.floats("encoder.rel_embeddings.weight")
        rows = self._normalised("encoder.LayerNorm", stored)
        for number in range(len(self._layers)):
            queries, keys = (
                self.project(f"encoder.layer.{number}.attention.self.{kind}_proj", rows)
                .reshape(len(rows), self._heads, -1)
                .swapaxes(0, 1)
                for kind in ("query", "key")
            )
            yield queries.copy(), keys.swapaxes(1, 2).copy()

    def _buckets(self, length: int) -> NDArray[np.int32]:
        """For each query and key, their distance's row. Far ones share rows, on a log scale."""
        count, farthest = self._config["position_buckets"], self._config["max_position_embeddings"]
        near = count // 2
        distance = np.arange(length)[:, None] - np.arange(length)
        share = np.log(np.maximum(abs(distance), near) / near) / np.log((farthest - 1) / near)
        far = np.sign(distance) * (np.ceil(share * (near - 1)) + near)
        bucket = np.where(abs(distance) <= near, distance, far)
        return np.asarray(np.clip(bucket + count, 0, 2 * count - 1), np.int32)

    def _normalised(self, name: str, rows: Floats) -> Floats:
        inputs = {"rows": rows, **self._norm("norm", name)}
        return self._runtime.run(graphs.normalisation(self._epsilon), inputs, 2)

    def _dense(self, role: str, name: str) -> graphs.Inputs:
        return {
            f"{role}_weight": self._checkpoint.matrix(f"{name}.weight"),
            f"{role}_bias": self._checkpoint.floats(f"{name}.bias"),
        }

    def _norm(self, role: str, name: str) -> graphs.Inputs:
        parts = ("weight", "bias")
        return {f"{role}_{part}": self._checkpoint.floats(f"{name}.{part}") for part in parts}


def batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Rows of like length, the longest first."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lambda row: -lengths[row]):
        longest = lengths[batch[0] if batch else row]
        is_full = longest * (len(batch) + 1) > _BATCH_TOKENS
        if batch and (is_full or longest - lengths[row] > _MOST_PADDING):
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


def _family(config: dict[str, Any]) -> str:
    family = str(config.get("model_type"))
    require(family in ("bert", "electra", "deberta-v2", *_ROBERTA), f"it is a {family} model")
    for key, usual in _USUAL.items():
        require(config.get(key, usual) == usual, f"its {key} is {config.get(key)}")
    if family == "deberta-v2":
        terms = config.get("pos_att_type") or ()
        is_v3 = (
            _DEBERTA_V3.items() <= config.items()
            and sorted(terms.split("|") if isinstance(terms, str) else terms) == ["c2p", "p2c"]
            and config.get("position_buckets", 0) > 0
            and config.get("max_relative_positions", 0) < 1
            and not config.get("conv_kernel_size")
            and config.get("embedding_size", config["hidden_size"]) == config["hidden_size"]
            and config.get("pooler_hidden_act", "gelu") == "gelu"
        )
        require(is_v3, "it is not built like DeBERTa-v3")
    return family
