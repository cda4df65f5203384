import pytest

from moot.config.panel import Ask, Panel
from moot.errors import UsageError
from moot.models.spec import ModelSpec
from tests.support.rig import write_config

SMALL = ["gemma-e2b", "granite-micro", "phi-4-mini", "ministral-3b", "qwen3.5-4b", "gemma-e2b"]
GENERALISTS = ["Analyst", "Pragmatist", "Explorer", "Investigator"]
PRODUCT = ["Source Scout", "Competitor Analyst", "Legal Reviewer", "Demand Researcher"]
TRIO = ["Analyst", "Skeptic", "Editor"]


@pytest.fixture
def seat(home):
    def seat(name=None, question="", model=None, **settings):
        write_config(home, **settings)
        return Panel.from_options().roster.bench(name, question, model)

    return seat


def names(bench):
    return [seat.name for seat in bench.researchers]


def models(bench):
    return [seat.model.label for seat in bench.seats]


@pytest.mark.parametrize(
    ("name", "researchers", "labels"),
    [
        ("starter", GENERALISTS, ["SmolLM3-3B"] * 6),
        ("small", GENERALISTS, SMALL),
        (
            "fast",
            GENERALISTS,
            ["gemma-26b", "nemotron-omni", "glm-flash", "qwen3.8", "qwen3.6", "gemma-26b"],
        ),
        (
            "deep",
            ["Scholar", "Theorist", "Empiricist", "Polymath"],
            ["gemma-31b", "muse-glimmer", "qwen3.8", "gpt-oss-120b", "qwen3.6", "gemma-26b"],
        ),
        ("product", PRODUCT, SMALL),
        ("auto", ["Analyst", "Investigator", "Pragmatist", "Explorer"], SMALL),
    ],
)
def test_each_built_in_bench_seats_its_panel(seat, name, researchers, labels):
    bench = seat(name.upper())
    assert (bench.name, names(bench), models(bench)) == (name, researchers, labels)
    assert (bench.critic.name, bench.editor.name) == ("Skeptic", "Editor")
    assert len({seat.prompt for seat in bench.seats}) == 6
    assert bench.editor.skills


def test_the_large_benches_have_room_for_long_posts_and_the_starter_says_what_it_is(seat):
    assert min(seat("fast").post_tokens, seat("deep").post_tokens) >= 1000
    (notice,) = seat("starter").notices
    assert "first try" in notice


def test_auto_seats_the_roles_that_fit_and_says_why(seat):
    bench = seat("auto", "Which licences and privacy duties apply to our competitors?")
    assert names(bench) == ["Legal Reviewer", "Competitor Analyst", "Analyst", "Investigator"]
    assert "Legal Reviewer is seated because the question mentions licences, privacy." in (
        bench.notices
    )
    assert any(notice.endswith("Analyst, Investigator.") for notice in bench.notices)


def test_auto_finds_a_role_that_the_owner_has_just_written(seat, home, save):
    save(home / "roles" / "vet.md", "---\ndescription: Treats cats and dogs.\n---\nYou are a vet.")
    assert names(seat("auto", "Why does my cat sneeze?"))[0] == "Vet"


@pytest.mark.parametrize(
    ("question", "extra"),
    [
        ("How should we design and analyse an invoicing tool?", []),
        ("Would players pay for a puzzle game?", ["Game Designer"]),
        ("Should our shop mint an NFT?", ["Token-Economy Analyst"]),
    ],
)
def test_product_adds_a_specialist_only_where_the_question_calls_for_one(seat, question, extra):
    assert names(seat("product", question)) == PRODUCT + extra


def test_product_writes_a_memo_unless_told_otherwise():
    panel = Panel.from_options(bench="product")
    assert panel.prepare(Ask(question="Sell it?"), "terminal")[0].format == "memo"
    assert panel.prepare(Ask(question="Sell it?", format="answer"), "x")[0].format == "answer"


@pytest.mark.parametrize("default", ["starter", "fast"])
def test_a_bench_without_models_borrows_the_default_benchs_with_its_lengths(seat, default):
    lender, borrower = seat(default), seat("product", bench=default)
    assert models(borrower) == models(lender)
    assert (borrower.post_tokens, borrower.actions) == (lender.post_tokens, lender.actions)


@pytest.mark.parametrize("name", ["product", "auto"])
def test_a_default_bench_without_models_borrows_from_small(seat, name):
    assert models(seat(name, bench="product")) == SMALL


def test_a_default_bench_lends_models_that_only_its_role_files_name(seat, home, save):
    for name, model in zip(TRIO, ("a/one", "b/two", "three.gguf"), strict=True):
        save(home / "roles" / f"{name}.md", f"---\nmodel: {model}\n---\nSpeak.")
    benches = {"mine": {"seats": TRIO, "post_tokens": 77}}
    bench = seat("product", bench="mine", benches=benches)
    assert models(bench) == ["one"] * 4 + ["two", "three"]
    assert bench.editor.model.source == str(home / "roles" / "three.gguf")
    assert bench.post_tokens == 77


def test_a_default_bench_that_names_only_some_models_lends_those(seat):
    benches = {"mine": {"seats": [{"role": "Analyst", "model": "a/one"}, "Skeptic", "Editor"]}}
    assert models(seat("product", bench="mine", benches=benches)) == ["one"] * 4 + SMALL[4:]


def test_a_seats_model_goes_before_its_roles_and_that_before_the_benchs(seat, home, save):
    save(home / "roles" / "vet.md", "---\nmodel: a/role\n---\nYou are a vet.")
    seats = ["Vet", {"role": "Vet", "name": "Second", "model": "a/seat"}, "Skeptic", "Editor"]
    bench = seat("x", benches={"x": {"seats": seats, "models": ["a/bench"]}})
    assert models(bench) == ["role", "seat", "bench", "bench"]


def test_the_owners_entries_replace_built_in_ones_in_any_letter_case(seat, owner):
    assert names(seat("small", benches={"Small": {"seats": TRIO}})) == ["Analyst"]
    bench = seat("small", models={"Gemma-E2B": "~/g.gguf"})
    assert bench.editor.model.source == str(owner / "g.gguf")


def test_every_model_that_a_question_could_call_for_counts_as_the_benchs(home, save):
    save(home / "roles" / "vet.md", "---\nmodel: a/vet\n---\nYou are a vet.")
    labels = {spec.label for spec in Panel.from_options().roster.models_of("auto")}
    assert labels == {*SMALL, "vet"}


@pytest.mark.parametrize(
    ("model", "is_tiny"),
    [
        ("HuggingFaceTB/SmolLM2-135M-Instruct", True),
        ("HuggingFaceTB/SmolLM2-1.7B-Instruct", True),
        ("/models/qwen2.5-0.5b-instruct-q8_0.gguf", True),
        ("HuggingFaceTB/SmolLM3-3B", True),
        ("bartowski/HuggingFaceTB_SmolLM3-3B-GGUF", False),
        ("someone/Qwen2.5-7B-Instruct-1M", False),
        ("someone/Mixed-8B-A1B", False),
        ("phi-4-mini", False),
        ("http://127.0.0.1:1/v1#smollm2-135m", True),
    ],
)
def test_one_very_small_model_gets_the_budgets_of_the_starter_bench(seat, model, is_tiny):
    bench, expected = seat(model=model), seat("starter" if is_tiny else "small")
    assert len(set(models(bench))) == 1
    assert (bench.actions, bench.post_tokens) == (expected.actions, expected.post_tokens)


def test_a_file_whose_name_gives_no_size_is_judged_by_its_bytes(seat, tmp_path, save):
    path = save(tmp_path / "model.gguf", b"GGUF")
    assert seat(model=str(path)).actions == seat("starter").actions
    with path.open("r+b") as file:
        file.truncate(2 * 10**9)
    assert seat(model=str(path)).actions > seat("starter").actions


def test_a_benchs_own_settings_hold_on_a_very_small_model(seat):
    config = {"seats": TRIO, "models": ["a/b-135M"], "actions": 7}
    assert seat("x", benches={"x": config}).actions == 7


def test_the_starters_notice_is_not_given_for_a_model_that_it_does_not_describe(seat):
    assert not any("one small" in notice for notice in seat("starter", model="a/b-70B").notices)


def test_a_shared_family_and_a_critic_who_grades_itself_are_warned_of(seat):
    assert seat("small").notices == ()
    assert "Investigator, Skeptic share the qwen model family" in seat("fast").notices[0]
    config = {"seats": TRIO, "models": ["a/one", "b/two", "b/two"], "notice": "Welcome."}
    welcome, warning = seat("x", benches={"x": config}).notices
    assert welcome == "Welcome." and "critic and the editor share a model" in warning


@pytest.mark.parametrize(
    ("source", "family"),
    [
        ("/m/Meta-Llama-3-8B.gguf", "llama"),
        ("/m/google_gemma-3-4b-it-Q4_K_M.gguf", "gemma"),
        ("/m/qwen_7b.gguf", "qwen"),
        ("http://127.0.0.1:1/v1#google/gemma-3", "gemma"),
    ],
)
def test_a_family_is_read_past_the_makers_name(source, family):
    assert ModelSpec(source=source).lineage == family


@pytest.mark.parametrize(
    ("copied", "source"),
    [
        ("https://huggingface.co/a/b-GGUF", "a/b-GGUF"),
        ("hf.co/a/b-GGUF:Q8_0", "a/b-GGUF:Q8_0"),
        ("https://huggingface.co/a/b/resolve/main/b.gguf?download=true", "a/b:b.gguf"),
    ],
)
def test_an_address_copied_from_the_hubs_site_is_a_hub_name(seat, copied, source):
    assert seat(model=copied).editor.model.source == source


@pytest.mark.parametrize(
    ("config", "key", "fix"),
    [
        ({"seats": ["Analyst", "Editor"]}, "seats", "no critic. Add one, such as Skeptic"),
        ({"seats": ["Analyst", "Skeptic"]}, "seats", "no editor. Add one"),
        ({"seats": []}, "seats", "no researcher. Add one"),
        ({"seats": ["analyst", *TRIO]}, "seats", "two seats are named Analyst. Give one another"),
        ({"seats": [*TRIO, {"role": "Skeptic", "name": "B"}]}, "seats", "Skeptic, B. Keep one"),
        ({"seats": [*TRIO, {"role": "Analyst", "name": "a/b"}]}, "seats", "cannot name a seat"),
        ({"seats": ["Analyst", "Sceptic", "Editor"]}, "seats", "Did you mean 'Skeptic'?"),
        ({"seats": TRIO, "if_called_for": ["Scolar"]}, "if_called_for", "mean 'Scholar'?"),
        ({"seats": TRIO, "models": ["gemma-26"]}, "models", "Did you mean 'gemma-26b'?"),
    ],
)
def test_a_bad_bench_is_reported_with_the_file_the_key_and_the_fix(seat, home, config, key, fix):
    with pytest.raises(UsageError) as raised:
        seat("x", benches={"x": config})
    assert str(raised.value).startswith(f"{home / 'config.yaml'}: in 'benches.x.{key}'")
    assert fix in str(raised.value)


def test_an_unknown_default_bench_is_traced_to_the_config_file(seat):
    with pytest.raises(UsageError, match=r"config\.yaml: in 'bench'.*Did you mean 'small'"):
        seat(bench="smal")


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("model: llama3:8b", r"skeptic\.md: in 'model', 'llama3:8b' is not a model"),
        ("role: researcher", r"Write `role: critic` in .*skeptic\.md"),
    ],
)
def test_a_fault_that_comes_from_a_role_file_is_traced_to_it(seat, home, save, header, message):
    save(home / "roles" / "skeptic.md", f"---\n{header}\n---\nDoubt.")
    with pytest.raises(UsageError, match=message):
        seat("starter")
