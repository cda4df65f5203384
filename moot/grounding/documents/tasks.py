"""Saying in words whether a task is done, since a model reads past an empty box."""

import re

_BOX = re.compile(r"(?:[-*•] +)?(?:\[([ xX/>-])\](?: +|$)|([☐☑☒]) *)")
_DONE = "Done"
_STATES = {"x": _DONE, "X": _DONE, "☑": _DONE, "☒": _DONE, "-": "Cancelled task (not done)"}
_OPEN = "Open task (not done)"


def with_task_state(line: str) -> str:
    """`[ ] Paid the tax` becomes `Open task (not done): Paid the tax`."""
    if not (box := _BOX.match(line)):
        return line
    task = line[box.end() :]
    # Several boxes on a line are the choices of a form.
    if re.search("[☐☑☒]", task):
        return line
    return task and f"{_STATES.get(box[1] or box[2], _OPEN)}: {task}"
