"""Filling the templates. They escape everything, and the page's policy forbids all else."""

import base64
import hashlib
import re
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from moot.deliberation.provenance import shared_sources
from moot.deliberation.thread import Brief, Thread
from moot.evidence.records import Source
from moot.export.report.agreement import contradiction_matrix, source_uses
from moot.export.report.cautions import cautions
from moot.export.report.statements import MEANINGS, Statements
from moot.export.report.timing import clock_time, model_times, stage_times
from moot.render.status import stage
from moot.store.snapshots import Snapshots
from moot.text.words import counted

if TYPE_CHECKING:
    from jinja2 import Template

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_LONGEST_HEADLINE = 160


def render_report(thread: Thread, snapshots: Snapshots) -> str:
    """The page for a thread in any state. It reads no clock, so it changes only when they do."""
    statements = Statements(thread, snapshots)
    return _template().render(
        thread=thread,
        headline=_headline(thread.brief),
        stage=stage(thread),
        statements=statements,
        cautions=cautions(thread, statements.unverifiable),
        matrix=contradiction_matrix(thread),
        shared_sources=shared_sources(thread),
        uses=source_uses(thread),
        stage_times=stage_times(thread),
        model_times=model_times(thread),
    )


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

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
    environment.globals.update(style=style, script=script, policy=policy, meanings=MEANINGS)
    return environment.get_template("report.html")


def _headline(brief: Brief) -> str:
    """A title that is only the question cut short gives way to the question, if that fits."""
    is_cut_short = brief.title.endswith("…") and brief.question.startswith(brief.title[:-1])
    fits = len(brief.question) <= _LONGEST_HEADLINE
    return brief.question if is_cut_short and fits else brief.title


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
