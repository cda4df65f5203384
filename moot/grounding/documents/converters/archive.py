"""The zip archive that holds an Office file, an OpenDocument file or an EPUB."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from moot.errors import MootError
from moot.grounding.documents.limits import GIVE_A_PART, MAX_UNPACKED_BYTES

DAMAGED = "It is damaged or incomplete."


@contextmanager
def opened(data: bytes) -> Iterator[ZipFile]:
    """Refuses by the sizes that the archive declares, which `zipfile` never reads beyond."""
    try:
        with ZipFile(BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 1_000_000
                raise MootError(f"It unpacks to more than {limit} MB; {GIVE_A_PART}")
            yield archive
    except (BadZipFile, zlib.error, EOFError) as error:
        raise MootError(DAMAGED) from error
