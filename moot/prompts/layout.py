"""How passages, posts and an earlier thread are set out in a prompt."""

from moot.deliberation.thread import Parent, Post, Thread
from moot.evidence.markup import defuse
from moot.evidence.records import Passage, Prose, Sentence
from moot.prompts.assignment import Part
from moot.text.words import shorten

_EARLIER_CHARACTERS = 2000


def passage_part(thread: Thread, passage: Passage) -> Part:
    source = thread.source(passage.source)
    names = dict.fromkeys(shorten(name, 80) for name in (source.title, passage.heading) if name)
    label = passage.trail or ", ".join(names)
    if source.date and source.date not in label:
        label += f", {source.date}"
    if source.panel_output_of:
        label += f" (this panel's own output of {source.panel_output_of}, no independent support)"
    text = f"[{passage.handle}] {defuse(label)}\n{defuse(passage.text)}\n\n"
    return Part(text=text, passage=passage)


def post_part(post: Post, with_ids: bool = True) -> Part:
    occasion = f"asked “{defuse(post.asked)}”" if post.asked else f"round {post.round}"
    if post.role == "editor" and not post.asked:
        occasion = "first draft"
    text = f"{post.seat} ({occasion}):\n{prose_text(post, with_ids)}\n"
    for link in post.links:
        if link.verdict == "refused":
            text += f"({link.url} refused our check. That is no evidence about the page.)\n"
        elif link.verdict == "missing":
            text += f"({link.url} does not exist.)\n"
    return Part(text=text + "\n", post=post.id, round=post.round)


def parent_part(parent: Parent) -> Part:
    lines = [
        f"This follows up an earlier question: {parent.question}",
        "The panel concluded as follows. That is no source, so do not cite it: "
        + shorten(" ".join(parent.conclusion), _EARLIER_CHARACTERS),
        *(f"The owner rejected: {claim}" for claim in parent.rejected),
    ]
    return Part(text=defuse("\n".join(lines)) + "\n\n")


def prose_text(prose: Prose, with_ids: bool) -> str:
    """A line for each block. A table's cells stand alone, each with its row and column."""
    lines = []
    for index, block in enumerate(prose.blocks):
        said = [
            sentence_text(s, with_ids)
            for s in prose.in_block(index)
            if s.cell or block.kind != "row"
        ]
        text = {
            "heading": f"## {defuse(block.text)}",
            "code": f"```{block.language}\n{defuse(block.text)}\n```",
            "math": f"$${defuse(block.text)}$$",
            "row": "\n".join(said),
        }.get(block.kind, " ".join(said))
        lines += [f"{block.marker} {text}".strip()] if text else []
    return "\n".join(lines)


def sentence_text(sentence: Sentence, with_id: bool = False) -> str:
    handles = [*dict.fromkeys(citation.passage for citation in sentence.citations)]
    handles += [sentence.id] if with_id and sentence.id else []
    text = defuse(sentence.statement) + (f" [{', '.join(handles)}]" if handles else "")
    return f"{text} [flagged: the passage may not support this]" if sentence.flagged else text
