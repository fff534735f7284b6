"""The maps that are scored: those of one of our methods, or another system's from a folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from skimreel.arrays import Floats
from skimreel.errors import SkimreelError, naming
from skimreel.evaluation.names import NamedFiles, names_of
from skimreel.evaluation.options import EvaluationSettings
from skimreel.folders import files_below
from skimreel.maps.mapper import Mapper
from skimreel.maps.networks import Networks
from skimreel.media.photos import (
    PHOTO_SUFFIXES,
    as_rgb,
    is_coloured,
    opacity_of,
    open_photo,
    read_photo,
)
from skimreel.media.video import Video
from skimreel.model import Model


class MapSource:
    def __init__(self, settings: EvaluationSettings, default_method: str) -> None:
        self._folder, self._sources = settings.scores, dict[Path, Path]()
        self.networks = Networks(Model.load(settings.model), settings.device)
        if self._folder:
            paths = files_below(self._folder, (*PHOTO_SUFFIXES, ".npz"))
            self._files = NamedFiles(names_of(paths))
        else:
            self._mapper = Mapper(settings.method or default_method, self.networks)

    def of_picture(self, path: Path, names: Sequence[str] = ()) -> Floats:
        """A map in the folder has the picture's name, or else one of these."""
        if not self._folder:
            return self._mapper.of_picture(read_photo(path))
        file = self._file_for(path, names)
        photo = open_photo(file)
        if (opacity := opacity_of(photo)) is not None:
            return opacity / 255
        if is_coloured(pixels := as_rgb(photo)):
            raise SkimreelError(f"{file}: a map must be grey, and this one is coloured")
        return np.asarray(pixels[..., 1] / 255)

    def of_video(self, video: Video, ticks: list[int]) -> list[Floats]:
        if not self._folder:
            return list(self._mapper.of_video(video, ticks))
        path = self._file_for(video.path)
        try:
            with naming(path), np.load(path) as saved:
                times, maps = saved["times"], saved["maps"]
            return [maps[np.abs(times - tick / self.networks.tick_rate).argmin()] for tick in ticks]
        except (ValueError, KeyError, IndexError) as error:
            raise SkimreelError(f"{path}: it must hold the arrays times and maps") from error

    def _file_for(self, source: Path, names: Sequence[str] = ()) -> Path:
        if found := self._files.find(source.stem, *names, near=source.parent):
            if (other := self._sources.setdefault(found, source)) != source:
                raise SkimreelError(f"{found}: it is named for both {other} and {source}")
            return found
        raise SkimreelError(f"{self._folder}: it has no map named {source.stem}, for {source}")
