from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

import skimreel
from tests.footage import HEIGHT, WIDTH, make_video, picture
from tests.jobs import assert_finds_the_event, edited, reel_of
from tests.playback import colour_error, frame_number, play

BT709, BT601, BT2020, PQ, HLG, FULL = 1, 6, 9, 16, 18, 2
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])


def rgb(pixels):
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")


def turned(degrees, mirror=False):
    def store(pixels, _):
        return rgb(np.rot90(pixels[:, ::-1] if mirror else pixels, -degrees // 90))

    return {
        "store": store,
        "prepare": lambda _, stream: stream.set_display_rotation(degrees, hflip=mirror),
    }


def coded(
    pix_fmt="yuv420p", size=(WIDTH, HEIGHT), matrix=BT601, levels=1, is_tagged=True, **stream
):
    def store(pixels, _):
        name = "ITU709" if matrix == BT709 else "ITU601"
        frame = rgb(pixels).reformat(*size, pix_fmt, dst_colorspace=name, dst_color_range=levels)
        frame.colorspace = matrix if is_tagged else 2
        return frame

    tags = {"colorspace": matrix, "color_range": levels} if is_tagged else {}
    return {"store": store, "stream": {"pix_fmt": pix_fmt, **tags, **stream}}


def hdr(transfer):
    def store(pixels, _):
        nits = 203 * (pixels / 255) ** 2.4 @ TO_BT2020.T
        if transfer == PQ:
            power = (nits / 10000) ** (2610 / 16384)
            signal = ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)
        else:
            luma = np.maximum(nits @ [0.2627, 0.678, 0.0593], 1e-9)[..., None] / 1000
            scene = nits / 1000 / luma ** (0.2 / 1.2)
            upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
            signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)
        y = signal @ [0.2627, 0.678, 0.0593]
        u, v = (signal[..., 2] - y) / 1.8814, (signal[..., 0] - y) / 1.4746
        planes = np.stack([64 + 876 * y, 512 + 896 * u, 512 + 896 * v]).round().astype(np.uint16)
        frame = av.VideoFrame(WIDTH, HEIGHT, "yuv444p10le")
        for plane, values in zip(frame.planes, planes, strict=True):
            plane.update(values)
        return frame

    tags = {"colorspace": BT2020, "color_primaries": BT2020, "color_trc": transfer}
    return {"store": store, "stream": {"pix_fmt": "yuv444p10le", **tags}}


FILES = {
    "turned_90.mp4": turned(90),
    "turned_180.mp4": turned(180),
    "turned_270.mov": turned(270),
    "mirrored.mp4": turned(0, mirror=True),
    "turned_and_mirrored.mp4": turned(90, mirror=True),
    "turned_back_and_mirrored.mp4": turned(270, mirror=True),
    "anamorphic.mp4": coded(size=(144, HEIGHT), sample_aspect_ratio=Fraction(4, 3)),
    "bt709.mp4": coded(matrix=BT709),
    "bt601.mp4": coded(matrix=BT601),
    "full_range.mp4": coded(matrix=BT709, levels=FULL),
    "ten_bit_422.mp4": coded("yuv422p10le"),
    "motion_jpeg.avi": coded("yuvj422p", levels=FULL, is_tagged=False) | {"codec": "mjpeg"},
    "rgb.mov": {"codec": "png", "stream": {"pix_fmt": "rgb24"}},
    "pq.mp4": hdr(PQ),
    "hlg.mp4": hdr(HLG),
}


def outputs_of(video):
    """The analysis, the reel of its second second, and a still."""
    analysis = skimreel.analyze(video)
    skimreel.summarize(
        video,
        from_=edited(analysis, [(1, 2)]),
        out=video.with_name("reel.mp4"),
        keyframes=video.parent / "stills",
    )
    return (
        analysis,
        play(video.with_name("reel.mp4")),
        Image.open(min(video.parent.glob("stills/*"))),
    )


@pytest.mark.parametrize("name", FILES)
def test_shape_orientation_and_colour_are_the_displayed_ones(tmp_path, name):
    video = make_video(tmp_path / name, seconds=3, event=None, tracks=[], **FILES[name])
    analysis, reel, still = outputs_of(video)
    assert (
        (analysis.source.width, analysis.source.height)
        == reel.size
        == still.size
        == (WIDTH, HEIGHT)
    )
    assert reel.numbers == list(range(25, 50))
    assert frame_number(np.asarray(still)) == int(analysis.keyframes[0].time * 25)
    # Tone mapping rolls off bright colours on purpose.
    tolerance = 15 if name in ("pq.mp4", "hlg.mp4") else 10
    assert colour_error(reel.frames[5]) <= tolerance
    assert colour_error(np.asarray(still)) <= tolerance


def test_an_odd_size_loses_one_pixel_at_most(tmp_path):
    odd = coded(size=(WIDTH + 1, HEIGHT + 1))
    _, reel, still = outputs_of(
        make_video(tmp_path / "odd.webm", seconds=3, tracks=[], codec="libvpx", **odd)
    )
    assert (reel.size, still.size) == ((WIDTH, HEIGHT), (WIDTH + 1, HEIGHT + 1))
    assert reel.numbers == list(range(25, 50))


def test_a_coded_crop_is_applied_on_all_sides(tmp_path):
    def padded(pixels, _):
        return rgb(np.pad(pixels, ((4, 0), (20, 12), (0, 0))))

    crop = {"x264-params": "crop-rect=20,4,12,0"}
    _, reel, still = outputs_of(
        make_video(tmp_path / "v.mp4", seconds=3, store=padded, options=crop)
    )
    assert reel.size == still.size == (WIDTH, HEIGHT)
    assert reel.numbers == list(range(25, 50))


def test_untagged_high_definition_is_taken_for_bt709(tmp_path):
    untagged = coded(size=(1280, 720), matrix=BT709, is_tagged=False)
    video = make_video(tmp_path / "untagged.mp4", seconds=2, rate=5, tracks=[], **untagged)
    *_, still = outputs_of(video)
    assert colour_error(np.asarray(still.resize((WIDTH, HEIGHT)))) <= 6
    small = reel_of(video, [(0, 1)], height=HEIGHT)
    assert small.size == (WIDTH, HEIGHT)
    assert colour_error(small.frames[0]) <= 6


def test_interlaced_pictures_lose_their_combs(tmp_path):
    def woven(number, time):
        pixels = picture(number, time, (0, 9))
        pixels[1::2] = picture(number, time + Fraction(1, 50), (0, 9))[1::2]
        return pixels

    def combing(pixels):
        green = np.asarray(pixels)[30:74, :, 1].astype(float)
        return (np.abs(green[::2] - green[1::2]) > 90).mean()

    options = {"flags": "+ildct+ilme"}
    video = make_video(tmp_path / "fields.ts", seconds=3, draw=woven, options=options, tracks=[])
    _, reel, still = outputs_of(video)
    assert reel.numbers == list(range(25, 50))
    before = np.mean([combing(woven(n, Fraction(n, 25))) for n in range(25, 50)])
    assert max(combing(still), *map(combing, reel.frames)) < before / 4


@pytest.mark.parametrize(("size", "bar"), [((384, 216), 0), ((108, 108), 42)])
def test_a_change_of_size_is_fitted_into_the_first(tmp_path, size, bar):
    first = make_video(tmp_path / "a.ts", seconds=5, event=None)
    second = make_video(tmp_path / "b.ts", seconds=7, event=(2, 4), origin=5, **coded(size=size))
    video = tmp_path / "joined.ts"
    video.write_bytes(first.read_bytes() + second.read_bytes())
    analysis = skimreel.analyze(video)
    assert_finds_the_event(analysis)
    reel = reel_of(video, [(1, 2), (10, 11)], analysis=analysis)
    assert reel.size == (WIDTH, HEIGHT)
    assert (reel.frames[-1][40].max(axis=1) < 20).sum() == pytest.approx(2 * bar, abs=2)


@pytest.mark.parametrize("disposition", ["attached_pic", "none"])
def test_the_film_is_chosen_among_other_pictures(original, tmp_path, disposition):
    video = tmp_path / "several.mp4"
    with av.open(original) as source, av.open(video, "w") as target:
        cover = target.add_stream("mjpeg", 25, width=640, height=640, pix_fmt="yuvj420p")
        cover.disposition = getattr(
            av.stream.Disposition, disposition, av.stream.Disposition.default
        )
        copies = [target.add_stream_from_template(stream) for stream in source.streams]
        target.mux(cover.encode(rgb(np.zeros((640, 640, 3), np.uint8))) + cover.encode(None))
        for packet in source.demux():
            if packet.size:
                packet.stream = copies[packet.stream_index]
                target.mux(packet)
    assert_finds_the_event(skimreel.analyze(video))


def test_a_picture_past_the_limit_is_refused(tmp_path):
    wide = {"draw": lambda *_: np.zeros((16, 16400, 3), np.uint8), "stream": {"pix_fmt": "rgb24"}}
    video = make_video(tmp_path / "wide.mov", seconds=0.2, codec="png", tracks=[], **wide)
    with pytest.raises(skimreel.SkimreelError, match=r"wide\.mov.*16400 x 16.*limit"):
        skimreel.analyze(video)
