"""The configured encoders on ONNX Runtime and on torch: processor time, and how far they differ.

python -m benchmarks.encoders
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import yaml

from moot.config.settings import load_settings
from moot.models.bert.checkpoint import Floats
from moot.models.encoders import load_classifier, load_embedder
from moot.models.torch_encoders import TorchClassifier, TorchEmbedder
from moot.paths import Places

_CASES = Path(__file__).with_name("data") / "support-held-out.yaml"


def _timed(run: Callable[[], Floats]) -> tuple[Floats, float]:
    started = time.process_time()
    return run(), time.process_time() - started


def main() -> None:
    passages = yaml.safe_load(_CASES.read_bytes())["passages"]
    pairs = [(passage["text"], claim) for passage in passages for claim in passage["faithful"]]
    texts = [" ".join(pair) for pair in pairs]
    print(f"{len(pairs)} texts, one thread\n")
    print("| Model | Torch | ONNX Runtime | Largest difference |\n|---|---|---|---|")
    for setting, name in load_settings(Places.from_environment()).encoders.items():
        if setting == "notes.embedding_model":
            embedders = TorchEmbedder(name, 1), load_embedder(name, 1)
            runs = [partial(model.of_passages, texts) for model in embedders]
        else:
            classifiers = TorchClassifier(name, 1, None), load_classifier(name, 1)
            runs = [partial(model.logits, pairs) for model in classifiers]
        (theirs, slow), (ours, quick) = map(_timed, runs)
        each = [f"{1000 * seconds / len(pairs):.0f} ms" for seconds in (slow, quick)]
        gap = np.abs(ours - theirs).max()
        print(f"| {name.rpartition('/')[2]} | {' | '.join(each)} | {gap:.0e} |", flush=True)


if __name__ == "__main__":
    main()
