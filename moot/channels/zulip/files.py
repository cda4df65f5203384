"""Files between Zulip and this machine: an owner's attachments, and a thread's report."""

import logging
import re
import shutil
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from moot.channels.zulip.api import RefusedError, UnavailableError, ZulipApi
from moot.channels.zulip.escaping import inert
from moot.errors import MootError, explain
from moot.export.report import render_report
from moot.grounding.documents.limits import MAX_FILE_BYTES
from moot.paths import Places, private_directory, write_atomically
from moot.render.inert import code
from moot.store.attachments import folder_for, remove_unused
from moot.store.snapshots import Snapshots
from moot.store.store import Store

log = logging.getLogger(__name__)

_MOST_ATTACHMENTS = 20
_LONGEST_NAME = 50
_IN_A_SENTENCE = re.compile(r"(?<![\w/-])[\w,]+ *\Z")


class AttachmentError(MootError):
    """The message is Markdown."""


class Files:
    def __init__(self, places: Places) -> None:
        self._places = places

    def take(self, api: ZulipApi, message_id: str, words: str) -> tuple[str, tuple[str, ...]]:
        """A message without its links to uploads on the bot's own site, and those files' paths."""
        path = rf"(?:{re.escape(api.site)})?/(user_uploads/\d+/[^\s()<>?#]*[^\s()<>?#.,;:!])"
        link = re.compile(rf"!?\[[^\n\[\]]*\]\({path}\)|(?<![^\s(<]){path}")
        uploads = list(
            dict.fromkeys(unquote(found[1] or found[2]) for found in link.finditer(words))
        )
        if len(uploads) > _MOST_ATTACHMENTS:
            raise AttachmentError(f"One message can have {_MOST_ATTACHMENTS} attachments.")
        folder = folder_for(self._places, message_id)
        files: list[Path] = []
        for upload in uploads:
            file = folder / _name_of(upload)
            files.append(folder / f"{len(files) + 1}-{file.name}" if file in files else file)
            try:
                _download(api, upload, files[-1])
            except (RefusedError, UnavailableError, OSError) as error:
                if isinstance(error, UnavailableError) and error.is_outage:
                    raise
                shutil.rmtree(folder, ignore_errors=True)
                why = inert(explain(error).rstrip("."))
                raise AttachmentError(f"{code(file.name)} could not be fetched: {why}.") from None
        rest = link.sub(_stand_in, words).strip()
        return "" if rest.lower() == "/source" else rest, tuple(map(str, files))

    def discard_unused(self) -> None:
        remove_unused(self._places, Store(self._places))

    def report(self, api: ZulipApi, thread_id: str) -> str:
        """Upload a thread's report, and give a line that links it, or says why there is none."""
        name = f"moot-{thread_id}.html"
        try:
            thread = Store(self._places).thread(thread_id)
            page = render_report(thread, Snapshots(self._places, thread))
        except Exception as error:
            log.exception("No report of thread %s", thread_id)
            return _no_report(error)
        try:
            return f"The whole report: [{name}]({api.upload(name, page.encode(errors='replace'))})"
        except (RefusedError, UnavailableError) as error:
            if isinstance(error, UnavailableError) and error.is_outage:
                raise
            return _no_report(error)


def _download(api: ZulipApi, upload: str, file: Path) -> None:
    if {".", ".."} & set(upload.split("/")):
        raise RefusedError("it is not the address of an upload")
    if not file.exists():
        content = api.download(quote(upload), MAX_FILE_BYTES)
        private_directory(file.parent.parent)
        write_atomically(private_directory(file.parent) / file.name, content)


def _name_of(upload: str) -> str:
    path = PurePosixPath(re.sub(r"[^\w/. -]", "_", upload))
    return path.stem[:_LONGEST_NAME] + path.suffix[:10]


def _stand_in(link: re.Match[str]) -> str:
    """In a sentence a file goes by its name. Anywhere else it is no part of the words."""
    is_named = _IN_A_SENTENCE.search(link.string[max(0, link.start() - 80) : link.start()])
    return _name_of(unquote(link[1] or link[2])) if is_named else ""


def _no_report(error: Exception) -> str:
    why = inert(" ".join(explain(error).split())[:200].rstrip("."))
    return f"The report could not be attached ({why}). It is in the thread's run directory."
