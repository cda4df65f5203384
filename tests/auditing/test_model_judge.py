"""`--model`, with a scripted server."""

import json
from pathlib import Path

import pytest

import moot as package
from moot.deliberation.review import revision
from moot.tasks.trial import trial
from moot.vault.filing import file_note
from tests.support.entailment import sound_judge
from tests.support.review import moot
from tests.support.rig import FACT, Rig, write_config
from tests.support.scripted import ScriptedServer, judging, passages, to_judge
from tests.support.web import article

PRICE = "A ticket costs 14 crowns."
APPLIED, WRONG = "Your family will pay less than a hundred.", "Tickets are free."


def rule(text):
    return "contradicted" if text.startswith(WRONG) else "follows", ["S1.2"]


@pytest.fixture
def model(home, server):
    write_config(home, checker={})
    with ScriptedServer(sound_judge(rule)) as model:
        yield model


@pytest.fixture
def text(tmp_path):
    (tmp_path / "ferry.md").write_text(f"The ferry leaves hourly. {PRICE} Dogs may come.")
    (tmp_path / "text.md").write_text(
        f"{APPLIED}[^1] {WRONG}[^1] It is fun.\n\n[^1]: [F](ferry.md)"
    )
    return tmp_path / "text.md"


def audited(text, model):
    outcome = moot("audit", str(text), "--model", model.source, "--json")
    return [(row["verdict"], row["judge"]) for row in json.loads(outcome.out)], outcome


def test_a_model_that_passes_the_trial_judges_and_takes_it_once(text, model):
    rows, outcome = audited(text, model)
    assert rows == [("supported", "scripted"), ("unsupported", "scripted"), ("uncited", "")]
    good, bad, _ = json.loads(outcome.out)
    assert (good["quote"], good["score"], bad["quotes"]) == (PRICE, None, [PRICE])
    assert (bad["reason"], outcome.status) == ("It is contradicted", 3)
    html = Path(outcome.err.split("Report: ")[1].strip()).read_text()
    assert f"<mark>{PRICE}</mark>" in html
    assert all("scripted judged. It scored 24 of 24" in said for said in (outcome.err, html))

    found = package.audit(text, model=model.source)
    assert [row.model_dump() for row in found] == json.loads(outcome.out)
    assert len(model.prompts) == len(trial().cases) + 2


def test_a_model_that_fails_the_trial_does_not_judge(text, model):
    model.script = judging(lambda _: "stated")
    rows, outcome = audited(text, model)
    assert rows[:2] == [("unsupported", "encoder")] * 2
    assert "The encoder judged. scripted scored 12 of 24" in outcome.err


@pytest.mark.parametrize(
    ("who", "judge", "asked"), [("model", "scripted", 1), ("encoder",) * 2 + (0,)]
)
def test_the_setting_overrides_the_trial(home, text, model, who, judge, asked):
    write_config(home, checker={"judge": who})
    rows, outcome = audited(text, model)
    assert (rows[0][1], len(model.prompts)) == (judge, asked) and "`judge`" in outcome.err


def test_what_the_model_gives_no_verdict_on_goes_to_the_encoder(home, text, model):
    write_config(home, checker={"judge": "model"})
    model.script = lambda _: "Nonsense."
    rows, outcome = audited(text, model)
    assert rows[:2] == [("unsupported", "encoder")] * 2
    assert "no verdict on 2 sentences" in outcome.err


def test_invented_quoted_words_do_not_pass(text, model):
    text.write_text("It is “the cheapest ferry around”. [F](ferry.md)")
    assert audited(text, model)[0] == [("unsupported", "scripted")]


def test_a_long_source_is_shown_by_its_most_relevant_passages(home, text, model):
    write_config(home, checker={"judge": "model"})
    halls = [f"## Hall {n}\n\n" + f"Hall {n} has the usual displays. " * 20 for n in range(200)]
    halls[120] = f"## Prices\n\n{PRICE}"
    text.with_name("ferry.md").write_text("\n\n".join(halls))
    text.write_text("Three tickets cost 42 crowns. [F](ferry.md)")
    audited(text, model)
    (prompt,) = model.prompts
    assert PRICE in "".join(passages(prompt).values()) and len(prompt) < 10_000


def test_a_long_paragraph_is_judged_in_several_requests(home, text, model):
    write_config(home, checker={"judge": "model"})
    text.write_text(f"{APPLIED}[^1] " * 12 + "\n\n[^1]: [F](ferry.md)")
    assert audited(text, model)[0] == [("supported", "scripted")] * 12
    assert [len(to_judge(prompt)) for prompt in model.prompts] == [10, 2]


def test_a_model_that_is_not_there_is_an_error(text, tmp_path):
    outcome = moot("audit", str(text), "--model", str(tmp_path / "absent.gguf"))
    assert outcome.status and not outcome.out and "absent.gguf" in outcome.err


@pytest.mark.parametrize(
    ("ruling", "verdict"), [("stated", "reworded"), ("contradicted", "unsupported")]
)
def test_it_judges_a_source_that_has_changed(home, server, model, ruling, verdict):
    rig, now = Rig(home), "Soundings off the quay give forty-six feet."
    thread = rig.ask(sources=[server.serve("/port", article("Port", FACT))], bench="quick")
    file_note(rig.panel, thread.id, revision(thread), rig.panel.vault, None)
    server.serve("/port", article("Port", now))
    model.script = sound_judge(lambda _: ruling)

    outcome = moot("recheck", "--model", model.source, "--json")

    (row,) = json.loads(outcome.out)
    assert (row["verdict"], row["judge"]) == (verdict, "scripted") and now in row["now"]
    assert "scripted judged" in outcome.err


def test_doctor_and_models_show_the_remembered_score(home, text, model):
    write_config(
        home,
        checker={},
        bench="own",
        benches={"own": {"seats": ["editor"], "models": [model.source]}},
    )

    def shown():
        findings = json.loads(moot("doctor", "--quick", "--no-web", "--json").out)
        (bench,) = [b for b in json.loads(moot("models", "--json").out)["benches"] if b["default"]]
        (detail,) = [finding["detail"] for finding in findings if finding["check"] == "judge"]
        assert detail in moot("models").out
        return detail, bench["judge"]["trial"]

    detail, score = shown()
    assert "has not taken" in detail and score is None
    audited(text, model)
    detail, score = shown()
    assert "24 of 24" in detail and "It judges" in detail and score["model"] == 24
