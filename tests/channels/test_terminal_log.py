from rich.console import Console

from moot.channels.terminal import Terminal
from moot.client.session import Session
from moot.store.messages import Progress, RunningTurn
from moot.store.presence import publish_progress
from tests.support.rig import Rig


def test_a_log_has_a_line_for_each_speaker_and_for_a_wait_on_a_server(home, capsys):
    rig = Rig(home)
    thread_id = rig.open()
    with Session(rig.panel) as session:
        session.watch(thread_id)
        terminal = Terminal(session, Console(), thread_id)
        for doing in ("waiting for its busy server (503: Loading)", "reading", "writing"):
            turns = (RunningTurn(key="t1", seat="Editor", doing=doing),)
            line = f"Grounding: Editor is {doing}"
            progress = Progress(thread=thread_id, line=line, seat="Editor", turns=turns)
            publish_progress(rig.panel.places, [progress])
            terminal._show_progress(None)
    assert capsys.readouterr().err.splitlines() == [
        "… Grounding: Editor is waiting for its busy server (503: Loading)",
        "… Grounding: Editor is speaking",
    ]
