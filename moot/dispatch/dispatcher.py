"""The one path into a thread: step the core, and commit the state with its effects.

Zulip, the terminal, Python and MCP all come through here.
"""

import hashlib
import secrets
import time
from collections.abc import Callable

from moot.config.panel import Ask, Panel
from moot.deliberation import effects, events
from moot.deliberation.bench import Bench
from moot.deliberation.brief import Brief
from moot.deliberation.step import new_thread, step
from moot.deliberation.thread import Thread
from moot.dispatch import commands
from moot.dispatch.parsing import parse
from moot.errors import MootError, UsageError
from moot.render import announce, status
from moot.render.inert import code, inert
from moot.render.plan import plan
from moot.store.messages import Incoming, Outgoing
from moot.store.store import Store, Transaction

MAX_MESSAGE = 10_000
MAX_OPEN_THREADS = 100
_CONCLUDED = ("ready", "blocked", "filed", "rejected")
_NOTHING_TO_ATTACH_TO = (
    "That file was not read. Attach it to `/research <question>`, or send it in a thread."
)


class Dispatcher:
    def __init__(self, panel: Panel, clock: Callable[[], float] = time.time) -> None:
        self.store = Store(panel.places)
        self._panel, self._clock = panel, clock

    def open(self, brief: Brief, bench: Bench) -> Thread:
        return self.store.write(lambda transaction: self._open(transaction, brief, bench, None))

    def apply(self, thread_id: str, event: events.Event) -> Thread:
        return self.store.write(lambda t: _step(t, t.thread(thread_id), event, None))

    def delivered(self, seq: int) -> None:
        for entry in self.store.feed(seq - 1, 1):
            if entry.seq == seq and entry.thread and entry.receipt:
                self.apply(entry.thread, events.Delivered(at=self._clock(), receipt=entry.receipt))

    def receive(self, message: Incoming) -> Thread | None:
        """Act on an owner's message once, however often it arrives. Returns a thread it opened."""

        def act(transaction: Transaction) -> Thread | None:
            if not transaction.first_sight(message.id):
                return None
            is_deleted = message.thread and not transaction.has_thread(message.thread)
            thread = (
                transaction.thread(message.thread) if message.thread and not is_deleted else None
            )
            seats = [seat.name for seat in thread.bench.seats] if thread else []
            too_long = f"That is over {MAX_MESSAGE:,} characters. Send less, or link to a page."
            command = (
                parse(message.text, seats)
                if len(message.text) <= MAX_MESSAGE
                else commands.Invalid(reply=too_long)
            )
            if thread and isinstance(command, commands.AddSource):
                command = self._located(command)
            if thread and message.attachments and not isinstance(command, commands.Research):
                if message.text and isinstance(command, commands.Invalid):
                    command = command.but(reply=f"{command.reply} The file was not added.")
                else:
                    for path in message.attachments:
                        added = events.SourceAdded(at=self._clock(), source=path)
                        thread = _step(transaction, thread, added, message)
                    if not message.text:
                        return None
            if isinstance(command, commands.FollowUp):
                if thread:
                    return self._research(transaction, message, command, thread)
            # The terminal has one place for everything, so it takes /research anywhere.
            elif isinstance(command, commands.Research) and not (
                thread and message.channel == "zulip"
            ):
                return self._research(transaction, message, command)
            if is_deleted:
                _reply(transaction, message, None, f"Thread {message.thread} has been deleted.")
            elif thread is None and message.attachments:
                _reply(transaction, message, None, _NOTHING_TO_ATTACH_TO)
            elif thread is None:
                reply = self._intake_reply(transaction, command)
                _reply(transaction, message, None, reply, isinstance(command, commands.ShowStatus))
            elif isinstance(command, commands.Remark) and thread.state in _CONCLUDED:
                _reply(transaction, message, thread, _how_to_follow_up(command.text))
            elif event := _event_for(command, self._clock()):
                _step(transaction, thread, event, message)
            else:
                thread = _step(transaction, thread, events.OwnerEvent(at=self._clock()), message)
                _reply(
                    transaction, message, thread, self._thread_reply(transaction, thread, command)
                )
            return None

        return self.store.write(act)

    def _open(
        self, transaction: Transaction, brief: Brief, bench: Bench, message: Incoming | None
    ) -> Thread:
        if len({job.thread for job in transaction.jobs()}) >= MAX_OPEN_THREADS:
            raise MootError(
                f"{MAX_OPEN_THREADS} threads are open, which is the limit. Conclude or cancel some."
            )
        while transaction.has_thread(thread_id := secrets.token_hex(3)):
            pass
        now = self._clock()
        return _step(
            transaction, new_thread(thread_id, brief, bench, now), events.Opened(at=now), message
        )

    def _research(
        self,
        transaction: Transaction,
        message: Incoming,
        command: commands.Research,
        earlier: Thread | None = None,
    ) -> Thread | None:
        try:
            ask = Ask(**dict(command), sources=message.attachments)
            brief, bench = self._panel.prepare(ask, message.channel, earlier)
            thread = self._open(transaction, brief, bench, message)
        except MootError as error:
            _reply(transaction, message, earlier, f"No thread was opened. {error}")
            return None
        _reply(transaction, message, thread, f"Thread {thread.id} is open.")
        return thread

    def _located(self, command: commands.AddSource) -> commands.Command:
        try:
            return command.but(source=self._panel.locate(command.source))
        except UsageError as error:
            return commands.Invalid(reply=inert(str(error)))

    def _intake_reply(self, transaction: Transaction, command: commands.Command) -> str:
        match command:
            case commands.Help():
                return commands.HELP
            case commands.Invalid():
                return command.reply
            case commands.ShowStatus():
                open_ids = dict.fromkeys(job.thread for job in transaction.jobs())
                return status.overview(
                    list(map(transaction.thread, open_ids)), transaction.in_review()
                )
        return (
            "Here I take `/research <question>`, `/status` and `/help`. Everything else "
            "acts on one thread, so type it in that thread's own stream or topic."
        )

    def _thread_reply(
        self, transaction: Transaction, thread: Thread, command: commands.Command
    ) -> str:
        match command:
            case commands.ShowStatus():
                others = {job.thread for job in transaction.jobs() if job.kind == "turn"}
                return status.of_thread(thread, len(others - {thread.id}))
            case commands.MachineBlock():
                return status.of_context(thread)
            case commands.ShowPlan():
                return plan(thread)
            case commands.Approve():
                return status.how_to_approve(thread)
            case commands.Research():
                # The intake may have been renamed, so the name in the settings is not given.
                return "This place belongs to one thread. Type `/research` in the intake stream."
        return self._intake_reply(transaction, command)


def _how_to_follow_up(said: str) -> str:
    command = code(f"/followup {said if len(said) <= 300 else '<your question>'}")
    return (
        "This thread is concluded, so that changes nothing (0 seats reached). To ask it in a "
        f"new thread that builds on this one, type: {command}"
    )


def _event_for(command: commands.Command, at: float) -> events.OwnerEvent | None:
    """None for a command that only asks."""
    match command:
        case commands.Remark():
            return events.Remarked(at=at, text=command.text)
        case commands.AskSeats():
            return events.SeatsAsked(at=at, seats=command.seats, question=command.question)
        case commands.OneMoreRound():
            return events.RoundRequested(at=at, brief=command.brief)
        case commands.MachineBlock(on=bool(on)):
            return events.ContextSwitched(at=at, on=on)
        case commands.AddSource():
            return events.SourceAdded(at=at, source=command.source)
        case commands.AddStep():
            return events.StepAdded(at=at, question=command.question)
        case commands.DropSteps():
            return events.StepsDropped(at=at, ids=command.ids)
        case commands.RuleOnQuery():
            return events.LeaveGiven(at=at, allowed=command.allowed, ids=command.ids)
        case commands.Conclude():
            return events.ConcludeRequested(at=at)
        case commands.Claims():
            return events.ClaimsRequested(at=at, rebuild=command.rebuild)
        case commands.Decide():
            return events.Decided(at=at, verdicts=command.verdicts, reason=command.reason)
        case commands.Cancel():
            return events.CancelRequested(at=at, seat=command.seat)
        case commands.Retry():
            return events.RetryRequested(at=at)
    return None


def _step(
    transaction: Transaction, before: Thread, event: events.Event, message: Incoming | None
) -> Thread:
    thread, caused = step(before, event)
    if thread is not before:
        transaction.put_thread(thread)
    if message and isinstance(event, events.SeatsAsked):
        transaction.remember({_asking_key(thread, event.question): message.id})
    for effect in caused:
        match effect:
            case effects.Start() | effects.Stop():
                transaction.put_job(effect.job, wanted=isinstance(effect, effects.Start))
            case effects.Learn():
                transaction.put_lesson(effect.lesson.id, effect.lesson)
            case effects.Unlearn():
                transaction.put_lesson(effect.lesson_id, None)
            case effects.Reply() if message:
                _reply(transaction, message, thread, effect.text)
            case effects.Show(what="claims") if message:
                _reply(transaction, message, thread, announce.claims(thread))
            # There the line of progress shows each action, and a message for each would flood it.
            case effects.Show(what="actions") if thread.brief.channel == "zulip":
                pass
            case effects.Show() | effects.Say():
                said = announce.show(thread, effect)
                opens = message and isinstance(event, events.Opened)
                entry = Outgoing(
                    seq=0,
                    channel=thread.brief.channel,
                    thread=thread.id,
                    # A follow-up's planner has seen the earlier answer, and titles are no secret.
                    title=thread.brief.title if thread.brief.parent else thread.title,
                    heading=said.heading,
                    body=said.text,
                    mention=said.mention,
                    receipt=said.receipt,
                    choices=said.choices,
                    opened_by=message.id if message and opens else None,
                )
                transaction.announce(_placed(transaction, thread, effect, entry))
    return thread


def _placed(
    transaction: Transaction, thread: Thread, effect: effects.Effect, entry: Outgoing
) -> Outgoing:
    """With what a chat needs to know to put the answer first, and where it was asked for."""
    match effect:
        case effects.Show(what="gate"):
            return entry.but(conclusion=announce.conclusion(thread))
        case effects.Show(what="post") if asked := thread.post(effect.ids[0]).asked:
            return entry.but(asked_in=transaction.recall(_asking_key(thread, asked)))
        case effects.Show(what="post"):
            return entry.but(is_turn=thread.post(effect.ids[0]).kind == "turn")
    return entry


def _asking_key(thread: Thread, question: str) -> str:
    return f"asked:{thread.id}:{hashlib.sha256(question.encode()).hexdigest()[:16]}"


def _reply(
    transaction: Transaction,
    message: Incoming,
    thread: Thread | None,
    text: str,
    is_private: bool = False,
) -> None:
    """Whatever is said in a thread is private. In the intake, only what is marked so."""
    transaction.announce(
        Outgoing(
            seq=0,
            channel=message.channel,
            thread=thread.id if thread else None,
            title=thread.brief.title if thread else "",
            heading="moot",
            body=text,
            reply_to=message.id,
            is_private=is_private or message.thread is not None,
        )
    )
