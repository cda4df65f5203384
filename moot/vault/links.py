"""Links from a filed note to the owner's notes and files."""

import re
from pathlib import Path
from urllib.parse import quote

from moot.render.inert import inert, one_line
from moot.render.references import link

# Either a wiki-link cannot hold these, or they would act in a reader that knows no wiki-links.
_UNFIT_IN_NAME = re.compile(r"[\[\]|#^<>`$%{}*\\@]|::|==|~~|\bwww\.", re.IGNORECASE)
# Obsidian takes any of these for a space when it looks for a heading.
_UNFIT_IN_HEADING = re.compile(r"[\[\]|#^<>`$%{}*\\@:=~]|/{2,}|(?<=\bwww)\.", re.IGNORECASE)


def file_link(locator: str, vault: Path | None, heading: str = "", page: int | None = None) -> str:
    """A wiki-link inside the vault, and an ordinary link elsewhere. Only a note has headings."""
    path = Path(locator)
    if not path.is_absolute():
        return inert(locator)
    is_note = is_markdown(locator)
    name = path.stem if is_note else path.name
    heading = one_line(_UNFIT_IN_HEADING.sub(" ", heading)) if is_note else ""
    label = f"{name} › {heading}" if heading and heading != name else name
    anchor = heading or (f"page={page}" if page and path.suffix.lower() == ".pdf" else "")
    if inside := _path_in(vault, path):
        return f"[[{inside}{'#' * bool(anchor)}{anchor}|{label}]]"
    return link(label, f"{path.as_uri()}{'#' * bool(anchor)}{quote(anchor, safe='=')}")


def is_markdown(locator: str) -> bool:
    return Path(locator).suffix.lower() in (".md", ".markdown")


def _path_in(vault: Path | None, path: Path) -> str:
    """The whole path, since two notes may share a name. Empty if no wiki-link can reach it."""
    for candidate in (path, path.resolve()):
        if vault and candidate.is_relative_to(vault):
            name = candidate.relative_to(vault).as_posix()
            is_fit = name == one_line(name) and not _UNFIT_IN_NAME.search(name)
            return name.removesuffix(".md") if is_fit else ""
    return ""
