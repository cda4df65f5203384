"""The editor's answer to doubts. This is the only way in which a finished text changes."""

from collections.abc import Iterator

from moot.deliberation.change import Change
from moot.deliberation.discussion import Revision
from moot.deliberation.events import Edit, Revised
from moot.deliberation.work import Turn
from moot.evidence.records import Block, Prose, Sentence
from moot.text.urls import find_urls


def code_id(block: int) -> str:
    return f"B{block}"


def take_revision(change: Change, turn: Turn, event: Revised) -> None:
    """The first draft stays a post, and the new one lists each change."""
    thread, first = change.thread, change.thread.conclusion
    assert first is not None
    reasons = {complaint.about: complaint.reason for complaint in thread.closing.sent_back}
    edits = {edit.about: edit for edit in event.edits if edit.about and edit.about in reasons}
    thread.closing.sent_back = tuple(
        complaint.but(defence=event.defences.get(complaint.about, ""))
        for complaint in thread.closing.sent_back
    )
    if not (edits or event.addition.blocks):
        change.drop_turn(turn)
        return
    change.drop_turn(turn, is_posted=True)
    sentences, blocks = list[Sentence](), list(first.blocks)
    changes: list[tuple[Revision, range]] = []

    def record(was: str, now: str, edit: Edit, added: int = 0) -> None:
        revision = Revision(was=was, now=now, reason=edit.reason or reasons.get(edit.about, ""))
        changes.append((revision, range(len(sentences), len(sentences) + added)))

    for old in first.sentences:
        if edit := edits.get(old.id):
            record(old.text, " ".join(s.text for s in edit.sentences), edit, len(edit.sentences))
            sentences += (
                new.but(block=old.block, cell=old.cell, subject=old.subject)
                for new in edit.sentences
            )
        else:
            sentences.append(old)
    for index, block in enumerate(first.blocks):
        if edit := edits.get(code_id(index)):
            record(block.text, edit.code, edit)
            emptied = Block(depth=block.depth, marker=block.marker)
            blocks[index] = block.but(text=edit.code) if edit.code else emptied
    if added := " ".join(_texts(event.addition)):
        record("", added, Edit(about=""), len(event.addition.sentences))
    prose = Prose(blocks=tuple(blocks), sentences=tuple(sentences)).followed_by(event.addition)
    post = change.new_post(turn.but(entries=event.entries), prose, "turn")
    listed = tuple(
        revision.but(claims=tuple(filter(None, (post.sentences[at].id for at in places))))
        for revision, places in changes
    )
    post = post.but(changes=listed, raw=event.raw, abstains=first.abstains and not prose.citations)
    change.remember(post, event.entries)
    change.put(first.but(shown=True))
    change.put(post.but(recalled=tuple(find_urls(prose.words))))
    thread.closing.conclusion_id = post.id
    thread.closing.grades = thread.closing.inspection = None


def _texts(prose: Prose) -> Iterator[str]:
    for index, block in enumerate(prose.blocks):
        yield from [block.text] if block.text else (s.statement for s in prose.in_block(index))
