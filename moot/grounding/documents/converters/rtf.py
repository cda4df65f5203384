"""Deleted and hidden text, exponents, symbols, form fields, headers and footers in an RTF file."""

import re
from collections.abc import Iterator

import anydoc

from moot.grounding.documents.converters.package import PAGE_NUMBER, Prepared
from moot.grounding.documents.converters.symbols import in_font, is_symbolic

_RAISED = re.compile(
    r"(\\(?:super(?![a-z])|up(?:[3-9]|[1-9]\d)(?!\d))(?:\s*\\[a-z]+-?\d*)*+\s*+)"
    r"(?=[-\d]|\\'96|\\u8722|[a-zA-Z](?![a-zA-Z]))"
)
_LOWERED = re.compile(
    r"((?<=[ {}])\d+(?:[{}]|\\[a-z]+-?\d* ?)*?\\sub(?![a-z])(?:\s*\\[a-z]+-?\d*)*+\s*+)(?=\d)"
)
_TOKEN = re.compile(
    r"\\([a-zA-Z]+)(-?\d{1,9})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}\r\n]+|.", re.DOTALL
)
_FONT = re.compile(r"\\f(\d+)(?:\\\w+ ?|\{[^{}]*\}|\s)*+([^;{}\\]+)(?:\{[^{}]*\})?;")
_MARGIN = re.compile(r"\{\\(?:header|footer)([lrf]?)(?![a-z])")
_FIELD = re.compile(r"\{\\field(?![a-z])")
_BRACE = re.compile(r"\\.|[{}]")
_SYMBOL = re.compile(r'SYMBOL +(\d{2,3}) +\\\\f +"([^"]+)"')


def prepare_rtf(data: bytes) -> Prepared:
    file, source = Prepared(), data.decode("latin-1")
    fonts = {
        number: name.strip()
        for number, name in _FONT.findall(
            "".join(g for _, g in _groups(source, re.compile(r"\{\\fonttbl")))
        )
    }
    for _, field in list(_groups(source, _FIELD)):
        if (shown := _result(field, file)) is not None:
            source = source.replace(field, f"{{{shown}}}", 1)
    source = _LOWERED.sub(r"\1_", _RAISED.sub(r"\1^", "".join(_shown(source, fonts))))
    page = re.search(r"\\ansicpg\d+", source)
    switches = {"f": "\\titlepg", "l": "\\facingp"}
    for opening, group in _groups(source, _MARGIN):
        if switches.get(opening[1], "") in source:
            alone = f"{{\\rtf1{page[0] if page else ''} {group[len(opening[0]) :]}".replace(
                "\\tab", "\\line"
            )
            file.margins += _lines(anydoc.to_document(alone.encode("latin-1")).blocks)
    file.data = source.encode("latin-1")
    return file


def _groups(source: str, opening: re.Pattern[str]) -> Iterator[tuple[re.Match[str], str]]:
    """Those that open so, and stand in no other such group."""
    end = 0
    while start := opening.search(source, end):
        depth, end = 0, len(source)
        for brace in _BRACE.finditer(source, start.start()):
            if not (depth := depth + {"{": 1, "}": -1}.get(brace[0], 0)):
                end = brace.end()
                break
        yield start, source[start.start() : end]


def _result(field: str, file: Prepared) -> str | None:
    """What a field shows, where the file does not hold that as text."""
    numbers = {name: int(value) for name, value in re.findall(r"\\ff(res|defres)(\d{1,3})", field)}
    # Word writes 25 for a field that has its default.
    chosen = numbers.get("defres", 0) if numbers.get("res", 25) == 25 else numbers["res"]
    if "FORMCHECKBOX" in field and "\\formfield" not in field:
        file.unread.append("It does not say which of its boxes are ticked.")
    elif "FORMCHECKBOX" in field:
        return _escaped("☒ " if chosen else "☐ ")
    elif "FORMDROPDOWN" in field:
        return "".join(re.findall(r"\\ffl\b ?([^{}]*)", field)[chosen : chosen + 1])
    elif symbol := _SYMBOL.search(field):
        return _escaped(in_font(chr(int(symbol[1])), symbol[2]))
    elif re.search(r"\\fldinst[^A-Z]*(?:NUM)?PAGES?\b", field):
        return _escaped(PAGE_NUMBER)
    return None


def _shown(source: str, fonts: dict[str, str]) -> Iterator[str]:
    """The source without deleted or hidden text, and with symbols as Unicode."""
    states: list[dict[str, str]] = [{}]
    is_fallback = False
    for token in _TOKEN.finditer(source):
        text, word, value, state = token[0], token[1], token[2] or "1", states[-1]
        font = "" if state.get("fonttbl") or state.get("*") else fonts.get(state.get("f", ""), "")
        is_letter = word == "u" or text.startswith("\\'") or text[0] not in "\\{}\r\n"
        if text == "{":
            states.append(dict(state))
        elif text == "}" and len(states) > 1:
            states.pop()
        elif word in ("deleted", "v", "f", "uc", "fonttbl", "pict") or text == "\\*":
            state[word or "*"] = value
        elif word == "plain":
            state.update(deleted="0", v="0", f="")
        elif "1" in (state.get("deleted"), state.get("v")) and (
            is_letter or not word or word.endswith(("dash", "quote"))
        ):
            text = "{}"
        elif is_letter and is_symbolic(font) and not state.get("pict"):
            letters = (
                chr(int(value) & 0xFFFF)
                if word
                else chr(int(text[2:], 16))
                if text[0] == "\\"
                else text
            )
            text = _escaped(in_font(letters[is_fallback and not word :], font))
            is_fallback = word == "u" and state.get("uc") != "0"
        yield text


def _escaped(text: str) -> str:
    units = memoryview(text.encode("utf-16-le", "replace")).cast("h")
    return "{\\uc0" + "".join(f"\\u{unit} " for unit in units) + " " * (not text) + "}"


def _lines(blocks: list[anydoc.Block]) -> Iterator[str]:
    for block in blocks:
        parts = [inner for part in block.content or () for inner in part.content or [part]]
        yield "".join("\t" if part.kind == "line_break" else part.text or "" for part in parts)
        for slot in (slot for row in block.table.grid for slot in row) if block.table else ():
            yield from _lines(slot.cell.blocks if slot.cell else [])
