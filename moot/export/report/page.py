"""Filling the templates. They escape everything, and the page's policy forbids all else."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from moot.deliberation.provenance import shared_sources
from moot.deliberation.thread import Thread
from moot.evidence.records import Prose, Source
from moot.export.report.agreement import contradiction_matrix, source_uses
from moot.export.report.cautions import cautions
from moot.export.report.research import step_records
from moot.export.report.statements import MEANINGS, Statement, Statements
from moot.export.report.timing import clock_time, model_times, stage_times
from moot.render.formulas import spans
from moot.render.inert import signs_as_code
from moot.render.marks import TAGS, change_lines, derivations, flags
from moot.render.nesting import nested
from moot.render.quotations import quoted_stretches
from moot.render.references import place_in_source
from moot.render.status import stage
from moot.store.snapshots import Snapshots
from moot.text.words import counted

if TYPE_CHECKING:
    from jinja2 import Template

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_LONGEST_HEADLINE = 160
_NAMES = TAGS | {"flagged": "doubted"}
"""The words that a reader knows the marks by, where the code has others."""


def render_report(thread: Thread, snapshots: Snapshots) -> str:
    """The page for a thread in any state. It reads no clock, so it changes only when they do."""
    statements = Statements(thread, snapshots)
    return _template("report.html").render(
        thread=thread,
        title=thread.title,
        claims=statements.claims,
        headline=_headline(thread),
        stage=stage(thread),
        statements=statements,
        cautions=cautions(thread, statements.unverifiable),
        steps=step_records(thread),
        actions=[a for a in thread.evidence.actions if a.seat and a.name != "write"],
        has_discussion=_has_discussion(thread),
        matrix=contradiction_matrix(thread),
        shared_sources=shared_sources(thread),
        uses=source_uses(thread),
        stage_times=stage_times(thread),
        model_times=model_times(thread),
    )


def render_audit(
    title: str,
    at: datetime,
    language: str,
    text: Prose,
    statements: Sequence[Statement],
    sources: Sequence[tuple[str, Source | str]],
    judge: str,
) -> str:
    """`sources` has each cited address with what was read there, or why nothing was."""
    claims = [statement for statement in statements if statement.mark]
    counts = Counter(claim.mark for claim in claims)
    return _template("audit.html").render(
        title=title,
        at=at,
        language=language,
        text=text,
        statements=statements,
        claims=claims,
        tally={mark: counts[mark] for mark in MEANINGS if counts[mark]},
        sources=sources,
        judge=judge,
    )


@cache
def _template(name: str) -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    from moot.export.report.mathml import mathml

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        clock_time=clock_time,
        counted=counted,
        moment=_moment,
        web_address=_web_address,
    )
    style, script = _asset("report.css"), _asset("report.js")
    policy = (
        f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    environment.globals.update(
        style=style, script=script, policy=policy, meanings=MEANINGS, tags=TAGS, names=_NAMES
    )
    shared = (
        change_lines,
        derivations,
        flags,
        mathml,
        nested,
        place_in_source,
        quoted_stretches,
        signs_as_code,
        spans,
    )
    environment.globals.update({function.__name__: function for function in shared})
    return environment.get_template(name)


def _headline(thread: Thread) -> str:
    """A title that is only the question cut short gives way to the question, if that fits."""
    title, question = thread.title, thread.brief.question
    is_cut_short = title.endswith("…") and question.startswith(title[:-1])
    return question if is_cut_short and len(question) <= _LONGEST_HEADLINE else title


def _has_discussion(thread: Thread) -> bool:
    """A seat that works alone has none, unless it was steered or wrote a second draft."""
    has_other_posts = any(post.id != thread.closing.conclusion_id for post in thread.posts)
    return not thread.bench.is_solo or has_other_posts or bool(thread.discussion.remarks)


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _allowed(inline_code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline_code.encode()).digest()).decode()}'"


def _moment(at: datetime | float) -> str:
    when = at.astimezone(UTC) if isinstance(at, datetime) else datetime.fromtimestamp(at, UTC)
    return f"{when:%Y-%m-%d %H:%M} UTC"


def _web_address(source: Source) -> str | None:
    """Escaping does not disarm a `javascript:` address, so only a web page gets a link."""
    return source.locator if source.kind == "web" and _WEB_ADDRESS.match(source.locator) else None
