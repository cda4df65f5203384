"""Which note or named file a model means by a name."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from moot.errors import UsageError
from moot.grounding.notes.exclusions import folded

_SUGGESTED = 5


def file_called(name: str, titles: Mapping[Path, Sequence[str]], folders: Sequence[Path]) -> Path:
    """By its path in the notes, else by the end of its path, else by a title."""
    wanted = folded(name).strip("/ ")

    def shown(path: Path) -> str:
        inside = (path.relative_to(folder) for folder in folders if path.is_relative_to(folder))
        return next(inside, Path(path.name)).as_posix()

    def ends_so(path: Path) -> bool:
        forms = (path.as_posix(), path.with_suffix("").as_posix())
        return any(folded(form).endswith(f"/{wanted}") for form in forms)

    ending = list(filter(ends_so, titles))
    exact = [path for path in ending if folded(shown(path)) == wanted]
    found = exact or ending or [path for path in titles if wanted in map(folded, titles[path])]
    if len(found) == 1:
        return found[0]
    like = found or [path for path in titles if PurePosixPath(wanted).stem in folded(path.stem)]
    # Two notes folders may hold the same path, and then only the whole one tells them apart.
    names = list(map(str, exact)) or list(map(shown, like))
    problem = f"{len(found)} sources are" if found else "No source is"
    advice = f" Try: {'; '.join(names[:_SUGGESTED])}" * bool(names)
    raise UsageError(f"{problem} called “{name}”.{advice}")
