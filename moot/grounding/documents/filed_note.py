"""The conclusion in a note that moot filed. The rest of it is moot's own wording."""

import re

END_OF_CONCLUSION = "<!-- end of conclusion -->"
"""Only what stands before it is indexed."""

_END = re.compile(rf"^{END_OF_CONCLUSION}[ \t]*$", re.MULTILINE)
_END_WITHOUT_MARK = re.compile(r"^(?:## |\[\^[^\]\s]+\]:)", re.MULTILINE)
_OPENING = re.compile(r"\A\s*(?:# .*\n\s*)?(?:> \[!.*(?:\n>.*)*\s*)*")
_STRUCK = re.compile(
    r"(?:⚠ Contradicted: )?~~(?:`[^`\n]*`|[^`\n])+?~~(?:\[\^\d+\])* "
    r"(?:⟨(?:`[^`]*`|[^`⟩])*⟩|\*\(rejected by the owner.*?\)\*)"
)


def conclusion_of(body: str) -> str:
    """Without the claims that were rejected or contradicted."""
    body = _OPENING.sub("", body, 1)
    end = _END.search(body) or _END_WITHOUT_MARK.search(body)
    return _STRUCK.sub("", body[: end.start()] if end else body)
