"""ELAN's annotation format, EAF 3.0."""

import mimetypes
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from avatar import private
from avatar.research.annotations import Annotation, Annotator
from avatar.research.decisions import Difference
from avatar.research.exports.base import Export
from avatar.research.recording import is_recording
from avatar.research.replay import Replay
from bus.events import Event

_INSTANT_MS = 40  # ELAN has no annotation without length. This is about one frame.
_KIND = "default-lt"


class Elan(Export):
    """It links the media file that was replayed, or for a recording an .mp4 of its own name."""

    def __init__(self, path: Path, replay: Replay) -> None:
        self._file = private.create_file(path)
        self._media = path.with_suffix(".mp4") if is_recording(replay.path) else replay.path
        self._annotator = Annotator(replay.start_ms)

    def add(self, item: Event | Difference) -> None:
        if isinstance(item, Event):
            self._annotator.follow(item)

    def close(self) -> None:
        document = self._document()
        times = SubElement(document, "TIME_ORDER")
        for name, annotations in self._annotator.tiers().items():
            for number, row in enumerate(_without_overlap(annotations), 1):
                tier_id = name if number == 1 else f"{name} {number}"
                tier = SubElement(document, "TIER", TIER_ID=tier_id, LINGUISTIC_TYPE_REF=_KIND)
                for annotation in row:
                    _annotate(tier, times, annotation)
        SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=_KIND, TIME_ALIGNABLE="true")
        ElementTree.indent(document)
        with self._file:
            ElementTree.ElementTree(document).write(self._file, "UTF-8", xml_declaration=True)

    def _document(self) -> Element:
        document = Element(
            "ANNOTATION_DOCUMENT",
            {
                "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
                "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
            },
            AUTHOR="avatar-engine",
            DATE=datetime.now(UTC).isoformat(timespec="seconds"),
            FORMAT="3.0",
            VERSION="3.0",
        )
        header = SubElement(document, "HEADER", TIME_UNITS="milliseconds")
        if self._media.exists():
            SubElement(
                header,
                "MEDIA_DESCRIPTOR",
                MEDIA_URL=self._media.resolve().as_uri(),
                RELATIVE_MEDIA_URL=f"./{self._media.name}",
                MIME_TYPE=mimetypes.guess_type(self._media)[0] or "unknown",
            )
        return document


def _without_overlap(annotations: list[Annotation]) -> list[list[Annotation]]:
    """ELAN allows none within a tier, so what overlaps goes on to a further one."""
    rows: list[list[Annotation]] = []
    for each in annotations:
        if each.end_ms <= each.start_ms:
            each = replace(each, end_ms=each.start_ms + _INSTANT_MS)
        row = next((row for row in rows if row[-1].end_ms <= each.start_ms), None)
        if row is None:
            rows.append([each])
        else:
            row.append(each)
    return rows


def _annotate(tier: Element, times: Element, annotation: Annotation) -> None:
    slots = [f"ts{len(times) + 1}", f"ts{len(times) + 2}"]
    for slot, time_ms in zip(slots, (annotation.start_ms, annotation.end_ms), strict=True):
        SubElement(times, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(time_ms))
    aligned = SubElement(
        SubElement(tier, "ANNOTATION"),
        "ALIGNABLE_ANNOTATION",
        ANNOTATION_ID=f"a{len(times) // 2}",
        TIME_SLOT_REF1=slots[0],
        TIME_SLOT_REF2=slots[1],
    )
    SubElement(aligned, "ANNOTATION_VALUE").text = annotation.text
