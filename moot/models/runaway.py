"""Noticing that a reply will never end."""

_STRETCH = 300
"""Characters. The rule under a wide table's heading is shorter."""
_REPEATS = 4
_LONGEST_PERIOD = 2000


def runs_away(text: str) -> bool:
    """Whether it ends in a long stretch of white space, or of the same words again and again."""
    if len(text) <= _STRETCH:
        return False
    end, start = text[-_STRETCH:], len(text) - _STRETCH
    earlier = text.rfind(end, max(0, start - _LONGEST_PERIOD), -1)
    return end.isspace() or (earlier >= 0 and text.endswith(text[earlier - start :] * _REPEATS))
