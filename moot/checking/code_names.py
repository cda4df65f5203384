"""The commands, options and settings in a block of code that no source has."""

import re
from collections.abc import Iterator, Sequence

from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.token import Comment, String, is_token_subtype
from pygments.util import ClassNotFound

from moot.evidence.records import Block

_SHELLS = ("bash", "sh", "shell", "zsh", "console")
_WITHOUT_VARIABLES = re.compile(r".*sql.*|postgres|ini|cfg|toml|ya?ml|text")
_OPTION = r"(?<![\w-])--?[A-Za-z][\w-]*"
_SETTING = r"(?<![\w$<{/.-])[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+(?![\w/>}]|\.\w)"
_MEMBER = r"(?<=[\w)]\.)(?<!self\.)(?<!this\.)[A-Za-z_]\w*"
_COMMAND = re.compile(
    r"(?:^|[|;&])\s*(?:(?:\$|sudo|if|then|else|while|do|\w+=\S*) +)*+"
    r"([a-z][\w.-]*)(?![^\s;])([^|;&\n]*)",
    re.MULTILINE,
)
_EVERYDAY = "for do done then else fi cd echo printf export set source exit test ls cat cp mv mkdir"
"""A manual takes these commands for granted, with their options."""
_DEFINED = re.compile(r"(?i)\b(?:def|class|function|as|create (?:\w+ )?(?:table|index)) +(\w+)")
_BUILT_IN = frozenset(name for kind in (str, list, dict, set) for name in dir(kind))


def unsourced(block: Block, sources: Sequence[str]) -> tuple[str, ...]:
    def is_known(name: str) -> bool:
        # Short options may be run together, as in `-avz`.
        apart = [f"-{letter}" for letter in name[1:]] if re.fullmatch(r"-\w{2,}", name) else []
        return _occurs(name, sources) or (bool(apart) and all(_occurs(o, sources) for o in apart))

    return tuple(name for name in dict.fromkeys(_names_in(block)) if not is_known(name))


def _occurs(name: str, sources: Sequence[str]) -> bool:
    # A manual writes `--[no-]force` for both forms.
    spelt = re.sub(r"^\\-\\-(no\\-)?", _either_form, re.escape(name))
    pattern = re.compile(rf"(?<!\w){spelt}(?![\w-])", 0 if name.startswith("-") else re.IGNORECASE)
    return any(map(pattern.search, sources))


def _either_form(dashes: re.Match[str]) -> str:
    return r"--(?:\[no-\]|no-)" if dashes[1] else r"--(?:\[no-\])?"


def _names_in(block: Block) -> Iterator[str]:
    """Comments, strings, variables and what the block defines are the writer's own."""
    language = block.language.lower()
    try:
        lexer = get_lexer_by_name("bash" if language in _SHELLS else language)
    except ClassNotFound:
        lexer, language = TextLexer(), "text"
    if "sql" in language:
        # The lexers of a database's prompt take a line without one for output.
        lexer = get_lexer_by_name("sql")
    skipped = (Comment, String)
    code = "".join(
        re.sub(".", " ", text) if any(is_token_subtype(kind, k) for k in skipped) else text
        for kind, text in lexer.get_tokens(block.text)
    )
    if language in _SHELLS:
        for command, rest in _COMMAND.findall(code.replace("\\\n", " ")):
            if command not in _EVERYDAY.split():
                yield from (command, *re.findall(f"{_OPTION}|{_SETTING}", rest))
        return
    pattern = f"{_OPTION}|{_SETTING}" if _WITHOUT_VARIABLES.fullmatch(language) else _MEMBER
    own = _BUILT_IN.union(_DEFINED.findall(code))
    yield from (name for name in re.findall(pattern, code) if name not in own)
