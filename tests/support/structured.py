"""A conclusion with every kind of block, read by the real parser."""

from moot.deliberation.closing import Grading
from moot.deliberation.gate import judge_conclusion
from moot.deliberation.plan import Step
from moot.evidence.prose import Shown, read_prose
from moot.evidence.records import Check, Passage, Search
from moot.store.snapshots import new_source
from tests.support.troubled_thread import START, troubled_thread, with_conclusion

CODE = (
    'for tide in tides:\n    if tide.height > 2 * 3:\n\t\tprint(f"{{x}} at 5%% ![a]")\n\n    n += 1'
)
QUOTED_CODE = "moor:\n    berth: north\n    lines: 4"
FORMULA, INLINE_FORMULA = r"d = \frac{h_0 + t}{2}", r"c = d - k_1^2"
MANUAL = f"To moor, write this.\n```yaml\n{QUOTED_CODE}\n```"
CONCLUSION = f"""\
The harbour is 14 metres deep at low water [S1]. So most coasters can enter.

## Berths

| Quay | Depth | Fee |
|---|---|---|
| North | 14 metres at low water [S1] | $5 or $10 a night |
| South | Dredged in 1997 [S2] | Perhaps `a \\| b` |

## What to do

1. Read the tide table.
   - Two ferries sail each day [S3].
     - They may be late.
   - It costs $5 while ${INLINE_FORMULA}$ holds for 2^3 boats.
2. Run this:

   ```python
{"".join(f"   {line}" if line.strip() else line for line in CODE.splitlines(keepends=True))}
   ```
3. Moor at the north berth with 4 lines [S5].

$$
{FORMULA}
$$
"""


def structured_thread(places, markdown=CONCLUSION, manual=MANUAL, locator="/notes/Port/Mooring.md"):
    """The troubled thread with this conclusion, and a note of the owner's as passage S5."""
    thread, snapshots = troubled_thread(places)
    source = new_source("note", str(locator), "Mooring", manual)
    snapshots.save(source, manual)
    thread.evidence.sources += (source,)
    passage = Passage(
        handle="S5", source=source.id, start=0, text=manual, heading="Lines: how many?"
    )
    thread.evidence.passages += (passage,)
    prose = read_prose(markdown, Shown(passages=thread.passages))
    sentences = tuple(
        _checked(s, f"K{100 + place}", passage) for place, s in enumerate(prose.sentences)
    )
    conclusion = with_conclusion(thread, blocks=prose.blocks, sentences=sentences).conclusion
    step = Step(
        id="Q3",
        question="How is a boat moored?",
        status="done",
        passages=("S5",),
        findings=tuple(s for s in sentences if any(c.passage == "S5" for c in s.citations)),
    )
    thread.plan.steps += (step,)
    search = Search(service="notes", query="mooring", outcome="found", step="Q3")
    thread.evidence.searches += (search,)
    thread.review.verdicts = ()
    first = tuple(claim.id for claim in conclusion.claims[:1])
    thread.closing.grades = (Grading(grade="pass", claims=first), Grading(grade="fail"))
    thread.closing.gate, _ = judge_conclusion(thread, START + 125)
    return thread, snapshots


def _checked(sentence, claim_id, manual):
    """As by a judge, who quotes only the code of the manual."""
    check = Check(verdict="stated", by="encoder", score=0.9)
    if "1997" in sentence.text:
        check = check.but(
            verdict="unsupported", score=0.1, reason="the passage says 1987, not 1997"
        )
    if sentence.handles == [manual.handle] and (start := manual.text.find(QUOTED_CODE)) >= 0:
        sentence = sentence.but(citations=(manual.quoted(start, start + len(QUOTED_CODE)),))
    return sentence.but(
        id=claim_id * (sentence.mark != "remark"), check=check if sentence.citations else None
    )
