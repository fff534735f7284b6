"""A CMX 3600 edit decision list."""

from skimreel.export.editing.edit import Edit

_LONGEST_TITLE = 70


def render(edit: Edit) -> bytes:
    timecode = edit.timecode
    tracks = {0: "V", 1: "B"}.get(edit.channels, "AA/V")
    lines = [
        f"TITLE: {edit.title[:_LONGEST_TITLE]}",
        f"FCM: {'DROP' if timecode.drops_frames else 'NON-DROP'} FRAME",
    ]
    for number, clip in enumerate(edit.clips, 1):
        starts = timecode.start_frame + clip.source_start, clip.record_start
        times = " ".join(timecode.label(start + n) for start in starts for n in (0, clip.frames))
        lines += ["", f"{number:03}  AX       {tracks:<5} C        {times}"]
        lines.append(f"* FROM CLIP NAME: {edit.source_name}")
        # The format has no field for its rate, and the user must choose it on import.
        lines.append(f"* FRAME RATE: {float(timecode.rate):.5g}")
        lines += [
            f"* LOC: {timecode.label(clip.record_start + marker.offset)} RED     {marker.name}"
            for marker in clip.markers
        ]
    return "".join(f"{line}\r\n" for line in lines).encode()
