"""A thread is the same thread, whichever back end runs its model."""

from moot.models.engine import EngineSettings
from moot.models.loader import ModelLoader
from tests.support.rig import FACT, Rig
from tests.support.scripted import ScriptedServer, choosing, scripted, sensible, speaker

LOOKING = scripted(chooser=choosing([{"action": "find", "words": "dredged"}]))


def on_a_server(home, server):
    """With the context of the scripted model, and no thinking, which is a back end's own work."""
    models = {"served": {"source": server.source, "context": 100_000}}
    loader = ModelLoader(EngineSettings())
    return Rig(home, loader=loader, options={"model": "served"}, models=models)


def test_the_same_thread_sends_the_same_prompts_in_process_and_to_a_server(home):
    rig = Rig(home, LOOKING, options={"model": "/models/one.gguf"})
    assert rig.ask(rounds=2).state == "ready"
    with ScriptedServer(LOOKING) as server:
        assert on_a_server(home, server).ask(rounds=2).state == "ready"
    assert server.prompts == rig.loader.prompts()
    assert {"planner", "chooser", "Analyst", "Skeptic", "Editor"} <= set(
        map(speaker, server.prompts)
    )


def test_a_thread_resumes_after_a_broken_server_and_repeats_no_finished_turn(home):
    def breaking(prompt):
        if len(server.prompts) > 4:
            raise ConnectionResetError
        return sensible(prompt)

    with ScriptedServer(breaking) as server:
        rig = on_a_server(home, server)
        thread = rig.ask(rounds=1)
        assert thread.state == "failed" and "127.0.0.1" in thread.reason
        answered, server.script = server.prompts[:3], sensible
        server.prompts.clear()
        rig.say(thread.id, "/retry")
        rig.run()
    thread = rig.store.thread(thread.id)
    assert (thread.state, thread.missing) == ("ready", [])
    assert FACT in thread.conclusion.words
    assert not set(answered) & set(server.prompts)
