"""A Markdown note: its text, and what its front matter and tags say about it."""

from moot.grounding.documents.builder import TextBuilder
from moot.grounding.documents.converters.process import run
from moot.grounding.documents.document import Document, first_date
from moot.grounding.documents.filed_note import conclusion_of
from moot.grounding.documents.front_matter import Fields, front_matter, tags_of
from moot.grounding.documents.html_page import write_html
from moot.text.markdown import to_html

_DATES = ("date", "updated", "modified", "created")
# These name a note or tell a program how to show it, and state no fact.
_NO_PROPERTIES = {
    *("title", "aliases", "alias", "tags", "tag", "cssclasses", "cssclass", "publish"),
    *("permalink", "layout", "slug", "uid", *_DATES),
}
_LONGEST_WITHOUT_LIMITS = 100_000


def read_markdown(source: str, locator: str) -> Document:
    # Pasted text has no-break spaces where Markdown's syntax needs plain ones.
    source = source.replace("\xa0", " ")
    fields, body, warning = front_matter(source)
    date = first_date(value for name in _DATES for value in fields.get(name, []))
    is_filed = "moot_thread" in fields
    properties, builder = TextBuilder(), TextBuilder()
    if not is_filed:
        # They are written into the text too, since only what is there can be quoted.
        for target in (properties, builder):
            write_html(target, to_html(_properties(fields)), locator)
    write_html(builder, _html_of(conclusion_of(body) if is_filed else body), locator)
    return Document.built(
        builder,
        locator=locator,
        title=next(iter(fields.get("title", [])), ""),
        date=date,
        panel_output_of=(date or "an unknown date") if is_filed else None,
        filed_thread=next(iter(fields.get("moot_thread", [])), None),
        aliases=(*fields.get("aliases", []), *fields.get("alias", [])),
        tags=tuple(tags_of(source)),
        fields=tuple((name, ", ".join(values)) for name, values in fields.items() if values),
        properties=properties.text(),
        warnings=(warning,) if warning else (),
    )


def _html_of(body: str) -> str:
    if len(body) <= _LONGEST_WITHOUT_LIMITS:
        return to_html(body)
    return run("markdown", body.encode()).parts[0].html


def _properties(fields: Fields) -> str:
    return " | ".join(
        f"{name.replace('_', ' ')}: {', '.join(values)}"
        for name, values in fields.items()
        if values and name not in _NO_PROPERTIES
    )
