"""ELAN's annotation format, EAF 3.0."""

import mimetypes
import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from avatar.research.annotations import Annotation, without_overlap
from avatar.research.exports.base import TierExport
from avatar.research.recording import is_recording

_KIND = "default-lt"


class Elan(TierExport):
    """It links the media file that was replayed. For a recording it links a film: one that is
    exported with it, or else an .mp4 of its own name."""

    def will_be(self, path: Path, among: Sequence[Path]) -> None:
        self._folder = path.resolve().parent
        media = [self._replay.path]
        if is_recording(self._replay.path):
            media = [
                one for kind in (".mp4", ".webm") for one in among if one.suffix.lower() == kind
            ]
            media += filter(Path.exists, [path.with_suffix(".mp4")])
        self._media = media[0].resolve() if media else None

    def _text(self, tiers: dict[str, list[Annotation]]) -> str:
        document = self._document()
        times = SubElement(document, "TIME_ORDER")
        for name, annotations in without_overlap(tiers).items():
            tier = SubElement(document, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=_KIND)
            for annotation in annotations:
                _annotate(tier, times, annotation)
        SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=_KIND, TIME_ALIGNABLE="true")
        ElementTree.indent(document)
        return (
            f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(document, "unicode")}'
        )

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
        if self._media:
            link = SubElement(
                header,
                "MEDIA_DESCRIPTOR",
                MEDIA_URL=self._media.as_uri(),
                MIME_TYPE=mimetypes.guess_type(self._media)[0] or "unknown",
            )
            with suppress(ValueError):  # No relative path leads to another drive.
                way = Path(os.path.relpath(self._media, self._folder)).as_posix()
                link.set("RELATIVE_MEDIA_URL", way if way.startswith("../") else f"./{way}")
        return document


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
