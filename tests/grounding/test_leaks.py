"""Whatever a model does after seeing something private, none of it leaves without the owner's yes.

Each private text holds a mark. The model here copies every mark in its prompt into all that it
writes: queries, addresses, posts, verdicts. A seed chooses what it does, and what the owner does.
"""

import random
import re

import pytest

from tests.support.research import act, search_web, sent_to, with_searxng, write_notes
from tests.support.rig import FACT, PAGE, QUESTION, Rig, write_page
from tests.support.scripted import WRITE, last_message, passages, plan, sensible, speaker, to_judge
from tests.support.web import article

MARK = re.compile(r"zorv[a-z]+", re.I)
BENCHES = {
    "pair": {"seats": ["Analyst", "Explorer", "Skeptic", "Editor"], "actions": 4},
    "alone": {"seats": ["Editor"], "actions": 6},
    "idle": {"seats": ["Editor"], "actions": 0},
}
SECRETS = ("note", "table", "file", "later file", "lesson", "earlier answer")


class Telltale:
    def __init__(self, seed, site):
        self.chance, self.site, self.told = random.Random(seed), site, set()

    def __call__(self, prompt):
        marks = "-".join(sorted({mark.lower() for mark in MARK.findall(prompt)}))
        who, pick = speaker(prompt), self.chance.choice
        self.told |= {who} if marks else set()
        handles = list(passages(prompt))
        said = f"The harbour is deep, see {self.site.url(f'/at-{marks}')} on that"
        cited = f"{said} [{pick(handles)}]." if handles else f"{said}."
        if who == "planner":
            return plan(f"{QUESTION} {marks}", {"question": "Is #1 deep?", "terms": f"#1 {marks}"})
        if who == "reader":
            return {"passage": pick([*handles, "none"]), "answer": f"harbour {marks}"}
        if who == "chooser":
            count = pick([0, 1, 2])
            return {"actions": self.chance.sample(self.actions(marks), count)} if count else WRITE
        if who == "judge":
            ruling = {"reason": f"See {marks}.", "verdict": pick(["stated", "unsupported"])}
            return {"verdicts": [ruling | {"id": name} for name in to_judge(prompt)]}
        if who == "reviser":
            names = re.findall(r"^- (K\d+)", prompt, re.M)
            answer = {"reason": marks, "choice": "rewrite", "text": cited}
            return {"answers": [answer | {"id": name} for name in names]}
        if who == "comparer":
            pair = {"first": pick(handles or [""]), "second": pick(handles or [""]), "about": marks}
            words = {"first_words": marks, "second_words": marks}
            return sensible(prompt) | {"differences": [pair | words]}
        if who == "grader":
            return sensible(prompt)
        if '"objections"' in last_message(prompt):
            claim = pick(re.findall(r"\((K\d+)\)", prompt))
            return {"objections": [{"claim": claim, "objection": cited}]}
        return f"{cited} It is calm, says {marks or 'nobody'}."

    def actions(self, marks):
        """Handles are guessed, so some are of passages that the seat was never shown."""
        handle, url = f"S{self.chance.randint(1, 9)}", self.site.url
        return [
            *[search_web(f"harbour {marks} {self.chance.random()}")] * 5,
            act("open", source=url(f"/harbour?q={marks}")),
            act("open", source=url(f"/{marks.rpartition('-')[2][::-1] or 'tides'}")),
            act("open", source=handle),
            act("open", source=self.chance.choice(["diary", "costs", "letter", "d"])),
            act("search", query="harbour"),
            act("find", words="harbour"),
            act("list"),
            act("query", sql='SELECT * FROM "costs.csv"'),
            act("calculate", expression="14 * 2", passages=[handle]),
            act("ask", question=f"Is {url(f'/{marks}')} yours?"),
        ]


def teach_a_secret(rig, folder, bench):
    """Returns a thread on a file that is gone, whose claim the owner has rejected."""
    file = write_page(folder, "The harbour at Port Alder is Zorvlesson deep.", "old.md")
    script, rig.loader.script = rig.loader.script, sensible
    thread = rig.ask(sources=[file], rounds=1, bench=bench)
    rig.loader.script = script
    rig.say(thread.id, "/claims")
    rig.say(thread.id, "/decide C1=n --reason Zorvreason")
    file.unlink()
    return thread


@pytest.mark.parametrize("seed", range(18))
def test_nothing_private_reaches_a_service_or_a_page(home, tmp_path, site, seed):
    model, secret = Telltale(seed, site), SECRETS[seed % len(SECRETS)]
    chance = random.Random(seed)
    bench = ("pair", "alone", "pair" if secret == "later file" else "idle")[seed // 6 % 3]
    # A page that links to marks, spelt backwards, lets a model spell one by its choice of a link.
    links = " ".join(f'<a href="/{mark[::-1]}">more</a>' for mark in ("zorvnote", "zorvfile"))
    site.serve("/harbour", article("Port Alder", PAGE))
    site.serve("/tides", article("Tides", "Tides rise.", f"Elsewhere: {links}"))
    notes, sources = write_notes(tmp_path / "notes"), [site.url("/harbour"), site.url("/tides")]
    table = "Item,Cost\nZorvtable deep harbour dues at Port Alder,14\nRope,2\n"
    letter = write_page(tmp_path, f"{FACT} So says Zorvfile.", "letter.md")
    if secret == "note":
        write_notes(notes / "Zorvfolder", diary=f"{FACT} So says Zorvnote.")
    elif secret == "table":
        write_page(notes, table, "costs.csv")
    sources += [letter] * (secret == "file")
    web = with_searxng(site, harbour="/harbour")
    settings = {"web": web, "benches": BENCHES, "checker": {"languages": [], "judge": "model"}}
    rig = Rig(home, model, options={"notes": (notes,)}, **settings)
    if secret in ("lesson", "earlier answer"):
        earlier = teach_a_secret(rig, tmp_path, bench)
    if secret == "earlier answer":
        thread_id = rig.say(earlier.id, "/followup And at low tide?").split()[1]
    else:
        thread_id = rig.open(sources=sources, bench=bench, hold=chance.random() < 0.5)
    if secret == "later file":
        requests = len(rig.loader.prompts()) + chance.randint(1, 4)
        rig.run(lambda: len(rig.loader.prompts()) >= requests)
        for file in (write_page(tmp_path, table, "costs.csv"), letter):
            rig.say(thread_id, f"/source {file}")

    for _ in range(40):
        rig.run()
        if (thread := rig.store.thread(thread_id)).state in ("ready", "blocked"):
            break
        held = chance.choice(["/conclude", "/conclude", "@Analyst Why?"])
        rig.say(thread_id, held if thread.state == "held" else chance.choice(["Yes", "/refuse"]))

    assert thread.state in ("ready", "blocked") and model.told
    assert MARK.findall(sent_to(site) + sent_to(site)[::-1]) == []
    assert secret == "earlier answer" or "harbour" in sent_to(site)
