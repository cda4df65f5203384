"""Posts as Markdown. Model and page text stays text, so it can forge no link or mark."""

import re
from collections.abc import Iterable
from itertools import groupby
from pathlib import PurePath
from urllib.parse import quote

from moot.deliberation.thread import Post, Thread
from moot.evidence.records import Citation, LinkCheck, Sentence, Source
from moot.render.inert import ZERO_WIDTH, code
from moot.render.inert import inert as inert


def link(text: str, url: str) -> str:
    label = inert(text.replace("[", "(").replace("]", ")"))
    return f"[{label}]({quote(url, safe=':/?#@&=+,;%~!*$')})"


def source_reference(source: Source) -> str:
    """Only what came from the web gets a link."""
    if source.kind == "web":
        return link(source.title, source.locator)
    if source.kind == "machine":
        return "measured on this machine"
    kind = "your note" if source.kind == "note" else "the file"
    reference = f"{kind} {inert(PurePath(source.locator).name)}"
    if source.panel_output_of:
        reference += f" (earlier panel output of {source.panel_output_of}, no independent support)"
    return reference


def label(thread: Thread, sentence: Sentence) -> str:
    """What a reader must know about a sentence besides its citations."""
    verdict, support = thread.verdict_on(sentence), sentence.support
    if verdict and not verdict.accepted:
        return "rejected by the owner" + (f": {verdict.reason}" if verdict.reason else "")
    if support and sentence.flagged:
        return f"flagged: {support.reason}"
    checks = thread.gate.sources if thread.gate else ()
    if any(c.quote in check.quotes_gone for check in checks for c in sentence.citations):
        return "flagged: the source has changed and no longer says this"
    if any(c.quote in k.quotes_not_in_snapshot for k in checks for c in sentence.citations):
        return "flagged: the quotation is not in the snapshot"
    if sentence.citations and all(
        thread.source(c.source).panel_output_of for c in sentence.citations
    ):
        return "earlier panel output"
    if sentence.mark == "cited":
        return "" if support and support.checked else "not checked"
    return "" if sentence.mark == "remark" else sentence.mark


def prose(thread: Thread, post: Post, reference: str = " [{}]") -> str:
    numbers = {citation: number for number, citation in enumerate(post.citations, 1)}

    def render(sentence: Sentence) -> str:
        text = inert(_mark_recalled(sentence.text, post.recalled))
        if (verdict := thread.verdict_on(sentence)) and not verdict.accepted:
            text = f"~~{text}~~"
        references = "".join(reference.format(numbers[c]) for c in sentence.citations)
        if text.endswith("!") and references.startswith("["):
            text += ZERO_WIDTH  # or the two would open an image
        mark = label(thread, sentence)
        return text + references + (f" *({inert(mark)})*" if mark else "")

    paragraphs = groupby(post.sentences, key=lambda sentence: sentence.block)
    return "\n\n".join(" ".join(map(render, sentences)) for _, sentences in paragraphs)


def _mark_recalled(text: str, urls: Iterable[str]) -> str:
    any_url = "|".join(map(re.escape, sorted(urls, key=len, reverse=True)))
    return re.sub(rf"(?:{any_url})(?![\w/])`?", r"\g<0> (not read)", text) if any_url else text


def describe_link(check: LinkCheck) -> str:
    return inert(check.summary)


def cited_place(thread: Thread, citation: Citation) -> str:
    page = f", page {citation.page}" if citation.page else ""
    return source_reference(thread.source(citation.source)) + page


def with_sources(thread: Thread, post: Post, links: Iterable[LinkCheck] | None = None) -> str:
    """The post, then each quotation with its source and the verdict on its link."""
    checks = {check.url: check for check in (post.links if links is None else links)}
    parts = [prose(thread, post)]
    for number, citation in enumerate(post.citations, 1):
        check = checks.get(thread.source(citation.source).locator)
        verdict = f" · {describe_link(check)}" if check else ""
        parts.append(
            f"[{number}] {cited_place(thread, citation)}{verdict}\n> “{inert(citation.quote)}”"
        )
    parts += [
        f"{code(url)} was recalled, not read · {describe_link(checks[url])}"
        for url in post.recalled
        if url in checks
    ]
    return "\n\n".join(parts)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def heading_of(thread: Thread, post: Post) -> str:
    occasion = {"answer": "answer", "question": "question for you"}.get(post.kind)
    occasion = occasion or ("conclusion" if post.role == "editor" else f"round {post.round}")
    return f"{post.seat} · {thread.bench.seat(post.seat).model.label} · {occasion}"
