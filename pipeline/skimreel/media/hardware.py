"""NVIDIA's decoder and encoder. Each is tried before it is relied on."""

from contextlib import suppress
from dataclasses import replace
from typing import cast

import av
from av.video.codeccontext import VideoCodecContext

from skimreel.errors import SkimreelError
from skimreel.media.pictures import first_picture
from skimreel.media.video import Video

GPU_ENCODER = "h264_nvenc"


def with_gpu_decoding(video: Video) -> Video:
    """The video as it is, if the GPU cannot decode it."""
    on_gpu = replace(video, decodes_on_gpu=True)
    with suppress(SkimreelError, ValueError):
        first_picture(on_gpu)
        return on_gpu
    return video


def gpu_encodes(size: tuple[int, int]) -> bool:
    with suppress(av.FFmpegError, ValueError):
        codec = cast(VideoCodecContext, av.CodecContext.create(GPU_ENCODER, "w"))
        (codec.width, codec.height), codec.pix_fmt = size, "yuv420p"
        codec.open()
        return True
    return False
