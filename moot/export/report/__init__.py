"""`report.html`: one file that shows a thread and the evidence for each of its sentences."""

from moot.export.report.page import render_report

__all__ = ["render_report"]
