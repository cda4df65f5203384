"""A real Ollama with its default settings, whose context is then 4,096 tokens."""

import pytest

from moot.errors import MootError
from moot.models.request import PromptTooLong
from moot.models.server import ServerModel
from moot.models.spec import ModelSpec
from moot.setup.running_servers import find_servers
from tests.support.endless_thinker import ANSWER, OLLAMA_TEMPLATE, write_endless_thinker
from tests.support.models import request
from tests.support.real_servers import ollama
from tests.support.replies import assert_enforced, assert_thinks_first

pytestmark = pytest.mark.slow
# The models are too small to share out between threads.
ONE_THREAD = {"parameters": {"num_thread": 1}}


@pytest.fixture(scope="module")
def address(tmp_path_factory, thinker, real):
    home = tmp_path_factory.mktemp("ollama")
    short = write_endless_thinker(home / "short.gguf", context=4096)
    models = {
        "thinker": (thinker, {"template": OLLAMA_TEMPLATE, **ONE_THREAD}),
        "short": (short, {"template": "{{ .System }} {{ .Prompt }}", **ONE_THREAD}),
        "smollm2": (real, ONE_THREAD),
    }
    with ollama(home, **models) as address:
        yield f"{address}/v1"


def complete(source, turn):
    doings = set()
    model = ServerModel(ModelSpec(source=source), timeout=300)
    return model.complete(turn, lambda doing, _: doings.add(doing)), doings


def test_all_of_a_prompt_beyond_the_default_context_is_read(address):
    completion, _ = complete(f"{address}#thinker", request("Be plain. " * 600))
    assert (completion.text, completion.notices) == ("".join(ANSWER), ())
    assert completion.usage.prompt_tokens > 4096


def test_a_prompt_beyond_what_the_model_was_trained_for_is_refused(address):
    # This model takes three times the tokens that moot reckons with, so only Ollama can tell.
    with pytest.raises(PromptTooLong):
        complete(f"{address}#short", request("word " * 1200))


def test_a_schema_is_enforced_in_the_order_of_its_fields(address):
    assert_enforced(ServerModel(ModelSpec(source=f"{address}#smollm2"), timeout=300))


def test_a_model_thinks_and_then_keeps_to_a_schema(address):
    assert_thinks_first(ServerModel(ModelSpec(source=f"{address}#thinker"), timeout=300))


def test_thinking_is_off_or_ends_at_its_budget(address):
    (plain, doings), (thought, thoughtful_doings) = (
        complete(f"{address}#thinker", request(thinking_tokens=budget, tokens=400))
        for budget in (0, 50)
    )
    assert plain.text == thought.text == "".join(ANSWER)
    assert "thinking" not in doings and "thinking" in thoughtful_doings
    assert 50 < thought.usage.completion_tokens < 100


def test_a_model_that_cannot_think_answers_a_turn_that_allows_it(address):
    turn = request(thinking_tokens=2, tokens=2)
    completion, doings = complete(f"{address}#smollm2", turn)
    assert completion.text and "thinking" not in doings


def test_a_mistyped_name_is_answered_with_those_that_it_has(address):
    with pytest.raises(MootError, match=r"no model 'tinker'.*thinker:latest"):
        complete(f"{address}#tinker", request())


def test_init_finds_its_models_with_their_sizes(address, real):
    (server,), _ = find_servers([address])
    sizes = {offer.id: offer.size for offer in server.offers}
    assert (server.name, len(sizes)) == ("Ollama", 3)
    assert sizes["smollm2:latest"] >= real.stat().st_size
