"""What is made of a network's states: a text's vector, or a pair's logits."""

from collections.abc import Sequence

import numpy as np

from moot.models.bert.checkpoint import Checkpoint, Floats, require
from moot.models.bert.network import Network

_ROBERTA_HEAD = ("classifier.dense", "Tanh", "classifier.out_proj")
_HEADS = {
    "bert": ("pooler.dense", "Tanh", "classifier"),
    "deberta-v2": ("pooler.dense", "Gelu", "classifier"),
    "electra": ("classifier.dense", "Gelu", "classifier.out_proj"),
    "roberta": _ROBERTA_HEAD,
    "xlm-roberta": _ROBERTA_HEAD,
}
_POOLINGS = {"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean"}


class BertEmbedder:
    """A sentence-transformers model that takes its first token, or the mean of all."""

    def __init__(self, checkpoint: Checkpoint, threads: int) -> None:
        modules = _modules(checkpoint)
        require(list(modules)[:2] == ["Transformer", "Pooling"], "it names no pooling")
        require(list(modules)[2:] in ([], ["Normalize"]), "it has modules after its pooling")
        pooling = checkpoint.settings(f"{modules['Pooling']}/config.json")
        modes = [_POOLINGS.get(key, key) for key in pooling if "mode_" in key and pooling[key]]
        self._pooling = pooling.get("pooling_mode") or "+".join(modes)
        require(self._pooling in ("cls", "mean"), f"it pools by {self._pooling}")
        settings = checkpoint.settings("sentence_bert_config.json")
        self._network = Network(checkpoint, threads, settings.get("max_seq_length"))

    def of_passages(self, texts: Sequence[str]) -> Floats:
        network = self._network
        states = (network.first_states if self._pooling == "cls" else network.mean_states)(texts)
        return np.asarray(states / np.linalg.norm(states, axis=1, keepdims=True).clip(1e-12))

    def of_query(self, text: str) -> Floats:
        return np.asarray(self.of_passages([text])[0])


class BertClassifier:
    def __init__(self, checkpoint: Checkpoint, threads: int, most_tokens: int | None) -> None:
        require(list(_modules(checkpoint)) in ([], ["Transformer"]), "it has modules of its own")
        self._network = Network(checkpoint, threads, most_tokens)
        self._dense, self._activation, self._output = _HEADS[self._network.family]
        require(f"{self._dense}.weight" in checkpoint, "it has no classifier")
        names = checkpoint.config.get("id2label", {})
        count = len(checkpoint.floats(f"{self._output}.bias"))
        self.labels = {index: names.get(str(index), f"LABEL_{index}") for index in range(count)}

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        states = self._network.first_states(pairs)
        pooled = self._network.project(self._dense, states, self._activation)
        return self._network.project(self._output, pooled)


def _modules(checkpoint: Checkpoint) -> dict[str, str]:
    """The kind and folder of each of sentence-transformers' modules, if none changes the text."""
    model = checkpoint.settings("config_sentence_transformers.json")
    require(not any((model.get("prompts") or {}).values()), "it takes prompts")
    require(not model.get("truncate_dim"), "it shortens its vectors")
    is_folding = checkpoint.settings("sentence_bert_config.json").get("do_lower_case")
    require(not is_folding, "it changes the case of its texts")
    listed = checkpoint.settings("modules.json")
    return {module["type"].rpartition(".")[2]: module["path"] for module in listed}
