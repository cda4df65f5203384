"""Asking a model for a plan. It sees no passage, so its steps hold no word of a note."""

from moot.deliberation.thread import Parent, Thread
from moot.evidence.markup import defuse
from moot.models.request import Move
from moot.prompts.task import Task
from moot.text.words import shorten

CONTRACT = (
    "You plan research. You break a question into short search questions, and never answer them. "
    "Write them in the language of the question, and add no name that it does not give."
)
EXAMPLES = """\
Give a short title. Copy the first thing that the owner asks after "Ask:", and give its steps. \
Only if the owner asks a second thing, do the same for that. A step asks for one fact, and can be \
understood alone. After it you may give other words in which a manual would say it. \
Write #1 for the answer to step 1. If the owner wants advice on a choice, list the \
options, and then the owner's criteria and one more that an expert would check.

Question: Why did our cellar flood in March, and who repaired the damage?
Title: The cellar flood in March
Ask: Why did our cellar flood in March
1. Why did the cellar flood in March?
Synonyms: basement, water, leak
Ask: who repaired the damage
2. Who repaired the flooded cellar?
Synonyms: builder, mended, restored

Question: Which river runs through the town where the painter of Harbour at Dusk was born?
Title: The birthplace of Harbour at Dusk's painter
Ask: Which river runs through the town where the painter of Harbour at Dusk was born
1. Who painted Harbour at Dusk?
2. In which town was #1 born?
3. Which river runs through #2?

Question: We run a bakery. Should we buy a gas or an electric oven? Running costs matter most.
Title: Gas or electric oven for a bakery
Ask: Should we buy a gas or an electric oven
Options: gas oven; electric oven
Criteria: running costs; maintenance

Question: Which was built first, the Alder Bridge or Fenwick Mill?
Title: The Alder Bridge and Fenwick Mill
Ask: Which was built first, the Alder Bridge or Fenwick Mill
1. When was the Alder Bridge built?
2. When was Fenwick Mill built?

Question: We heat our greenhouse with an LPG burner. Can I leave it on at night, what does it cost \
to run, and how do I keep the damp down?
Title: Heating a greenhouse with LPG
Ask: Can I leave it on at night
1. Is an LPG burner safe in a greenhouse at night?
Synonyms: liquefied petroleum gas, heater, unattended, overnight
Ask: what does it cost to run
2. What does an LPG greenhouse burner cost to run?
Synonyms: fuel consumption, price
Ask: how do I keep the damp down
3. How can the humidity in a greenhouse be reduced?
Synonyms: condensation, moisture, ventilation

Question: when did the alder bridge open
Title: The opening of the Alder Bridge
Ask: when did the alder bridge open
1. When did the Alder Bridge open?

Question: Are Fenwick Mill and Orley Tower both made of brick?
Title: Fenwick Mill and Orley Tower
Ask: Are Fenwick Mill and Orley Tower both made of brick
1. What is Fenwick Mill made of?
2. What is Orley Tower made of?

Question: The composer of the 1994 film Salt Road founded which orchestra?
Title: The orchestra of Salt Road's composer
Ask: The composer of the 1994 film Salt Road founded which orchestra
1. Who composed the score of the 1994 film Salt Road?
2. Which orchestra did #1 found?

"""
CASE_AGAINST = "drawbacks and limits"
_PLAN_LINE = r"\W*(?:\d|Ask|Synonyms|Options|Criteria)"
"""After its plan, a small model goes on to answer the question."""


def planning_task(thread: Thread) -> Task:
    question, parent = " ".join(thread.brief.question.split()), thread.brief.parent
    line = Move(tokens=60, sentences=1, cite=False, new_line=True)
    steps = line.but(lead="Ask:", tokens=160 + len(question) // 2, sentences=100, lines=_PLAN_LINE)
    moves = (line.but(lead="Title:"), steps)
    if parent is None:
        return Task(f"Plan this one in the same way.\n\nQuestion: {defuse(question)}", moves)
    text = (
        f"The owner asked before: {defuse(parent.question)}\n"
        f"{_earlier_answer(parent)}\n\n"
        f"Now the owner follows up: {defuse(question)}\n\n"
        'First write "Meaning:" and the follow-up as one full question that needs no earlier '
        "one. Then plan that question in the same way."
    )
    return Task(text, (line.but(lead="Meaning:"), *moves))


def _earlier_answer(parent: Parent) -> str:
    return f"The answer was: {defuse(shorten(' '.join(parent.conclusion), 600))}"
