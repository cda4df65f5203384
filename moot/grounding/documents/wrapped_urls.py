"""Web addresses that run over the end of a line."""

import re
from html import escape

# After a hyphen an address goes on, and otherwise if the next line begins like a path.
_WRAPPED = re.compile(
    r"https?://\S+(?:(?:(?<=[-_=])\n(?=\w)|\n(?=[a-z\d/][\w%.-]*(?:/[\w-]|\?\w|\.(?:html?|pdf)\b)))"
    r"(?!https?:|www\.)\S+)+"
)


def unwrapped(text: str) -> str:
    return _WRAPPED.sub(lambda url: url[0].replace("\n", ""), text)


def restored(html: str, lines: str) -> str:
    """Joining a page's `lines` into `html` put a space in each address, or took its hyphen."""
    for url in _WRAPPED.findall(lines):
        *first, last = escape(url, quote=False).split("\n")
        joined = "".join(re.escape(part.removesuffix("-")) + r"-?\s?" for part in first)
        if found := re.search(joined + re.escape(last), html):
            html = html.replace(found[0], "".join([*first, last]))
    return html
