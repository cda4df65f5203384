"""The characters of symbol fonts, which a file stores as letters or as private codes."""

import re

UNKNOWN = "\ufffd"
HAS_UNKNOWN = f"It has symbols that moot does not know, shown as {UNKNOWN}."
PRIVATE = re.compile("[\uf020-\uf0ff]")

_SYMBOL = dict(
    zip(
        (*range(0x20, 0x7F), *range(0xA0, 0xE6), 0xF1, 0xF2),
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
        "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
        "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑〉∫",
        strict=True,
    )
)
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": dict(
        zip(
            b" (*JKLlnopqrux\x9f\xa7\xa8\xd8\xdf\xe0\xe1\xe2\xe7\xe8\xf0\xfb\xfc\xfd\xfe",
            " ☎✉☺😐☹●■☐☐☐☐◆☒•▪☐➢←→↑↓←→⇨✗✓☒☑",
            strict=True,
        )
    ),
    "wingdings 2": dict(zip(b" *OPQRST\x97\xa3", " ☐✗✓☒☑☒☒•☐", strict=True)),
}


def is_symbolic(font: str) -> bool:
    return font.lower() in _FONTS or font.lower().startswith(("wingdings", "webdings"))


def in_font(text: str, font: str) -> str:
    """What the text shows in that font."""
    if not is_symbolic(font):
        return text
    shown = _FONTS.get(font.lower(), {0x20: " "})
    return re.sub(
        "[\x20-\xff\uf020-\uf0ff]", lambda match: shown.get(ord(match[0]) & 0xFF, UNKNOWN), text
    )
