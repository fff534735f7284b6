"""OpenTimelineIO's own format."""

from skimreel.export.editing.edit import Edit


def render(edit: Edit) -> bytes:
    from opentimelineio import core, opentime, schema

    timecode = edit.timecode
    rate = float(timecode.rate)

    def source_range(start: int, frames: int) -> opentime.TimeRange:
        first = opentime.RationalTime(timecode.start_frame + start, rate)
        return opentime.TimeRange(first, opentime.RationalTime(frames, rate))

    exact = {"frame_rate": str(timecode.rate), "drop_frame": timecode.drops_frames}
    timeline = schema.Timeline(
        edit.title, global_start_time=opentime.RationalTime(0, rate), metadata={"skimreel": exact}
    )
    for kind in ["Video", "Audio"] if edit.channels else ["Video"]:
        track = schema.Track(kind, kind=kind)
        timeline.tracks.append(track)
        for number, clip in enumerate(edit.clips, 1):
            item = schema.Clip(
                edit.source_name,
                schema.ExternalReference(edit.source_url, source_range(0, edit.source_frames)),
                source_range(clip.source_start, clip.frames),
                # The format itself has no links; this is how DaVinci Resolve writes them.
                metadata={"Resolve_OTIO": {"Link Group ID": number}},
            )
            for marker in clip.markers if kind == "Video" else []:
                marked = source_range(clip.source_start + marker.offset, marker.frames)
                item.markers.append(schema.Marker(marker.name, marked))
            track.append(item)
    return str(core.serialize_json_to_string(timeline)).encode()
