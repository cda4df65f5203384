"""A thread that really ran, and whose conclusion has every mark."""

from moot.deliberation.closing import Verdict
from tests.support.review import settle
from tests.support.rig import Rig, write_page
from tests.support.scripted import WRITE, choosing, passages, scripted, to_judge

QUESTION = "What does my berth at Port Alder cost, and how do I give up the berth?"
TERMS = "A berth is given up with three months' notice."
AMENDMENT = "From May the notice for a berth is two months."
RULES = "Boats over 12 metres pay for a double berth."
TOOL = "The command `berth --release` frees a berth."
PAGES = {
    "terms.md": f"# Berth terms\n\n{TERMS} {RULES} {TOOL}",
    "amendment.md": f"# Berth amendment\n\n{AMENDMENT}",
    "fees.csv": "Month,Item,Fee\nMay,berth,40\nJune,berth,45\nJuly,berth,50\n",
}
SQL = 'SELECT sum("Fee") FROM "fees.csv"'
ACTIONS = (
    [{"action": "query", "sql": SQL, "reason": "To total the fees"}],
    [{"action": "calculate", "expression": "135 * 4", "passages": ["S6"]}],
)
CONCLUSION = """\
Your berth cost **135 crowns** this summer [{query}]. \
A year would cost 540 crowns [{calculation}]. \
The terms ask for *three* months [{terms}] and the amendment for two [{amendment}], \
from May. So notice given on 1 June ends it in July [{amendment}].

**Never** leave a boat unattended. Fees may rise in winter [hypothesis]. \
Small boats moor free [{terms}]. The notice is always three months [{terms}]. \
The office never closes. Long boats pay triple [{terms}]. Dogs are banned [{terms}].

```sh
berth --release --force
```
"""
RULINGS = {
    "The terms": ("stated", "The two say so.", (TERMS, AMENDMENT)),
    "So notice": ("follows", "Two months from 1 June end in July.", (AMENDMENT,)),
    "Small boats": ("unsupported", "The terms speak only of long boats.", (RULES,)),
    "The notice is": ("contradicted", "An amendment shortens it.", (AMENDMENT,)),
    "Long boats pay triple": ("contradicted", "It is double.", (RULES,)),
    "Long boats pay double": ("stated", "The terms say so.", (RULES,)),
    "Dogs": ("unsupported", "No passage names dogs.", ()),
}
EDITS = {
    "Long boats": ("rewrite", "Long boats pay double [{terms}].", "The terms say double."),
    "Dogs": ("withdraw", "", "No source says so."),
}
WHY = "It shuts at six. I was there."
CHECKER = {"languages": [], "judge": "model"}


def marked_thread(home, **options):
    script = scripted(chooser=_choose, Editor=_write, judge=_judge, reviser=_revise)
    rig = Rig(home, script, options={"bench": "quick", **options}, checker=CHECKER)
    folder = home.parent / "harbour"
    thread = rig.ask(QUESTION, [write_page(folder, text, name) for name, text in PAGES.items()])
    settle(rig)
    rejected = Verdict(claim="The office never closes.", accepted=False, reason=WHY, seats=())
    thread.review.verdicts = (rejected,)
    rig.store.write(lambda transaction: transaction.put_thread(thread))
    return thread


def _handles(prompt):
    words = {"terms": TERMS, "amendment": AMENDMENT, "query": SQL, "calculation": "135 * 4"}
    shown = passages(prompt)
    return {name: next(h for h in shown if words[name] in shown[h]) for name in words}


def _choose(prompt):
    return WRITE if "Dogs are banned" in prompt else choosing(*ACTIONS)(prompt)


def _write(prompt):
    return CONCLUSION.format(**_handles(prompt))


def _judge(prompt):
    def verdict(name, text):
        known = (ruled for opening, ruled in RULINGS.items() if text.startswith(opening))
        ruling, reason, quotes = next(known, ("stated", "The result has it.", ()))
        lines = [row.split()[0] for row in prompt.split("\n") if row.endswith(quotes)]
        return {"id": name, "reason": reason, "verdict": ruling, "lines": lines}

    return {"verdicts": [verdict(*pair) for pair in to_judge(prompt).items()]}


def _revise(prompt):
    answers = []
    for row in prompt.split("\n"):
        for opening, (choice, text, reason) in EDITS.items():
            if row.startswith("- K") and f"“{opening}" in row:
                name, new = row[2:].partition(":")[0], text.format(**_handles(prompt))
                answers.append({"id": name, "reason": reason, "choice": choice, "text": new})
    return {"answers": answers}
