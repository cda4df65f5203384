"""Clause numbers in an OpenDocument text. anydoc miscounts a list that is taken up again."""

from collections.abc import Iterator

from moot.grounding.documents.converters.package import Element, attribute, drop
from moot.grounding.documents.notation import as_numeral


def number_clauses(root: Element, shared: Element) -> None:
    """A list with numbers such as 2.1 becomes paragraphs that open with them."""
    styles = {
        attribute(style, "name"): style.findall("{*}list-level-style-number")
        for tree in (shared, root)
        for style in tree.iter("{*}list-style")
    }
    counts: dict[str, list[int]] = {}
    for listing in root.xpath("//*[local-name()='list'][not(ancestor::*[local-name()='list'])]"):
        name = attribute(listing, "style-name")
        levels = {attribute(level, "level"): level for level in styles.get(name, ())}
        if not any(attribute(level, "display-levels") > "1" for level in levels.values()):
            continue
        if not (
            attribute(listing, "continue-list")
            or attribute(listing, "continue-numbering") == "true"
        ):
            counts[name] = []
        for block in list(_numbered(listing, 1, levels, counts.setdefault(name, []))):
            listing.addprevious(block)
        drop(listing)


def _numbered(
    listing: Element, depth: int, levels: dict[str, Element], counts: list[int]
) -> Iterator[Element]:
    for item in listing:
        for position, block in enumerate(item):
            if str(block.tag).endswith("}list"):
                yield from _numbered(block, depth + 1, levels, counts)
                continue
            if not position and str(item.tag).endswith("list-item"):
                starts = [
                    _whole(attribute(levels.get(str(n + 1)), "start-value"), 1)
                    for n in range(depth)
                ]
                following = counts[depth - 1] + 1 if len(counts) >= depth else starts[-1]
                counts[:] = [
                    *(counts + starts[len(counts) :])[: depth - 1],
                    _whole(attribute(item, "start-value"), following),
                ]
                block.text = f"{_label(levels, counts)} {block.text or ''}"
            yield block


def _label(levels: dict[str, Element], counts: list[int]) -> str:
    if (level := levels.get(str(len(counts)))) is None:
        return "-"
    numerals = [
        as_numeral(count, attribute(levels.get(str(n)), "num-format"))
        for n, count in enumerate(counts, 1)
    ]
    shown = ".".join(numerals[-_whole(attribute(level, "display-levels"), 1) :])
    return attribute(level, "num-prefix") + shown + attribute(level, "num-suffix")


def _whole(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 7 else default
