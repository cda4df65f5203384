"""The editor answers each doubt about its conclusion, once."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, create_model, model_validator

from moot.deliberation.events import ActionsChosen, Edit, Replied, Revised
from moot.deliberation.thread import Thread
from moot.evidence.blocks import parse_blocks
from moot.evidence.markup import defuse
from moot.evidence.prose import Shown, read_prose
from moot.evidence.records import Prose
from moot.tasks.desk import Desk
from moot.tasks.layout import prose_text
from moot.tasks.loop import research
from moot.tasks.memory import Memory
from moot.tasks.names import naming

_GOAL = (
    "Your conclusion was checked, and these doubts came back. The checks can be wrong, so never "
    "trade a right sentence or command for a worse one. What you keep is shown with its doubt, and "
    "a contradicted sentence that you keep blocks the conclusion."
)
_INSTRUCTION = "Answer each doubt that has an id, if any has. The rest of your text stays as it is."
_TOKENS_EACH = 200


class Answer(BaseModel):
    id: str
    reason: str = Field(description="One short sentence. The owner reads it.")
    choice: Literal["keep", "rewrite", "withdraw"]
    text: str = Field(
        "", description="For rewrite: the new sentence with its handles, or the whole new code."
    )

    @model_validator(mode="after")
    def _fits_its_place(self) -> Self:
        """Code could only make it fit by dropping words, or by running lines of code together."""
        kinds = {filled.block.kind for filled in parse_blocks(self.text)}
        if self.choice == "rewrite" and "```" in self.text and "code" in kinds:
            if not self.id.startswith("B"):
                raise ValueError("give sentences only, with any command in `single backticks`")
            if kinds != {"code"}:
                raise ValueError("give only the code, with any warning as a comment in it")
        return self


class _Looking(BaseModel):
    look_up_first: bool = Field(
        False, description="True to look something up before you answer. Then give no answers yet."
    )


class Answers(BaseModel):
    answers: list[Answer]


class AnswersAndAddition(Answers):
    addition: str = Field(
        "",
        description="Markdown with handles to add at the end: what was left out, or that it is "
        "not known. Empty if nothing was left out.",
    )


def perform(desk: Desk) -> Replied:
    thread, conclusion = desk.thread, desk.thread.conclusion
    assert conclusion is not None
    lines = [_GOAL]
    if desk.seat.name not in thread.work.memories:
        lines.insert(0, f"You wrote:\n{prose_text(conclusion, with_ids=False)}\n")
    for complaint in thread.closing.sent_back:
        about = complaint.about
        if about.startswith("B"):
            about += f", the code\n```\n{conclusion.blocks[int(about[1:])].text}\n```\n"
        elif about and thread.claim(about)[1].statement not in complaint.reason:
            about += f", “{thread.claim(about)[1].statement}”"
        lines.append(defuse(f"- {about}{': ' * bool(about)}{complaint.reason}"))
    # Most doubts need no research, so the loop runs only for an author who asks for it.
    is_first = not desk.turn.entries
    finish = partial(_answer, desk, is_first and thread.bench.actions > 0)
    return research(desk, "\n".join(lines), finish, may_act=not is_first)


def _answer(desk: Desk, may_look: bool, memory: Memory) -> Replied:
    complaints = desk.thread.closing.sent_back
    ids = [complaint.about for complaint in complaints if complaint.about]
    has_gap = len(ids) < len(complaints)
    answers = naming(AnswersAndAddition if has_gap else Answers, "answers", Answer, id=ids)
    bases: Any = (answers, _Looking)
    reply_type: type[Answers] = create_model("Answers", __base__=bases) if may_look else answers
    memory.tell(_INSTRUCTION)
    tokens = min(_TOKENS_EACH * len(ids), 2 * desk.thread.bench.post_tokens + _TOKENS_EACH)
    reply = memory.decide(reply_type, desk.budget(tokens + desk.thread.bench.post_tokens * has_gap))
    if getattr(reply, "look_up_first", False):
        return ActionsChosen(entries=memory.entries, actions=())
    addition = reply.addition if isinstance(reply, AnswersAndAddition) else ""
    return Revised(
        entries=memory.entries,
        edits=tuple(_edits(desk.thread, reply, memory.shown)),
        defences={a.id: " ".join(a.reason.split()) for a in reply.answers if a.choice == "keep"},
        addition=read_prose(addition, memory.shown) if addition else Prose(),
        raw=desk.reply,
    )


def _edits(thread: Thread, reply: Answers, shown: Shown) -> Iterator[Edit]:
    """A rewrite that gives no text keeps what there is."""
    doubted = {complaint.about for complaint in thread.closing.sent_back if complaint.about}
    for answer in reply.answers:
        edit = Edit(about=answer.id, reason=" ".join(answer.reason.split()))
        if answer.choice == "withdraw":
            yield edit
        elif answer.choice == "rewrite" and answer.id.startswith("B"):
            fenced = [b.text for b in read_prose(answer.text, shown).blocks if b.kind == "code"]
            code = "\n".join(fenced) if "```" in answer.text else answer.text
            yield from [edit.but(code=code)] * bool(code.strip())
        elif answer.choice == "rewrite" and answer.id in doubted:
            post, old = thread.claim(answer.id)
            text = " ".join(answer.text.split()).removeprefix(f"{post.blocks[old.block].marker} ")
            # Any number but its own list item's belongs to the sentence, as in “30. Juni”.
            sentences = read_prose(re.sub(r"^(\d+)([.)] )", r"\1\\\2", text), shown).sentences
            yield from [edit.but(sentences=sentences)] * bool(sentences)
