"""The maps that are scored: those of one of our methods, or another system's from a folder."""

from pathlib import Path

import numpy as np

from skimreel.arrays import Floats
from skimreel.errors import SkimreelError, naming
from skimreel.evaluation.options import EvaluationSettings
from skimreel.folders import files_below
from skimreel.maps.mapper import Mapper
from skimreel.maps.networks import Networks
from skimreel.media.photos import PHOTO_SUFFIXES, read_photo
from skimreel.media.video import Video
from skimreel.model import Model


class MapSource:
    def __init__(self, settings: EvaluationSettings, default_method: str) -> None:
        self._folder = settings.scores
        self.networks = Networks(Model.load(settings.model), settings.device)
        if self._folder:
            paths = files_below(self._folder, (*PHOTO_SUFFIXES, ".npz"))
            self._files = {path.stem.casefold(): path for path in paths}
        else:
            self._mapper = Mapper(settings.method or default_method, self.networks)

    def of_picture(self, path: Path) -> Floats:
        if self._folder:
            return np.asarray(read_photo(self._file_for(path))[..., 1] / 255)
        return self._mapper.of_picture(read_photo(path))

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

    def _file_for(self, source: Path) -> Path:
        if found := self._files.get(source.stem.casefold()):
            return found
        raise SkimreelError(f"{self._folder}: it has no map for {source.name}")
