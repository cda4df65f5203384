"""Format 2 to format 3: a thread in parts, tasks, actions, and checks with a verdict.

It works on plain JSON, so that later changes to the records cannot change what it does. A thread
with work left is surveyed again, and that one job starts whatever else it needs.
"""

import json
from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]

_OPEN_STEP = ("waiting", "searching", "reading")
_FIRST_SERVICES = (
    *("Wikipedia", "SearXNG", "Kiwix", "Stack Exchange"),
    *("Europe PMC", "arXiv", "Crossref"),
)
"""All that there were, when a thread did not yet name its own."""


def upgrade_thread(stored: bytes, jobs: Mapping[str, bytes]) -> tuple[str, dict[str, str]]:
    """The thread, and its jobs by their keys. One that only waits keeps its timers."""
    old: Json = json.loads(stored)
    private = {source["id"] for source in old["sources"] if source["kind"] in ("note", "file")}
    is_private = bool(private or (old["brief"].get("parent") or {}).get("is_private"))
    is_awake = any(json.loads(job)["kind"] != "timer" for job in jobs.values())
    new = _kept(old, "id", "created_at", "updated_at", "state", "reason", "history", "notices")
    new["brief"], new["bench"] = _brief(old["brief"]), _bench(old["bench"])
    new["plan"] = _plan(old, private, is_private)
    new["evidence"] = {
        **_kept(old, "unread_sources", "unread_notes", "sources", "passages", "leads", "searches"),
        "is_surveyed": old["grounded"] and not (is_awake or old["state"] == "failed"),
        "reaches_web": bool(new["brief"]["services"]),
        "links": old["result_links"],
        "actions": _questions(old),
    }
    new["discussion"], new["work"] = _discussion(old, is_private), _work(old)
    new["closing"], new["review"] = _closing(old), _kept(old, "claims", "verdicts", "filing")
    job = {"thread": old["id"], "kind": "survey", "serial": len(old["history"])}
    key = f"{job['thread']}/survey//{job['serial']}/0.000"
    timers = {name: timer.decode() for name, timer in jobs.items()}
    return json.dumps(new), {key: json.dumps(job)} if is_awake else timers


def _kept(old: Json, *names: str) -> Json:
    return {name: old[name] for name in names if name in old}


def _without(old: Json, *names: str) -> Json:
    return {name: value for name, value in old.items() if name not in names}


def _brief(brief: Json) -> Json:
    services = brief.get("services")
    return brief | {"services": _FIRST_SERVICES * brief["web"] if services is None else services}


def _bench(bench: Json) -> Json:
    return _without(bench, "lookups", "guided", "has_small_grader") | {
        "seats": [_without(seat, "opener") for seat in bench["seats"]],
        **({"actions": 0, "judge": "encoder"} if bench.get("guided") else {}),
    }


def _plan(old: Json, private: set[str], is_private: bool) -> Json:
    """No planner said what the question concerns, so one that met a note stays at home."""
    steps = [
        _kept(step, "id", "question", "after", "requirement", "query", "passages")
        | {
            "terms": step.get("synonyms", ""),
            "status": "waiting" if step["status"] in _OPEN_STEP else step["status"],
            "findings": list(map(_sentence, step.get("findings", ()))),
            "is_private": is_private,
            "has_private_answer": any(c["source"] in private for c in _quoted(step)),
        }
        for step in old["plan"]
    ]
    return {
        "requirements": old["requirements"],
        "steps": steps,
        "title": old.get("subject", ""),
        "meaning": old.get("meaning", ""),
        "concerns": "owner" if is_private else "world",
        "machine": "specification" if old["context"] else "no",
        "seconds": old.get("research_seconds", 0),
    }


def _quoted(step: Json) -> list[Json]:
    return [citation for found in step.get("findings", ()) for citation in found["citations"]]


def _sentence(old: Json) -> Json:
    new, support = _without(old, "support", "first_wording", "first_support"), old.get("support")
    if support:
        is_checked, reason = support.get("checked", True), support.get("reason", "")
        if not old["citations"] and support["quote"]:
            reason += f". It first cited “{support['quote']}”"
        verdict = "stated" if support["supported"] else "unsupported"
        new["check"] = {
            "verdict": verdict if is_checked else None,
            "by": "encoder",
            "reason": reason,
            "score": support["score"] if is_checked else None,
            "derived": support.get("derived", ()) if support["supported"] else (),
        }
    return new


def _post(old: Json, is_private: bool) -> Json:
    mended = [
        {
            "was": sentence["first_wording"],
            "now": sentence["text"],
            "reason": (sentence.get("first_support") or {}).get("reason", ""),
            "claims": [sentence["id"]],
        }
        for sentence in old["sentences"]
        if sentence.get("first_wording")
    ]
    return _without(old, "checked") | {
        "sentences": list(map(_sentence, old["sentences"])),
        "stage": "checked" if old["checked"] else "written",
        "changes": mended,
        "is_private": is_private,
    }


def _unjoined_sections(old: Json) -> list[Json]:
    """Those of a report that was being written become an earlier draft, and it is written anew."""
    written = [section for section in old.get("outline", ()) if section["prose"]]
    if old["conclusion_id"] or not written:
        return []
    blocks, sentences = list[Json](), list[Json]()
    for section in written:
        if section["heading"]:
            blocks.append({"kind": "heading", "level": 1, "text": section["heading"]})
        sentences += (
            s | {"block": s["block"] + len(blocks)} for s in section["prose"]["sentences"]
        )
        blocks += section["prose"]["blocks"]
    editor = old["bench"]["seats"][-1]
    post = {"id": f"p{old['posts_made'] + 1}", "seat": editor["name"], "role": "editor"}
    post |= {"round": max(old["round"], 1), "kind": "turn", "at": old["updated_at"]}
    post |= {"usage": old["outline_usage"] or {"model": ""}, "checked": True, "shown": True}
    raw = "\n\n".join(section["raw"] for section in written if section["raw"])
    return [post | {"blocks": blocks, "sentences": sentences, "raw": raw}]


def _discussion(old: Json, is_private: bool) -> Json:
    drafts, conflicts = _unjoined_sections(old), old["conflicts"]
    comparison = {
        "conflicts": [_without(conflict, "score") for conflict in conflicts or ()],
        "disputes": old.get("disputes", ()),
    }
    names = ("round", "rounds", "critic_called", "remarks", "claims_made", "transcript", "hold")
    return _kept(old, *names) | {
        "briefs": old["round_briefs"],
        "posts": [_post(post, is_private) for post in (*old["posts"], *drafts)],
        "posts_made": old["posts_made"] + len(drafts),
        "comparison": None if conflicts is None else comparison,
    }


def _questions(old: Json) -> list[Json]:
    """Each that a seat has put to the owner in a turn that is still open."""
    asking = [turn for turn in old["turns"] if turn.get("question")]
    return [
        {
            "id": f"A{number}",
            "name": "ask",
            "arguments": json.dumps({"question": turn["question"]}),
            "summary": f"ask the owner “{turn['question']}”",
            "seat": turn["seat"],
            "turn": turn["id"],
            "status": "asking" if turn["status"] == "waiting" else "done",
            "outcome": _answer(turn.get("reply")),
        }
        for number, turn in enumerate(asking, 1)
    ]


def _answer(reply: str | None) -> str:
    if reply is None:
        return ""
    return f"The owner answered: {reply}" if reply else "The owner did not answer."


def _work(old: Json) -> Json:
    """Turns to plan, read and conclude are made again by the rules that want them."""
    roles = {seat["name"]: seat["role"] for seat in old["bench"]["seats"]}
    editor = old["bench"]["seats"][-1]["name"]
    critic = next((name for name, role in roles.items() if role == "critic"), editor)
    tasks = {(critic, "round"): "object"}
    turns = [
        _kept(turn, "id", "seat", "round", "asked", "crashes", "refusal", "discarded", "usage")
        | {
            "task": tasks.get((turn["seat"], turn["purpose"]), turn["purpose"]),
            "status": "waiting" if turn["status"] == "waiting" else "queued",
            "waits_until": turn["waits_until"],
        }
        for turn in old["turns"]
        if turn["purpose"] in ("round", "answer", "grade")
    ]
    spent = [
        {"seat": editor, "task": "read" if place else "plan", "usage": usage}
        for place, usage in enumerate(old.get("research_usage", ()))
    ]
    spent += ({"seat": critic, "task": "grade", "usage": usage} for usage in old["other_usage"])
    return {"turns": turns, "turns_made": old["turns_made"], "spent": spent}


def _closing(old: Json) -> Json:
    posts = {post["id"]: post for post in old["posts"]}
    said = posts[old["conclusion_id"]]["sentences"] if old["conclusion_id"] else ()

    def answers(requirement: int) -> list[str]:
        """The sound sentences that cite what was found for it, the surest first."""
        steps = [step for step in old["plan"] if step.get("requirement") == requirement]
        found = {handle for step in steps for handle in step["passages"]}
        quoted = {citation["passage"] for step in steps for citation in _quoted(step)}
        cited = {
            sentence["id"]: {citation["passage"] for citation in sentence["citations"]}
            for sentence in said
            if sentence["citations"]
            and _sentence(sentence).get("check", {}).get("verdict") != "unsupported"
        }
        return sorted((n for n in cited if cited[n] & found), key=lambda n: not cited[n] & quoted)

    grades = [
        {"grade": grade, "claims": answers(n), "admits_gap": n in old.get("admitted_gaps", ())}
        for n, grade in enumerate(old["grades"] or ())
    ]
    # A revision that was under way is asked for again, once the gate has seen the draft.
    is_revising = "concluding" in (old["state"], old["state"] == "failed" and old["failed_in"])
    return _kept(old, "conclusion_id", "inspection", "gate") | {
        "grades": None if old["grades"] is None or is_revising else grades,
        "sent_back": [] if is_revising else [{"reason": reason} for reason in old["sent_back"]],
    }
