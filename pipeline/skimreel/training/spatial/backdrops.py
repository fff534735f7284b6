"""Drawn pictures of nothing (skies, fabrics, walls), and plain shapes to put on them."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from skimreel.arrays import Floats


def backdrop(size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    y, x = np.mgrid[: size[1], : size[0]].astype(np.float32) / size[0]
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    waves = rng.uniform(30, 250)
    match rng.integers(9):
        case 0:
            shade = 0 * x
        case 1:
            shade = along
        case 2:
            shade = y + rng.random() * _clouds(size, rng, rng.uniform(0.4, 0.7))
        case 3:
            shade = np.tanh(rng.uniform(1, 9) * np.sin(waves * along + _clouds(size, rng, 0.5)))
        case 4:
            shade = np.sign(np.sin(waves * along) * np.sin(waves * across))
        case 5:
            row = np.floor(waves * across / 6)
            shade = 1.0 * (
                ((waves * across / 6) % 1 > 0.15) & ((waves * along / 12 + row / 2) % 1 > 0.08)
            )
        case 6 | 7:
            shade = _heap(size, rng)
        case _:
            shade = _clouds(size, rng, rng.uniform(0.7, 1.6))
    shade = (shade - shade.min()) / (np.ptp(shade) + 1e-6)
    first = colour(rng)
    pixels = first + shade[..., None] * (colour(rng) - first) * rng.uniform(0.1, 1)
    pixels += rng.standard_normal((*x.shape, 1), np.float32) * rng.choice([0, 2, 6, 15])
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def shape(rng: np.random.Generator) -> Image.Image:
    """With transparency around it."""
    side = 96
    drawn, mask = backdrop((side, side), rng), Image.new("L", (side, side))
    if rng.random() < 0.6:
        drawn = Image.new("RGB", drawn.size, tuple(colour(rng).astype(int).tolist()))
    if rng.random() < 0.45:
        ImageDraw.Draw(mask).ellipse((0, 0, side, side), 255)
    else:
        corners, turn = int(rng.choice([3, 4, 4, 4, 5, 6])), rng.choice([0, rng.uniform(0, 90)])
        ImageDraw.Draw(mask).regular_polygon((side / 2,) * 3, corners, turn, 255)
    drawn.putalpha(mask)
    return drawn


def colour(rng: np.random.Generator) -> Floats:
    grey, vividness = rng.uniform(0, 255), rng.choice([0, 0.3, 1, 1.5])
    return np.asarray(grey + vividness * (rng.uniform(0, 255, 3) - grey)).clip(0, 255)


def tiled(picture: Image.Image, size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    """A texture from a scrap of a photograph, seen at an angle."""
    side, tile = rng.uniform(0.06, 0.25) * picture.width, rng.integers(14, 60, 2).tolist()
    left, top = rng.random(2) * (picture.width - side)
    scrap = np.asarray(picture.resize(tile, box=(left, top, left + side, top + side)))
    wall = np.pad(
        scrap, ((0, 2 * size[1]), (0, 2 * size[0]), (0, 0)), rng.choice(["wrap", "reflect"])
    )
    corners = (
        np.array([(0, 0), (0, 1), (1, 1), (1, 0)]) + 0.5 + rng.uniform(-0.4, 0.4, (4, 2))
    ) * size
    return Image.fromarray(wall).transform(
        size, Image.Transform.QUAD, corners.ravel().tolist(), Image.Resampling.BILINEAR
    )


def _heap(size: tuple[int, int], rng: np.random.Generator) -> Floats:
    """Pebbles, leaves or straw: so many things that none stands out."""
    heap, radii = Image.new("L", size), rng.uniform(2, 12) * np.exp(rng.normal(0, 0.4, 2))
    pen, is_straw = ImageDraw.Draw(heap), rng.random() < 0.3
    for x, y, scale, level in rng.random((min(int(math.prod(size) / radii.prod()), 1500), 4)):
        middle, reach = np.array([x, y]) * size, radii * (0.5 + scale)
        if is_straw:
            pen.line([*middle, *(middle + rng.normal(0, 3 * reach))], int(255 * level), 2)
        else:
            pen.ellipse([*(middle - reach), *(middle + reach)], int(60 + 195 * level), 0)
    return np.asarray(heap.filter(ImageFilter.GaussianBlur(rng.uniform(0, 1.2))), np.float32)


def _clouds(size: tuple[int, int], rng: np.random.Generator, roughness: float) -> Floats:
    clouds = np.zeros(size[::-1], np.float32)
    for octave in range(6):
        noise = Image.fromarray(rng.standard_normal((4 << octave, 4 << octave), np.float32))
        clouds += roughness**octave * np.asarray(noise.resize(size, Image.Resampling.BICUBIC))
    return np.asarray(clouds / 4)
