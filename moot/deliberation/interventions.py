"""The owner's commands that change a thread's course: more, less, or once again."""

from moot.deliberation.change import Change
from moot.deliberation.discussion import Post
from moot.deliberation.flow import (
    begin_conclusion,
    begin_gate,
    begin_round,
    forget_comparison,
    reopen,
)
from moot.deliberation.states import WORKING, allows
from moot.deliberation.thread import Thread
from moot.deliberation.turns import give_up
from moot.deliberation.work import IN_A_ROUND, Task


def one_more_round(change: Change, brief: str) -> None:
    thread = change.thread
    thread.discussion.rounds += 1
    thread.discussion.briefs[thread.discussion.rounds] = brief
    if not allows(thread.state, "reopen"):
        change.reply(f"Queued as round {thread.discussion.rounds}.")
        return
    reopened = "" if thread.state == "held" else "The thread is open again. "
    reopen(change)
    begin_round(change)
    change.reply(f"{reopened}Round {thread.discussion.round} starts now.")


def conclude(change: Change) -> None:
    thread = change.thread
    if thread.state == "grounding":
        change.reply("The research is still under way, so there is nothing to conclude from.")
    elif not allows(thread.state, "conclude"):
        change.reply("The conclusion is already written or under way. `/status` says which.")
    elif not (thread.research or thread.bench.is_solo):
        change.reply("No researcher has posted yet, so there is nothing to conclude from.")
    else:
        dropped = ", ".join(_drop_unspoken(change))
        begin_conclusion(change)
        when = "once the research under way is done" if thread.is_researching else "now"
        change.reply(f"The editor concludes {when}." + f" Dropped: {dropped}." * bool(dropped))


def _drop_unspoken(change: Change) -> list[str]:
    thread = change.thread
    if not (thread.discussion.critic_called or thread.bench.is_solo):
        thread.discussion.critic_called = True
        change.add_turn(thread.bench.critic.name, "object")
    unspoken = [turn for turn in thread.turns if turn.task in IN_A_ROUND]
    for turn in unspoken:
        change.report_missing(turn, "the owner concluded early", by_owner=True)
    dropped = [f"{turn.seat} in round {turn.round}" for turn in unspoken]
    for number in range(thread.discussion.round + 1, thread.discussion.rounds + 1):
        dropped.append(f"all of round {number}")
        change.note([f"Round {number} was not held: the owner concluded early."], aloud=False)
        thread.discussion.briefs.pop(number, None)
    thread.discussion.rounds = thread.discussion.round
    return dropped


def cancel_seat(change: Change, seat: str) -> None:
    turns = [turn for turn in change.thread.turns if turn.seat == seat]
    if not turns:
        change.reply(f"{seat} has no turn running or queued. `/cancel` alone stops the thread.")
        return
    change.reply(f"{seat}'s turn is stopped.")
    turn = max(turns, key=lambda turn: turn.status == "running")
    give_up(change, turn, "the owner stopped it", by_owner=True)


def retry(change: Change) -> None:
    thread = change.thread
    if allows(thread.state, "gate again"):
        begin_gate(change, "gate again")
        change.reply("The gate runs again.")
    elif allows(thread.state, "resume"):
        resume(change)
    elif not thread.missing:
        change.reply(
            "No turn is missing and the gate has not failed, so there is nothing to retry."
        )
    else:
        change.reply(f"Rerunning {_rerun(change, thread.missing)}.")


def resume(change: Change) -> None:
    thread, said = change.thread, "Carrying on."
    if allows(thread.state, "resume"):
        change.fire("resume")
        said = "Carrying on from where it failed."
    lost = lost_turns(thread)
    change.reply(f"{said} Rerunning {_rerun(change, lost)}." if lost else said)


def lost_turns(thread: Thread) -> list[Post]:
    """The missing turns that a resume redoes: those that the editor can still be shown."""
    is_too_late = thread.conclusion or any(turn.sections for turn in thread.turns)
    if is_too_late or thread.state not in WORKING:
        return []
    # With no research at all, the thread could only fail again.
    is_empty = not (thread.research or any(turn.task in IN_A_ROUND for turn in thread.turns))
    return [post for post in thread.missing if post.failure or (is_empty and not post.asked)]


def _rerun(change: Change, missing: list[Post]) -> str:
    thread = change.thread
    if any(not post.asked for post in missing):
        forget_comparison(change)
        if allows(thread.state, "reopen"):
            reopen(change)
    thread.discussion.posts = tuple(post for post in thread.posts if post not in missing)
    for post in missing:
        task: Task = "answer" if post.asked else "round" if post.role != "critic" else "object"
        if task == "object" and post.round == thread.discussion.round:
            # The critic is called again once the researchers' posts are there for it to see.
            thread.discussion.critic_called = False
        else:
            change.put(change.add_turn(post.seat, task).but(round=post.round, asked=post.asked))
        if task == "round":
            _hold_critic_back(change)
    return ", ".join(f"{post.seat} in round {post.round}" for post in missing)


def _hold_critic_back(change: Change) -> None:
    """If it has yet to close this round, it is called again once the posts are there."""
    thread = change.thread
    for turn in thread.turns:
        if (turn.task, turn.round) == ("object", thread.discussion.round):
            change.drop_turn(turn)
            thread.discussion.critic_called = False
