"""Telling the files that hold credentials, which no prompt should."""

import re
from pathlib import PurePosixPath

_WORD = r"(?:credentials?|secrets?|passwords?|passwd|(?:api|private|access)[-_ ]?keys?)"
_NAMED = re.compile(
    rf"(?<![a-z])(?:{_WORD}|service[-_]?account|kubeconfig|(?:recovery|backup)[-_ ]codes)(?![a-z])"
)
_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".xml", ".tf")
_LISTS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_TYPED = (".md", ".txt", ".org", ".docx", ".odt", ".rtf")
# A manual shows how a key begins. Only a real one goes on.
_KEY = re.compile(
    r"PRIVATE KEY(?: BLOCK)?-----(?s:.{0,200}?)[A-Za-z0-9+/]{60}|PuTTY-User-Key-File-\d: "
    r"|\b(?:AGE-SECRET-KEY-1|gh[pousr]_|github_pat_|glpat-|xox[abp]-|[sr]k_live_|sk-|hf_|AIza)"
    r"(?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{30}"
)
_SETTING = re.compile(
    r"""(?:passw(?:or)?d|secret|token|(?:api|access|private|secret)[-_]?key)["']?[ \t]*[:=>]"""
    r"""[ \t]*["']?(?!null\b|none\b|true\b|false\b|var\.)[^\s"'$<{%!*][^\s"']{3}""",
    re.IGNORECASE,
)
_PASSWORD_COLUMN = re.compile(r"(?:^|\| )(?:\w+[_ ])?password: (?!\(empty)", re.I | re.M)


def holds_secrets(path: str, text: str) -> bool:
    """By its name, or by a key, a token or a password in it. Prose about passwords is none."""
    file = PurePosixPath(path.lower())
    if file.suffix in (*_SETTINGS, *_LISTS):
        field = _SETTING if file.suffix in _SETTINGS else _PASSWORD_COLUMN
        if _NAMED.search(str(file)) or field.search(text):
            return True
    is_named = file.suffix in _TYPED and _NAMED.fullmatch(file.stem.removeprefix("my "))
    return bool(is_named or _KEY.search(text))
