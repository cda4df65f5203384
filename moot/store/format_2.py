"""Format 1 to format 2: a plan, blocks, claims with ids, and lookups that keep their results.

It works on plain JSON, so that later changes to the records cannot change what it does.
"""

import json
import re
from typing import Any

import Stemmer

Json = dict[str, Any]

_SAME_CLAIM = 0.5
_NEARLY_AS_CLOSE = 0.85
_ANSWERED = "The owner answered: "
_FUNCTION_WORDS = (
    "a|about|after|all|also|an|and|any|are|as|at|be|because|been|before|but|by|can|could|did|do|does"
    "|for|from|had|has|have|how|i|if|in|into|is|it|its|may|might|more|most|must|no|not|of|on|one|only"
    "|or|s|should|so|some|than|that|the|their|then|there|they|this|to|was|we|were|what|when|where"
    "|which|while|who|why|will|with|would|you|your"
)


def upgrade_thread(stored: bytes) -> str:
    thread: Json = json.loads(stored)
    _identify_claims(thread)
    _add_plan(thread)
    for turn in thread["turns"]:
        _upgrade_turn(thread, turn)
    return json.dumps(thread)


def _identify_claims(thread: Json) -> None:
    made = 0
    for post in thread["posts"]:
        paragraphs = sorted({sentence["paragraph"] for sentence in post["sentences"]})
        post["blocks"] = [{} for _ in paragraphs]
        for sentence in post["sentences"]:
            sentence["block"] = paragraphs.index(sentence.pop("paragraph"))
            if sentence["mark"] != "remark":
                made += 1
                sentence["id"] = f"K{made}"
    thread["claims_made"] = made
    ids = {(p["id"], s["text"]): s.get("id", "") for p in thread["posts"] for s in p["sentences"]}
    conflicts = (side for c in thread["conflicts"] or () for side in (c["first"], c["second"]))
    for ref in (*conflicts, *(ref for post in thread["posts"] for ref in post["challenges"])):
        ref["id"] = ids[ref["post"], ref["text"]]
    drafted = [s for post in thread["posts"] if post["role"] == "editor" for s in _claims(post)]
    for sentence in drafted:
        sentence["origins"] = _origins(thread, sentence)
    latest = {sentence["text"]: sentence["id"] for sentence in drafted}
    thread["claims"] = [latest[text] for text in thread["claims"]]
    for verdict in thread["verdicts"]:
        verdict["claim_id"] = latest.get(verdict["claim"], "")


def _claims(post: Json) -> list[Json]:
    return [sentence for sentence in post["sentences"] if sentence["mark"] != "remark"]


def _origins(thread: Json, sentence: Json) -> list[str]:
    """By shared words, as format 1 worked them out each time that they were shown."""
    posts = {post["id"]: post for post in thread["posts"]}
    quotes = {citation["quote"] for citation in sentence["citations"]}
    scored = [
        (
            _coverage(sentence["text"], claim["text"])
            + 0.25 * any(citation["quote"] in quotes for citation in claim["citations"]),
            (posts[name]["round"], posts[name]["role"] == "critic"),
            claim["id"],
        )
        for name in thread["transcript"]
        for claim in _claims(posts[name])
    ]
    best = max((score for score, _, _ in scored), default=0)
    close = [row for row in scored if row[0] >= max(_SAME_CLAIM, _NEARLY_AS_CLOSE * best)]
    first = min((when for _, when, _ in close), default=None)
    return [claim for _, when, claim in close if when == first]


def _coverage(text: str, by: str) -> float:
    """The share of a text's content words that another has."""

    def stems(said: str) -> set[str]:
        content = (
            w for w in re.findall(r"\w+", said.lower()) if not re.fullmatch(_FUNCTION_WORDS, w)
        )
        return set(Stemmer.Stemmer("english", 0).stemWords(content))

    return len(stems(text) & stems(by)) / max(len(stems(text)), 1)


def _add_plan(thread: Json) -> None:
    """Each requirement was searched for once, which makes it a step that is done."""
    machine = {source["id"] for source in thread["sources"] if source["kind"] == "machine"}
    bears_on = {passage["handle"]: passage.pop("bears_on") for passage in thread["passages"]}
    thread["grounded"] = any(state == "discussing" for state, _ in thread["history"])
    thread["core"], thread["finds"] = [], {}
    for passage in thread["passages"]:
        if passage["finder"]:
            thread["finds"].setdefault(passage["finder"], []).append(passage["handle"])
        elif passage["source"] not in machine:
            thread["core"].append(passage["handle"])
    found = [*thread["core"], *(handle for own in thread["finds"].values() for handle in own)]
    thread["leads"] = thread["core"]
    thread["plan"] = [
        {
            "id": f"Q{index + 1}",
            "question": text,
            "query": text,
            "requirement": index,
            "status": "done",
            "passages": found,
            "likely": [handle for handle in found if index in bears_on[handle]],
        }
        for index, text in enumerate(thread["requirements"] if thread["grounded"] else ())
    ]


def _upgrade_turn(thread: Json, turn: Json) -> None:
    learnt = turn.pop("learnt")
    done = turn["lookups"][:-1] if turn["status"] == "looking" else turn["lookups"]
    for lookup in done:
        lookup["found"] = thread["finds"].get(turn["seat"], [])
    if turn.pop("has_asked"):
        asked = [p for p in thread["posts"] if (p["seat"], p["kind"]) == (turn["seat"], "question")]
        turn["question"] = asked[-1]["sentences"][0]["text"]
        replies = [line.removeprefix(_ANSWERED) for line in learnt if line.startswith(_ANSWERED)]
        turn["reply"] = None if turn["status"] == "waiting" else "".join(replies[-1:])
