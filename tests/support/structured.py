"""A conclusion with every kind of block, read by the real parser."""

from moot.deliberation.gate import judge_conclusion
from moot.deliberation.plan import SubQuestion
from moot.evidence.prose import Shown, read_prose
from moot.evidence.records import Passage, Search, Support
from moot.store.snapshots import new_source
from tests.support.troubled_thread import START, troubled_thread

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
3. Moor at the north berth with 4 lines [S5 "{QUOTED_CODE}"].

$$
{FORMULA}
$$
"""


def structured_thread(places, markdown=CONCLUSION, manual=MANUAL, locator="/notes/Port/Mooring.md"):
    """The troubled thread with this conclusion, and a note of the owner's as passage S5."""
    thread, snapshots = troubled_thread(places)
    source = new_source("note", str(locator), "Mooring", manual)
    snapshots.save(source, manual)
    thread.sources.append(source)
    thread.passages.append(
        Passage(handle="S5", source=source.id, start=0, text=manual, heading="Lines: how many?")
    )
    prose = read_prose(markdown, Shown(passages=thread.passages))
    sentences = tuple(_checked(s, f"K{100 + place}") for place, s in enumerate(prose.sentences))
    thread.posts[-1] = thread.conclusion.but(blocks=prose.blocks, sentences=sentences)
    step = SubQuestion(
        id="Q3",
        question="How is a boat moored?",
        status="done",
        passages=("S5",),
        findings=tuple(s for s in sentences if any(c.passage == "S5" for c in s.citations)),
    )
    thread.plan.append(step)
    thread.searches.append(Search(service="notes", query="mooring", outcome="found", step="Q3"))
    thread.verdicts = []
    thread.gate = judge_conclusion(thread, START + 125)
    return thread, snapshots


def _checked(sentence, claim_id):
    is_wrong = "1997" in sentence.text
    reason = "the passage says 1987, not 1997" * is_wrong
    support = Support(
        supported=not is_wrong, score=0.1 if is_wrong else 0.9, quote="", reason=reason
    )
    return sentence.but(
        id=claim_id * (sentence.mark != "remark"), support=support if sentence.citations else None
    )
