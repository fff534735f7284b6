"""Reading a still picture as a viewer sees it."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from skimreel.arrays import Pixels
from skimreel.errors import SkimreelError, naming
from skimreel.limits import MAX_PHOTO_PIXELS

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff")

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF")
_MOST_GREY_TINT = 32  # levels


def open_photo(path: Path) -> Image.Image:
    """Upright, and otherwise as it is stored."""
    with (
        naming(path),
        path.open("rb") as file,
        warnings.catch_warnings(action="ignore"),  # of its size, and of faulty metadata
    ):
        try:
            stored = Image.open(file, formats=_FORMATS)
            if stored.width * stored.height > MAX_PHOTO_PIXELS:
                raise Image.DecompressionBombError
            return ImageOps.exif_transpose(stored)
        except Image.DecompressionBombError as error:
            limit = f"{MAX_PHOTO_PIXELS // 10**6} megapixels"
            raise SkimreelError(f"{path}: it is past the limit of {limit}") from error
        except (OSError, SyntaxError, ValueError) as error:
            cause = "this is no JPEG, PNG, WebP, BMP or TIFF picture, or it is damaged"
            raise SkimreelError(f"{path}: {cause}") from error


def read_photo(path: Path) -> Pixels:
    return as_rgb(open_photo(path))


def as_rgb(photo: Image.Image) -> Pixels:
    """What is transparent becomes black or white, whichever the rest is unlike."""
    if photo.mode[0] in "IF":  # Pillow would clip deep greys to 8 bits, not scale them
        levels = np.nan_to_num(np.asarray(photo, np.float32)).clip(0)
        photo = Image.fromarray((levels * 255 / max(levels.max(), 1e-9)).astype(np.uint8))
    if photo.has_transparency_data:
        photo = photo.convert("RGBA")
        grey, alpha = np.asarray(photo.resize((64, 64)).convert("LA"), float).T
        is_light = (grey * alpha).sum() > 200 * alpha.sum()
        photo = Image.alpha_composite(
            Image.new("RGBA", photo.size, "black" if is_light else "white"), photo
        )
    return np.asarray(photo.convert("RGB"))


def is_coloured(pixels: Pixels) -> bool:
    red, green, blue = (pixels[..., channel].astype(np.int16) for channel in range(3))
    return bool(max(np.abs(red - green).max(), np.abs(blue - green).max()) > _MOST_GREY_TINT)


def opacity_of(photo: Image.Image) -> Pixels | None:
    """None, unless some of it is wholly transparent."""
    if not photo.has_transparency_data:
        return None
    opacity = np.asarray(photo.convert("RGBA").getchannel("A"))
    return None if opacity.all() else opacity
