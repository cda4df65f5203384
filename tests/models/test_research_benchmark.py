from benchmarks.replay import ReplayingLoader
from moot.models.request import Completion, Usage
from moot.models.spec import ModelSpec
from tests.support.models import request


class Counting:
    """A loader and its model, whose every reply is new and takes 7 seconds."""

    notices = ()
    replies = 0

    def load(self, spec, share):
        return self

    def complete(self, request, watch):
        self.replies += 1
        return Completion(text=f"Reply {self.replies}", usage=Usage(model="m", seconds=7))


def test_a_later_run_replays_only_the_same_request_to_the_same_model_and_counts_its_time(tmp_path):
    model = Counting()

    def run(source, tail):
        loader = ReplayingLoader(model, tmp_path)
        reply = loader.load(ModelSpec(source=source), 1).complete(request(tail=tail), print)
        return reply.text, loader.seconds_saved

    assert run("a.gguf", "Why?") == ("Reply 1", 0)
    assert run("a.gguf", "Why?") == ("Reply 1", 7)
    assert run("a.gguf", "How?") == ("Reply 2", 0)
    assert run("b.gguf", "Why?") == ("Reply 3", 0)
