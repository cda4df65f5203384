"""Markdown that Zulip shows but does not act on: no mention, widget, embed or emoji.

Its only links are those written as `[label](address)`, which moot makes of the sources that it
checks. Any other address is set as code.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from urllib.parse import unquote

CODE_SPAN = r"(?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`)"
LINK = (
    r"\[(?P<label>(?:[^\[\]`\n]|\[[^\[\]`\n]*\]){0,500})\]"
    r"\((?P<target>(?:[^()\s`]|\([^()\s`]*\))+)\)"
)

_ZERO_WIDTH_SPACE = "\u200b"
_UNSENDABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
# Zulip has no escapes, so an invisible character parts each trigger from what completes it.
_TRIGGER = re.compile(r"@(?=_?\*)|#(?=\*\*)|<(?=time:)|!(?=\[)|\\(?=`)")
# Code is left fit to paste. Zulip acts on nothing in it, but a mention would be too loud a mistake.
_MENTION = re.compile(r"@(?=_?\*\*?[^\s*][^*]*\*)")
_LONGEST_FENCE = 20
_FENCE = re.compile(r"\s*(?P<fence>`{3,20}|~{3,})(?P<label>[^`~]*)")
_LANGUAGE = re.compile(r"[\w+#-]{0,20}", re.ASCII)
_NOT_CODE = {"", "quote", "quoted", "spoiler"}
_FORMULA = r"\$\$[^\n_$](?:\\\$|[^$\n])*\$\$"
# Zulip links a name under any top-level domain in lower case, and knows more of them each year.
_DOMAIN = r"(?<![\w@-])(?<![\w@-]\.)[\w.-]+\.(?:[a-z]{2,}|xn--[a-z\d-]+)(?![\w@-]|\.\w)"
# Zulip makes a link of more than `LINK` matches: it allows spaces, a title, and even code.
_JOINT = re.compile(r"\](?=\()")
# Zulip shows `:warning:` as a sign, and so the `:ab:` in `00:ab:cd`.
_OPENS_EMOJI = re.compile(r":(?=[\w+-]+:)")
_COLON = "&#58;"
_INLINE = re.compile(
    rf"{CODE_SPAN}|{LINK}|(?P<stray>`+)|(?P<joint>{_JOINT.pattern})|(?P<formula>{_FORMULA})"
    r"|(?P<url>(?i:(?:https?|file|hansoft|obsidian|zotero)://|\bbitcoin:(?=\w)"
    r"|(?<![\w.-])[\w.-]+\.\w+(?::\d+)?/|/?user_uploads/)"
    rf"[^\s<>`\"]*|{_DOMAIN})|(?P<colon>{_OPENS_EMOJI.pattern})"
)
_LINKS_IN_A_FORMULA = re.compile(r"\.(?=[a-z]{2})|:(?=//)|\](?=\()")
_MEDIA = re.compile(
    r"\.(?:a?png|avif|bmp|gif|heic|jpe?g|svg|tiff?|webp|mp[34]|m4[av]|mov|og[gv]|webm|wav|flac|aac)"
    r"(?![\w/-]|\.\w)|user_uploads/"
    r"|\b(?:youtu\.be|(?:youtube(?:-nocookie)?|vimeo|dropbox|imgur|giphy)\.com)\b",
    re.IGNORECASE,
)


def inert(markdown: str) -> str:
    """The same text, harmless, with every fence closed."""
    scanned = list(_scan(clean(markdown)))
    lines = [
        _INLINE.sub(_defused, _parted(_TRIGGER, line)) if prose else _parted(_MENTION, line)
        for line, _, prose in scanned
    ]
    if left_open := scanned[-1][1]:
        lines.append(left_open[0])
    return "\n".join(lines).strip("\n").rstrip()


def bold(line: str) -> str:
    """Plain text as a heading. A message that starts with one cannot be a widget."""
    words = " ".join(clean(line).replace("*", "∗").split()) or "moot"
    return inert(f"**{words} **").removesuffix(" **") + "**"


def without_emoji(prose: str) -> str:
    """Unlike an invisible character, an entity leaves the text fit to copy."""
    return _OPENS_EMOJI.sub(_COLON, prose)


def as_code_block(text: str) -> str:
    lines = {line.rstrip() for line in text.split("\n")}
    fence = "~~~~"
    while fence in lines:
        fence += "~"
    return f"{fence}text\n{text}\n{fence}"


def fence_for(lines: Sequence[str]) -> str:
    """Only an identical line closes a fence, so a short one serves where a longer is too long."""
    longest = max(map(len, re.findall("`+", "\n".join(lines))), default=0)
    if longest < _LONGEST_FENCE:
        return "`" * max(3, longest + 1)
    taken = {line.strip() for line in lines}
    fences = (sign * length for length in count(3) for sign in "~`")
    return next(fence for fence in fences if fence not in taken)


def open_fence(markdown: str) -> str | None:
    """The line that would reopen the code block in which this text ends."""
    *_, (_, fence, _) = _scan(markdown)
    return "".join(fence) if fence else None


def clean(text: str) -> str:
    """Without the characters that a server refuses or rewrites."""
    return _UNSENDABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def _parted(trigger: re.Pattern[str], line: str) -> str:
    return trigger.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", line)


def _scan(markdown: str) -> Iterator[tuple[str, tuple[str, str] | None, bool]]:
    """Each line, the (fence, language) that is open after it, and whether it is prose.

    Fence lines are rewritten to the one form that Zulip is sure to read as we do.
    """
    fence: tuple[str, str] | None = None
    for line in markdown.split("\n"):
        if fence:
            if line.rstrip() == fence[0]:
                line, fence = fence[0], None
            yield line, fence, False
        elif opening := _FENCE.fullmatch(line):
            label = opening["label"].strip()
            if not _LANGUAGE.fullmatch(label):
                yield label, None, True
                label = ""
            language = "text" if label.lower() in _NOT_CODE else label
            fence = (opening["fence"][:_LONGEST_FENCE], language)
            yield "".join(fence), fence, False
        else:
            yield line, None, True


def _could_be_linked(url: str) -> bool:
    """Not so `3.5/10`, which has only the form of an address."""
    return bool(
        re.search(r"://|^bitcoin:|\.[a-z]{2}", url, re.IGNORECASE) or _MEDIA.search(unquote(url))
    )


def _defused(found: re.Match[str]) -> str:
    if found["stray"]:
        # An unpaired backtick could pair with one of ours and leave a URL bare.
        return "ˋ" * len(found["stray"])
    if found["formula"]:
        # Code would end a formula, but an empty group changes nothing in it.
        return _LINKS_IN_A_FORMULA.sub(r"\g<0>{}", found[0]).replace("`", "ˋ")
    if found["target"]:
        if not _MEDIA.search(unquote(found[0])):
            return f"[{without_emoji(found['label'])}]({found['target']})"
        label = _INLINE.sub(_defused, found["label"])
        if _MEDIA.search(unquote(found["target"])):
            return f"{label} (`{found['target']}`)"
        return f"{label} ([link]({found['target']}))"
    if found["ticks"]:
        return found[0]
    if found["colon"]:
        return _COLON
    if found["joint"]:
        return found[0] + _ZERO_WIDTH_SPACE
    if not _could_be_linked(found["url"]):
        return without_emoji(_parted(_JOINT, found[0]))
    url = found["url"].rstrip(".,;:!?*_~'\\")
    while url.endswith(")") and url.count(")") > url.count("("):
        url = url[:-1].rstrip("\\")
    line, start, end = found.string, found.start(), found.start() + len(url)
    before = " " if line[:start].endswith(("`", "\\")) else ""
    after = " " if line.startswith("`", end) else ""
    return f"{before}`{url}`{after}{line[end : found.end()]}"
