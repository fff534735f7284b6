"""Final Cut Pro's FCPXML, which DaVinci Resolve reads too."""

from xml.etree.ElementTree import Element, SubElement

from skimreel.export.editing.edit import Edit
from skimreel.export.editing.xml import document


def render(edit: Edit) -> bytes:
    timecode = edit.timecode
    counting = "DF" if timecode.drops_frames else "NDF"

    def time(frames: int) -> str:
        return f"{frames * timecode.rate.denominator}/{timecode.rate.numerator}s"

    root = Element("fcpxml", version="1.9")
    resources = SubElement(root, "resources")
    width, height = map(str, edit.size)
    SubElement(resources, "format", id="r1", frameDuration=time(1), width=width, height=height)
    asset = SubElement(
        resources, "asset", id="r2", name=edit.source_name, format="r1", hasVideo="1"
    )
    asset.attrib |= {"start": time(timecode.start_frame), "duration": time(edit.source_frames)}
    if edit.channels:
        asset.attrib |= {"hasAudio": "1", "audioSources": "1"}
        asset.attrib |= {"audioChannels": str(edit.channels), "audioRate": str(edit.sample_rate)}
    SubElement(asset, "media-rep", kind="original-media", src=edit.source_url)

    event = SubElement(SubElement(root, "library"), "event", name=edit.title)
    project = SubElement(event, "project", name=edit.title)
    sequence = SubElement(project, "sequence", format="r1", tcStart="0s", tcFormat=counting)
    sequence.set("duration", time(edit.frames))
    spine = SubElement(sequence, "spine")
    for clip in edit.clips:
        start = timecode.start_frame + clip.source_start
        item = SubElement(spine, "asset-clip", ref="r2", name=edit.source_name, tcFormat=counting)
        item.attrib |= {
            "offset": time(clip.record_start),
            "start": time(start),
            "duration": time(clip.frames),
        }
        for marker in clip.markers:
            SubElement(
                item,
                "marker",
                start=time(start + marker.offset),
                duration=time(1),
                value=marker.name,
            )
    return document(root)
