"""What an owner can ask for in chat. `moot.dispatch.parsing` makes these from text."""

from moot.deliberation.brief import Format
from moot.records import Record


class Research(Record):
    """Open a thread. None leaves a choice to the configuration, and no title to the planner."""

    title: str
    question: str
    rounds: int | None = None
    context: bool | None = None
    bench: str | None = None
    web: bool = True
    validate_requirements: bool = False
    format: Format | None = None
    since: str | None = None
    until: str | None = None
    sites: tuple[str, ...] = ()
    avoid_sites: tuple[str, ...] = ()
    hold: bool = True


class FollowUp(Research):
    """Open a thread that builds on this one."""


class AddSource(Record):
    source: str


class ShowPlan(Record):
    pass


class AddStep(Record):
    question: str


class DropSteps(Record):
    ids: tuple[str, ...]


class Remark(Record):
    """A plain sentence or the text of `/all`."""

    text: str


class AskSeats(Record):
    """One question, put to each seat separately. Names are spelt as the bench spells them."""

    seats: tuple[str, ...]
    question: str


class OneMoreRound(Record):
    brief: str


class MachineBlock(Record):
    """Switch the machine block, or report it when `on` is None."""

    on: bool | None = None


class Conclude(Record):
    pass


class RuleOnQuery(Record):
    """Allow or refuse withheld web queries by their ids, or else the one that waits."""

    allowed: bool
    ids: tuple[str, ...] = ()


class Claims(Record):
    rebuild: bool = False


class Decide(Record):
    """Verdicts as (claim number, accepted), each number once."""

    verdicts: tuple[tuple[int, bool], ...]
    reason: str = ""


class ShowStatus(Record):
    pass


class Cancel(Record):
    """Stop one seat's turn, or the thread when `seat` is None."""

    seat: str | None = None


class Retry(Record):
    pass


class Help(Record):
    pass


class Approve(Record):
    """Never approves: the reply gives the terminal command that does."""


class Invalid(Record):
    """Text that cannot be acted on. The reply is Markdown and says what to type."""

    reply: str


Command = (
    Research
    | AddSource
    | ShowPlan
    | AddStep
    | DropSteps
    | Remark
    | AskSeats
    | OneMoreRound
    | MachineBlock
    | Conclude
    | RuleOnQuery
    | Claims
    | Decide
    | ShowStatus
    | Cancel
    | Retry
    | Help
    | Approve
    | Invalid
)

# A list, because a table scrolls sideways on a phone.
HELP = """\
**Start a thread**
- `/research <question>` opens one, and `/research <title> :: <question>` names it too. \
URLs and attached files become sources.
- Options, anywhere in the line: `--rounds 1` to `3`, `--context`, `--nocontext`, \
`--bench NAME`, `--no-web`, `--no-hold`, `--validate`, `--format memo`, `--format report`.
- To narrow the search: `--since 2024`, `--until 2025-06`, `--site gov.uk`, \
`--avoid-site example.org`.
- `/followup <question>` opens one that builds on a concluded thread.

**Steer it**
- A plain sentence reaches the seats that have yet to speak. In a hold it is kept for the editor.
- `/all <text>` does the same.
- `@Seat <question>` gets an answer from that seat. You can name several.
- `/onemoreround <brief>` searches for the brief and adds a round.
- `/plan` shows the sub-questions. `/plan add <question>` and `/plan drop Q2` change them.
- `/source <file or URL>` adds a source, as does attaching a file.
- `/allow` sends a web query that was withheld, and `/refuse` drops it.
- `/context on` or `/context off` switches the facts about this machine. `/context` reports it.
- `/conclude` has the editor write the conclusion now.

**Judge it**
- `/claims` numbers the conclusion's claims. `/claims --rebuild` numbers them afresh.
- `/decide C1=y C3=n --reason "…"` records verdicts. A rejected claim becomes its seat's lesson.
- `/approve` gives the terminal command that files the conclusion.

**At any time**
- `/status` shows progress and the queue.
- `/cancel` stops the thread, and `/cancel @Seat` one seat's turn.
- `/retry` reruns missing turns or the gate.
- `/help` shows this list."""
