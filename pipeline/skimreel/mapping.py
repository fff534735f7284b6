"""The public functions for saliency maps."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from skimreel.arrays import Floats, Pixels
from skimreel.errors import SkimreelError, UsageError
from skimreel.export.maps import grey_png, write_arrays, write_overlay
from skimreel.folders import VIDEO_SUFFIXES, files_below
from skimreel.graph import working_device
from skimreel.maps.mapper import Mapper
from skimreel.maps.networks import Networks
from skimreel.maps.options import PICTURE_METHOD, VIDEO_METHOD, MapOptions
from skimreel.media.photos import PHOTO_SUFFIXES, read_photo
from skimreel.media.probe import probe
from skimreel.media.reel.write import REEL_FORMATS
from skimreel.model import Model
from skimreel.options import PathLike, as_paths
from skimreel.outputs import check_ending, check_targets, staged, write_whole
from skimreel.progress import Progress, unwatched
from skimreel.scaling import resized

_VIDEO_ENDINGS = (*REEL_FORMATS, ".npz")


def saliency_map(picture: Pixels | PathLike, **options: Any) -> Floats:
    """From 0 to 1, at the size of a picture: a file, or an RGB array of uint8.

    The options are `method`, `model` and `device`.
    """
    is_file = isinstance(picture, str | os.PathLike)
    pixels = read_photo(Path(picture)) if is_file else np.asarray(picture)  # type: ignore[arg-type]
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        raise UsageError(
            f"a picture must be uint8, rows x columns x 3, not {pixels.dtype} {pixels.shape}"
        )
    mapper = _mapper(MapOptions.checked({"out": "", **options}), PICTURE_METHOD)
    return resized(mapper.of_picture(pixels), pixels.shape)


def write_maps(
    paths: PathLike | Iterable[PathLike], *, progress: Progress = unwatched, **options: Any
) -> list[Path]:
    """Map pictures and folders of them into the folder `out`, or one video into the file `out`.

    A picture that cannot be read does not stop the others, and is named in the error at the end.
    """
    settings, given = MapOptions.checked(options), as_paths(paths)
    out = settings.out
    if out.suffix.lower() not in _VIDEO_ENDINGS and given[0].suffix.lower() not in VIDEO_SUFFIXES:
        return _map_pictures(given, settings, progress)
    if len(given) > 1:
        raise UsageError(f"{out}: give one video at a time, or pictures and a folder")
    check_targets([check_ending(out, _VIDEO_ENDINGS)], given, force=settings.force)
    write = write_arrays if out.suffix.lower() == ".npz" else write_overlay
    video, mapper = probe(given[0]), _mapper(settings, VIDEO_METHOD)
    with staged(out, force=settings.force) as draft:
        write(draft, video, mapper, progress)
    return [out]


def _map_pictures(given: list[Path], settings: MapOptions, progress: Progress) -> list[Path]:
    out, sources = settings.out, dict[str, Path]()
    if out.suffix.lower() in PHOTO_SUFFIXES and not out.is_dir():
        raise UsageError(f"{out}: the maps of pictures go into a folder")
    for path in given:
        if path.resolve() == out.resolve():
            raise UsageError(f"{out}: the maps need a folder other than that of the pictures")
        below = files_below(path, PHOTO_SUFFIXES, skips=lambda f: f.resolve() == out.resolve())
        for picture in below if path.is_dir() else [path]:
            if (other := sources.setdefault(picture.stem.casefold(), picture)) != picture:
                raise UsageError(f"{picture}: its map would have the same name as that of {other}")
    if not sources:
        raise SkimreelError(f"{given[0]}: it holds no pictures")
    maps = {picture: out / f"{picture.stem}.png" for picture in sources.values()}
    check_targets(list(maps.values()), list(maps), force=settings.force)
    mapper, failures = _mapper(settings, PICTURE_METHOD), []
    for done, (picture, target) in enumerate(maps.items()):
        progress("Mapping", done, len(maps))
        try:
            pixels = read_photo(picture)
        except SkimreelError as error:
            failures.append(str(error))
            continue
        write_whole(target, grey_png(mapper.of_picture(pixels), pixels.shape), force=settings.force)
    if failures:
        raise SkimreelError("; ".join(failures))
    return list(maps.values())


def _mapper(settings: MapOptions, default_method: str) -> Mapper:
    networks = Networks(Model.load(settings.model), working_device(settings.device))
    return Mapper(settings.method or default_method, networks)
