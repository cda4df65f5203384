"""What code can check without judging meaning: handles, quoted words, figures and names in code."""

import re
from collections.abc import Iterator, Sequence

from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.token import Comment, String, is_token_subtype
from pygments.util import ClassNotFound

from moot.actions.base import RESULT
from moot.evidence.records import Block, Sentence
from moot.text.figures import figures_in, missing_figures
from moot.text.words import shorten, wording, words

_QUOTED = re.compile(r"""`[^`]+`|["“„«「]([^"“”„«»「」]+)["”“»」]""")
_FEWEST_QUOTED = 3
"""Words. Fewer in quotation marks are a term, and no quotation."""
_SHELLS = ("bash", "sh", "shell", "zsh", "console")
_WITHOUT_VARIABLES = (*_SHELLS, "sql", "postgresql", "sqlite3", "ini", "toml", "yaml", "text")
_OPTION = r"(?<![\w-])--?[A-Za-z][\w-]*"
_SETTING = r"(?<![\w$<{/.-])[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+(?![\w/>}])"
_COMMAND = r"(?m)(?:^|[|;&] *)(?:\$ )?(?:sudo )?([a-z][\w.-]*)(?= |$)"
_MEMBER = r"(?<=[\w)]\.)[A-Za-z_]\w*"


def fault_in(sentence: Sentence, cited: Sequence[str], owner_words: Sequence[str]) -> str:
    """`cited` are the texts of its passages, with their titles."""
    if sentence.unknown:
        return f"it cites {', '.join(sentence.unknown)}, which its author was not shown"
    known = wording("\n".join([*cited, *owner_words]))
    for quoted in filter(None, _QUOTED.findall(sentence.text) if cited else ()):
        parts = re.split(r"…|\.\.\.", quoted)
        if any(len(words(part)) >= _FEWEST_QUOTED and wording(part) not in known for part in parts):
            return f"no passage that it cites has the words “{shorten(quoted, 80)}”"
    return ""


def stray_figures(sentence: Sentence, cited: Sequence[str], owner_words: Sequence[str]) -> str:
    """Of a sentence that cites a result: those of its figures that it has from nowhere."""
    return ", ".join(missing_figures(sentence.text, [*cited, *owner_words]))


def gives_its_result(sentence: Sentence, results: Sequence[str]) -> bool:
    values = [text.rpartition(RESULT)[2] for text in results]
    return len(missing_figures(sentence.text, values)) < len(figures_in(sentence.text))


def unsourced(block: Block, sources: Sequence[str]) -> tuple[str, ...]:
    """The commands, options and settings in a block of code that none of the texts has."""

    def is_known(name: str) -> bool:
        # Short options may be run together, as in `-avz`.
        apart = [f"-{letter}" for letter in name[1:]] if re.fullmatch(r"-\w{2,}", name) else []
        return _occurs(name, sources) or (bool(apart) and all(_occurs(o, sources) for o in apart))

    return tuple(name for name in dict.fromkeys(_names_in(block)) if not is_known(name))


def _occurs(name: str, sources: Sequence[str]) -> bool:
    # A manual writes `--[no-]force` for both forms.
    spelt = re.escape(name).replace(r"\-\-", r"--(?:\[no-\])?", 1)
    pattern = re.compile(rf"(?<!\w){spelt}(?![\w-])", 0 if name.startswith("-") else re.IGNORECASE)
    return any(map(pattern.search, sources))


def _names_in(block: Block) -> Iterator[str]:
    """Comments and strings are the writer's own, and so are a program's variables."""
    language = block.language.lower()
    try:
        lexer = get_lexer_by_name("bash" if language in _SHELLS else language)
    except ClassNotFound:
        lexer, language = TextLexer(), "text"
    own = (Comment, String)
    code = "".join(
        re.sub(".", " ", text) if any(is_token_subtype(kind, k) for k in own) else text
        for kind, text in lexer.get_tokens(block.text)
    )
    if language in _SHELLS:
        yield from re.findall(_COMMAND, code.replace("\\\n", " "))
    yield from re.findall(
        f"{_OPTION}|{_SETTING}" if language in _WITHOUT_VARIABLES else _MEMBER, code
    )
