"""How passages, posts and the owner's words are set out in a prompt.

Each stands in a frame that its own text cannot close, so a page cannot pose as the owner.
"""

from moot.deliberation.brief import Parent
from moot.deliberation.discussion import Post
from moot.deliberation.thread import Thread
from moot.evidence.markup import defuse
from moot.evidence.records import Passage, Prose, Sentence, Source
from moot.text.words import shorten

_EARLIER_CHARACTERS = 3000


def owner(text: str) -> str:
    return f"<owner>\n{defuse(text)}\n</owner>"


def label_of(source: Source, passage: Passage) -> str:
    if source.kind == "computed":
        return f"{source.title}, by moot"
    names = dict.fromkeys(shorten(name, 80) for name in (source.title, passage.heading) if name)
    facts = [
        label := passage.trail or ", ".join(names),
        source.date if source.date and source.date not in label else "",
        f"page {passage.page}" if passage.page else "",
        passage.place,
        f"not wholly read: {shorten(' '.join(source.unread), 200)}" if source.unread else "",
        "this panel's earlier output, no independent support" if source.panel_output_of else "",
    ]
    return " ".join(defuse(", ".join(filter(None, facts))).split())


def framed(handle: str, label: str, text: str) -> str:
    return f"<passage> [{handle}] {label}\n{text}\n</passage>"


def passage_text(thread: Thread, handle: str) -> str:
    passage = thread.passage(handle)
    return framed(handle, label_of(thread.source(passage.source), passage), defuse(passage.text))


def quoted_text(thread: Thread, handle: str) -> str:
    """Those stretches of a passage that the posts quote."""
    passage = thread.passage(handle)
    quoted = {c for post in thread.published for c in post.citations if c.passage == handle}
    text, end = "", passage.start
    for citation in sorted(quoted, key=lambda c: (c.start, c.end)):
        if citation.end > end:
            text += " … " * (citation.start > end) + citation.quote[max(end - citation.start, 0) :]
            end = citation.end
    text += " …" * (end < passage.start + len(passage.text))
    return framed(handle, label_of(thread.source(passage.source), passage), defuse(text.strip()))


def post_text(post: Post, with_ids: bool) -> str:
    occasion = f"asked “{defuse(post.asked)}”" if post.asked else f"round {post.round}"
    lines = [f"<post> {post.seat}, {occasion}", prose_text(post, with_ids)]
    for link in post.links:
        if link.verdict == "refused":
            lines.append(f"({link.url} refused our check. That is no evidence about the page.)")
        elif link.verdict == "missing":
            lines.append(f"({link.url} does not exist.)")
    return "\n".join([*lines, "</post>"])


def parent_text(parent: Parent) -> str:
    said = " ".join(parent.conclusion)
    lines = [
        f"This follows up an earlier question: {parent.question}",
        "The panel concluded as follows. That is no source, so do not cite it: "
        + said[:_EARLIER_CHARACTERS]
        + "…" * (len(said) > _EARLIER_CHARACTERS),
        *(f"The owner rejected: {claim}" for claim in parent.rejected),
    ]
    return defuse("\n".join(lines))


def prose_text(prose: Prose, with_ids: bool) -> str:
    """A line for each block. A table's cells stand alone, each with its row and column."""
    lines = []
    for index, block in enumerate(prose.blocks):
        sentences = (s for s in prose.in_block(index) if s.id or block.kind != "row")
        said = [f"({s.id}) " * bool(with_ids and s.id) + sentence_text(s) for s in sentences]
        text = {
            "heading": f"## {defuse(block.text)}",
            "code": f"```{block.language}\n{defuse(block.text)}\n```",
            "math": f"$${defuse(block.text)}$$",
            "row": "\n".join(said),
        }.get(block.kind, " ".join(said))
        lines += [f"{block.marker} {text}".strip()] if text else []
    return "\n".join(lines)


def sentence_text(sentence: Sentence) -> str:
    text = defuse(sentence.statement) + f" [{', '.join(sentence.handles)}]" * bool(sentence.handles)
    text += " [hypothesis]" * (sentence.mark == "hypothesis")
    if sentence.check and sentence.flagged:
        return f"{text} ({sentence.verdict}: {defuse(sentence.check.reason)})"
    return text
