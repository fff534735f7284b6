"""Pairing a corpus's masks with its pictures, and reading them."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skimreel.arrays import Flags
from skimreel.errors import SkimreelError
from skimreel.evaluation.names import NamedFiles, names_of
from skimreel.folders import files_below
from skimreel.media.photos import PHOTO_SUFFIXES, is_coloured, opacity_of, open_photo

_MASK_WORD = re.compile(r"mask|truth|annotation|label|(^|[\W_])gts?($|[\W_])", re.IGNORECASE)
_PICTURE_WORD = re.compile(r"image|img|picture|photo|stimuli|rgb", re.IGNORECASE)
_OTHER_WORD = re.compile(r"edge|contour|boundar|depth|pred", re.IGNORECASE)
_MASK_ENDING = re.compile(r"[\W_](mask|gt|label)$", re.IGNORECASE)
_DARKEST_COLOUR = 64  # in the palettes of PASCAL VOC and DAVIS; darker greys number the objects


@dataclass(frozen=True)
class Masked:
    name: str
    mask: Path
    picture: Path | None
    file_names: list[str]  # that a map of it may have


def masked_pictures(root: Path, maps: Path | None) -> list[Masked]:
    """`maps` is a folder of another system's, which may lie in the corpus."""
    paths = list(files_below(root, PHOTO_SUFFIXES))
    is_map = {p: maps and p.parent.resolve().is_relative_to(maps.resolve()) for p in paths}
    own = [path for path in paths if not is_map[path]]
    masks = names_of(sorted(_masks_among(own, root) or _masks_among(paths, root)))
    if not masks:
        raise SkimreelError(f"{root}: it has no masks; they belong in a folder such as masks or gt")
    pictures = NamedFiles.by_stem(path for path in own if path not in masks)
    stems, items = Counter(mask.stem for mask in masks), []
    masks_by_picture: dict[Path, Path] = {}
    for mask, names in masks.items():
        picture = pictures.find(*names, near=mask.parent, fit=_likelihood_of_a_picture)
        if picture and (other := masks_by_picture.setdefault(picture, mask)) != mask:
            raise SkimreelError(f"{other} and {mask}: both are masks of {picture}")
        name = mask.stem if stems[mask.stem] == 1 else mask.relative_to(root).as_posix()
        items.append(Masked(name, mask, picture, [picture.stem] if picture else names))
    return items


def read_mask(path: Path) -> Flags:
    """Objects may be white, coloured or numbered on black, or opaque on nothing."""
    photo = open_photo(path)
    if photo.mode[0] in "IF":
        levels = np.asarray(photo)
    elif (opacity := opacity_of(photo)) is not None:
        levels = opacity
    elif is_coloured(pixels := np.asarray(photo.convert("RGB"))):
        return np.asarray(pixels.max(axis=2) > _DARKEST_COLOUR / 2)
    else:
        levels = pixels[..., 1]
    peak = levels.max()
    # For masks of 8 bits, the field's usual tools take what is above 128.
    return np.asarray(levels > (128 if 128 < peak < 256 else peak / 2 * (peak >= _DARKEST_COLOUR)))


def _masks_among(paths: list[Path], root: Path) -> list[Path]:
    pngs = {path.with_suffix(""): path for path in paths if path.suffix.lower() == ".png"}
    paths = [path for path in paths if pngs.get(path.with_suffix(""), path) == path]
    return (
        [path for path in paths if _is_in_mask_folder(path.relative_to(root))]
        or [path for path in paths if _MASK_ENDING.search(path.stem)]
        or list(pngs.values())
    )


def _is_in_mask_folder(path: Path) -> bool:
    """The innermost folder that says what it holds decides, as in labelled/images."""
    for folder in reversed(path.parent.parts):
        if (is_mask := _MASK_WORD.search(folder)) or _PICTURE_WORD.search(folder):
            return bool(is_mask)
    return False


def _likelihood_of_a_picture(path: Path) -> int:
    """Other maps often lie in a corpus, under the pictures' names."""
    folder = path.parent.name
    return bool(_PICTURE_WORD.search(folder)) - 2 * bool(_OTHER_WORD.search(folder))
