"""The XML of Final Cut Pro 7, which Premiere imports."""

from xml.etree.ElementTree import Element, SubElement

from skimreel.export.editing.edit import Edit
from skimreel.export.editing.xml import document


def render(edit: Edit) -> bytes:
    root = Element("xmeml", version="4")
    sequence = _timed(root, "sequence", edit, name=edit.title, duration=edit.frames)
    _timecode(sequence, edit, 0)
    media = SubElement(sequence, "media")
    kinds = {"video": SubElement(media, "video")}
    _picture(SubElement(kinds["video"], "format"), edit)
    if edit.channels:
        kinds["audio"] = SubElement(media, "audio")

    # Each channel of sound has a track of its own.
    tracks = [("video", 1), *(("audio", channel + 1) for channel in range(edit.channels))]
    for kind, index in tracks:
        track = SubElement(kinds[kind], "track")
        for number, clip in enumerate(edit.clips, 1):
            item = _timed(
                track, "clipitem", edit, name=edit.source_name, duration=edit.source_frames
            )
            item.set("id", f"{kind}-{index}-{number}")
            _fill(item, start=clip.record_start, end=clip.record_start + clip.frames)
            _fill(item, **{"in": clip.source_start, "out": clip.source_start + clip.frames})
            if kind == "video" and number == 1:
                _source(item, edit)
            else:
                SubElement(item, "file", id="source")
            _fill(SubElement(item, "sourcetrack"), mediatype=kind, trackindex=index)
            for other, other_index in tracks:
                link = _fill(
                    SubElement(item, "link"), linkclipref=f"{other}-{other_index}-{number}"
                )
                _fill(link, mediatype=other, trackindex=other_index, clipindex=number)

    for clip in edit.clips:
        for marker in clip.markers:
            start = clip.record_start + marker.offset
            span = {"in": start, "out": start + marker.frames}
            _fill(SubElement(sequence, "marker"), name=marker.name, comment="", **span)
    return document(root)


def _source(parent: Element, edit: Edit) -> None:
    file = _timed(
        parent,
        "file",
        edit,
        name=edit.source_name,
        pathurl=edit.source_url,
        duration=edit.source_frames,
    )
    file.set("id", "source")
    _timecode(file, edit, edit.timecode.start_frame)
    media = SubElement(file, "media")
    _picture(SubElement(media, "video"), edit)
    if edit.channels:
        audio = SubElement(media, "audio")
        _fill(SubElement(audio, "samplecharacteristics"), depth=16, samplerate=edit.sample_rate)
        _fill(audio, channelcount=edit.channels)


def _picture(parent: Element, edit: Edit) -> None:
    width, height = edit.size
    _timed(
        parent, "samplecharacteristics", edit, width=width, height=height, pixelaspectratio="square"
    )


def _timecode(parent: Element, edit: Edit, frame: int) -> None:
    counting = "DF" if edit.timecode.drops_frames else "NDF"
    _timed(
        parent,
        "timecode",
        edit,
        string=edit.timecode.label(frame),
        frame=frame,
        displayformat=counting,
    )


def _timed(parent: Element, tag: str, edit: Edit, **children: object) -> Element:
    """An element that states its frame rate."""
    element = _fill(SubElement(parent, tag), **children)
    is_ntsc = "TRUE" if edit.timecode.rate.denominator == 1001 else "FALSE"
    _fill(SubElement(element, "rate"), timebase=edit.timecode.nominal_rate, ntsc=is_ntsc)
    return element


def _fill(element: Element, **children: object) -> Element:
    for tag, value in children.items():
        SubElement(element, tag).text = str(value)
    return element
