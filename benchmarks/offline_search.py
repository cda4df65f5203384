"""How long grounding takes to give up when no name lookup ever returns. Nothing is contacted.

python -m benchmarks.offline_search
"""

import threading
import time

from moot.config.web import WebSettings
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.search import WebSearch


def _hang(host: str) -> list[str]:
    threading.Event().wait()
    return []


def main() -> None:
    settings = WebSettings()
    question = "Which studies used Python and neural networks to detect cancer?"
    started = time.perf_counter()
    found = WebSearch(settings, Fetcher(settings, _hang)).for_question(question, Reach())
    print(f"gave up after {time.perf_counter() - started:.1f} s")
    for search in found.searches:
        print(f"  {search.service}: {search.outcome} ({search.detail})")


if __name__ == "__main__":
    main()
