"""Finding the file that is named for an item, and refusing to guess between two."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from skimreel.errors import SkimreelError


def names_of(paths: Iterable[Path]) -> dict[Path, list[str]]:
    """Each file's stem, and that less an ending such as `_mask` which its whole folder shares."""
    folders = defaultdict(list)
    for path in paths:
        folders[path.parent].append(path)
    names = {}
    for members in folders.values():
        stems = [path.stem.casefold() for path in members]
        endings = re.findall(r"(?=([\W_]\D+)$)", stems[0])
        shared = [end for end in reversed(endings) if all(stem.endswith(end) for stem in stems)]
        for path, stem in zip(members, stems, strict=True):
            names[path] = [stem, *map(stem.removesuffix, shared)]
    return names


class NamedFiles:
    def __init__(self, names: dict[Path, list[str]]) -> None:
        self._files: dict[str, list[tuple[int, Path]]] = defaultdict(list)
        for path, own in names.items():
            for shortening, name in enumerate(own):
                self._files[name].append((shortening, path))

    @classmethod
    def by_stem(cls, paths: Iterable[Path]) -> "NamedFiles":
        return cls({path: [path.stem.casefold()] for path in paths})

    def find(self, *names: str, fit: Callable[[Path], float] = lambda path: 0) -> Path | None:
        """The file of the first name that has any. Of several, one must `fit` best."""
        found = next(filter(None, (self._files.get(name.casefold()) for name in names)), [])
        ranked = sorted(((shortening, -fit(path)), path) for shortening, path in found)
        if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
            raise SkimreelError(f"{ranked[0][1]} and {ranked[1][1]}: both are named for {names[0]}")
        return ranked[0][1] if ranked else None


def shared_folders(first: Path, second: Path) -> int:
    """As train/images and train/masks share one."""
    return len({*first.parent.parts} & {*second.parent.parts})
