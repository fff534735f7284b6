"""Draw and score the sample video: a title, a quiet field, a launch, fireworks and credits.

python tools/make_sample.py pipeline/skimreel/sample.mp4
"""

import sys

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT, RATE, SAMPLE_RATE, SECONDS = 480, 270, 24, 48000, 40
FIELD, LAUNCH, NIGHT, CREDITS = 4, 13, 21, 34
BURSTS = [(27.0, 150, 90, "#ffd34d"), (27.8, 330, 70, "#ff6b81"), (28.6, 240, 120, "#7de3ff")]


def card(lines, size, top):
    picture = Image.new("RGB", (WIDTH, HEIGHT), "#0c0d12")
    font = ImageFont.load_default(size)
    ImageDraw.Draw(picture).multiline_text(
        (WIDTH / 2, top), "\n".join(lines), "white", font, "ma", 10, "center"
    )
    return picture


def countryside(sky_top, sky_bottom, grass):
    blend = np.linspace(0, 1, HEIGHT)[:, None, None]
    sky = (1 - blend) * np.array(sky_top) + blend * np.array(sky_bottom)
    picture = Image.fromarray(sky.repeat(WIDTH, axis=1).astype(np.uint8))
    pen = ImageDraw.Draw(picture)
    pen.ellipse((-160, 185, 280, 420), grass)
    pen.ellipse((170, 200, 640, 440), grass)
    for x in (40, 85, 400, 440):
        pen.polygon([(x - 16, 225), (x + 16, 225), (x, 160)], "#17452b")
    return picture, pen


def field(time):
    picture, pen = countryside((70, 140, 225), (205, 230, 250), "#5aa648")
    for x, y in ((60 + time, 45), (330 + time, 75)):
        pen.ellipse((x, y, x + 80, y + 22), "white")
    flight = max(time - LAUNCH, 0)
    rng = np.random.default_rng(round(time * RATE))
    x, y = 240 + 25 * flight * np.sin(3 * flight), 225 - 24 * flight**2
    if 0 < flight < 3.6:
        for spread, drop, radius in rng.random((45, 3)):
            left, top, size = x + (spread - 0.5) * 260 * drop, y + drop * 130, 8 + 30 * radius
            pen.ellipse(
                (left - size, top, left + size, top + 2 * size),
                "#ff9d2e" if drop < 0.35 else "#d8d8d8",
            )
    pen.rectangle((x - 14, y - 80, x + 14, y), "#f4f4f4")
    pen.polygon([(x - 14, y - 80), (x + 14, y - 80), (x, y - 112)], "#d6372f")
    pen.polygon([(x - 28, y), (x + 28, y), (x, y - 35)], "#d6372f")
    return picture


def night(time):
    picture, pen = countryside((8, 12, 45), (45, 55, 110), "#1d3a2a")
    pen.ellipse((395, 25, 430, 60), "#f3efd0")
    for start, x, y, colour in BURSTS:
        if 0 <= (age := time - start) < 1.4:
            for angle, speed in np.random.default_rng(x).random((160, 2)):
                reach = 190 * np.sqrt(speed * age)
                left = x + reach * np.cos(2 * np.pi * angle)
                top = y + reach * np.sin(2 * np.pi * angle) + 25 * age**2
                pen.ellipse((left, top, left + 11 - 7 * age, top + 11 - 7 * age), colour)
    return picture


def picture_at(time):
    if time < FIELD:
        return card(["The Launch"], 52, 100)
    if time < CREDITS:
        return field(time) if time < NIGHT else night(time)
    lines = ["Pictures and sound", "drawn by a script", "", "A sample video", "for skimreel"] * 2
    return card(lines, 20, 120 - 25 * (time - CREDITS))


def soundtrack():
    times = np.arange(SECONDS * SAMPLE_RATE) / SAMPLE_RATE
    notes = 220 * 2 ** (np.array([0, 4, 7, 12, 9, 7, 4, 2]) / 12)
    sound = 0.03 * np.sin(2 * np.pi * notes[(2 * times).astype(int) % 8] * times)
    sound *= np.exp(-4 * (times % 0.5)) * np.minimum(100 * (times % 0.5), 1)
    noise = np.random.default_rng(0).standard_normal(len(times))
    rumble = np.convolve(noise, np.ones(24) / 5, "same")
    sound += 0.22 * rumble * np.interp(times - LAUNCH, [0, 0.2, 2.8, 3.6], [0, 1, 1, 0])
    for start, *_ in BURSTS:
        sound += 0.3 * rumble * (times >= start) * np.exp(-4 * np.abs(times - start))
    return sound.clip(-1, 1).astype(np.float32)


def main(path):
    with av.open(path, "w", container_options={"movflags": "faststart"}) as container:
        video = container.add_stream("libx264", RATE, {"crf": "27"}, width=WIDTH, height=HEIGHT)
        audio = container.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=40_000)
        for second, samples in enumerate(soundtrack().reshape(SECONDS, 1, -1)):
            for frame in range(RATE):
                container.mux(
                    video.encode(av.VideoFrame.from_image(picture_at(second + frame / RATE)))
                )
            sound = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            sound.sample_rate, sound.pts = SAMPLE_RATE, second * SAMPLE_RATE
            container.mux(audio.encode(sound))
        container.mux(video.encode(None) + audio.encode(None))


if __name__ == "__main__":
    main(sys.argv[1])
