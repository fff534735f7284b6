"""Test videos with a known answer.

Each shows a calm scene over faint noise. Every frame carries its number as a bar code, so a
reel can be checked frame by frame. A white square at the top left and a beep mark each whole
second, colour patches run along the bottom, and in the event a block races about, loudly.
"""

from fractions import Fraction

import av
import numpy as np

WIDTH, HEIGHT = 192, 108
SECONDS = 12
EVENT = (7, 9)
MARK_SECONDS = 0.12
PATCHES = np.array(
    [(0, 0, 0), (128, 128, 128), (224, 224, 224), (192, 48, 48), (48, 160, 80), (40, 70, 200)]
)
BITS, BIT_WIDTH, BITS_LEFT = 16, 8, 48


def picture(number, seconds, event=EVENT):
    pixels = np.full((HEIGHT, WIDTH, 3), (45, 62, 80), np.uint8)
    pixels[::12] = pixels[:, ::12] = 75
    pixels[-16:] = np.repeat(PATCHES, WIDTH // len(PATCHES), axis=0)
    bits = np.repeat(number >> np.arange(BITS) & 1, BIT_WIDTH)
    pixels[:8, BITS_LEFT : BITS_LEFT + len(bits)] = (40 + 70 * bits)[:, None]
    if seconds % 1 < MARK_SECONDS:
        pixels[:12, :12] = 255
    if event and event[0] <= seconds < event[1]:
        left = round(70 + 65 * np.sin(9 * float(seconds)))
        pixels[24:80, left : left + 48] = (250, 220, 60)
    return pixels


def sound(times, event=EVENT):
    noise = np.random.default_rng(round(abs(times[0]) * 1000)).standard_normal(len(times))
    is_loud = (event[0] <= times) & (times < event[1]) if event else False
    beeps = 0.05 * np.sin(2 * np.pi * 1000 * times) * (times % 1 < MARK_SECONDS)
    return beeps + noise * 0.002 + is_loud * 0.4 * np.sin(2 * np.pi * 180 * times + noise / 4)


def make_video(
    path,
    *,
    seconds=SECONDS,
    rate=25,
    times=None,
    event=EVENT,
    draw=None,
    store=lambda pixels, seconds: av.VideoFrame.from_ndarray(pixels, "rgb24"),
    codec="libx264",
    options=None,
    stream=None,
    prepare=lambda container, stream: None,
    tracks=({},),
    origin=0,
    format=None,
    container_options=None,
):
    """`times` are those of the frames; `stream` sets attributes; `tracks` describe the sound."""
    rate = Fraction(rate)
    time_base = Fraction(1, 120_000) if times is not None or origin else 1 / rate
    times = [n / rate for n in range(round(seconds * rate))] if times is None else times
    draw = draw or (lambda number, time: picture(number, time, event))
    defaults = {"libx264": {"preset": "veryfast", "crf": "16", "g": "25"}}.get(codec, {})
    with av.open(
        f"file:{path}", "w", format, container_options=container_options or {}
    ) as container:
        video = container.add_stream(codec, rate, defaults | (options or {}))
        video.codec_context.time_base = time_base
        first = store(draw(0, 0), 0)
        attributes = {
            "width": first.width,
            "height": first.height,
            "pix_fmt": "yuv420p",
            "bit_rate": 0 if defaults else 900_000,
        }
        for name, value in (attributes | (stream or {})).items():
            setattr(video.codec_context, name, value)
        prepare(container, video)
        sounds = [_Track(container, seconds, event, origin, **track) for track in tracks]
        packets = []
        for number, time in enumerate(times):
            frame = store(draw(number, time), time)
            frame.pts, frame.time_base = round((time + origin) / time_base), time_base
            packets += video.encode(frame)
        packets += video.encode(None)
        packets += [packet for track in sounds for packet in track.packets()]
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


class _Track:
    def __init__(
        self,
        container,
        seconds,
        event,
        origin,
        *,
        codec="aac",
        rate=48000,
        layout="mono",
        channel=None,
        spans=None,
        gain=1,
        hum=lambda times: 0,
        is_default=None,
    ):
        options = {"aac_coder": "fast"} if codec == "aac" else {}
        self.stream = container.add_stream(codec, rate, options, layout=layout)
        if is_default is not None:
            self.stream.disposition = av.stream.Disposition(int(is_default))
        self.spans, self.origin, self.channel = spans or [(0, seconds)], origin, channel
        self.signal = lambda times: (
            gain * sound(times, event) + hum(times) * np.sin(2 * np.pi * 47.3 * times)
        )

    def packets(self):
        rate, first, last = self.stream.rate, self.spans[0][0], self.spans[-1][1]
        for start in range(round(first * rate), round(last * rate), rate):
            times = np.arange(start, min(start + rate, round(last * rate))) / rate
            samples = np.zeros((len(times), self.stream.channels), np.float32)
            samples[:, self.channel or slice(None)] = np.reshape(
                self.signal(times), -1 if self.channel else (-1, 1)
            )
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", self.stream.layout)
            frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
            frame.pts = start + round(self.origin * rate)
            yield from filter(self._is_in_a_span, self.stream.encode(frame))
        yield from self.stream.encode(None)

    def _is_in_a_span(self, packet):
        time = packet.pts * packet.time_base - self.origin
        return any(start - 0.05 <= time < end for start, end in self.spans)
