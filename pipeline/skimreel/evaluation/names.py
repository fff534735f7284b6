"""Finding the file that is named for an item, and refusing to guess between two."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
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
        endings = re.findall(r"(?=([\W_][^\W\d_].*)$)", stems[0])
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
        self._nearest = cache(partial(_nearest, {path.parent for path in names}))

    @classmethod
    def by_stem(cls, paths: Iterable[Path]) -> "NamedFiles":
        return cls({path: [path.stem.casefold()] for path in paths})

    def find(
        self, *names: str, near: Path | None = None, fit: Callable[[Path], int] = lambda path: 0
    ) -> Path | None:
        """The file of the first name that has any, in the folders whose paths are most like `near`.

        Of several, one must `fit` best.
        """
        folders = self._nearest(near)
        for name in names:
            found = self._files.get(name.casefold(), [])
            if ranked := sorted(((cut, -fit(p)), p) for cut, p in found if p.parent in folders):
                (rank, best), *others = ranked
                if others and others[0][0] == rank:
                    raise SkimreelError(f"{best} and {others[0][1]}: both are named for {name}")
                return best
        return None


def _nearest(folders: set[Path], near: Path | None) -> set[Path]:
    """At each depth: as train/images is to train/masks, and val/images is not."""
    wanted = set(map(str.casefold, near.absolute().parts if near else ()))
    shared = {f: len(wanted & set(map(str.casefold, f.absolute().parts))) for f in folders}
    most: dict[int, int] = defaultdict(int)
    for folder, count in shared.items():
        most[len(folder.parts)] = max(most[len(folder.parts)], count)
    return {folder for folder, count in shared.items() if count == most[len(folder.parts)]}
