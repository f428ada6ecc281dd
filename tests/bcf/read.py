"""Validates a BCF 2.1 file against its schemas, and prints what bcf-client reads in it as JSON.

Usage: read.py SCHEMA_FOLDER FILE
"""

import json
import sys
import zipfile
from pathlib import Path
from typing import Any

from bcf.v2.bcfxml import BcfXml
from lxml import etree

SCHEMAS = {".version": "version.xsd", ".bcf": "markup.xsd", ".bcfv": "visinfo.xsd"}


def validate(path: Path, schemas: Path) -> int:
    """Returns how many files it has validated."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if Path(name).suffix in SCHEMAS]
        for name in names:
            schema = etree.XMLSchema(etree.parse(schemas / SCHEMAS[Path(name).suffix]))
            schema.assertValid(etree.fromstring(archive.read(name)))
    return len(names)


def vector(point: Any) -> list[float]:
    return [point.x, point.y, point.z]


def ids(listing: Any) -> list[str]:
    return [component.ifc_guid for component in listing.component] if listing else []


def describe(handler: Any) -> dict[str, Any]:
    viewpoint = next(iter(handler.viewpoints.values()))
    info = viewpoint.visualization_info
    camera, visibility = info.perspective_camera, info.components.visibility
    planes = info.clipping_planes.clipping_plane if info.clipping_planes else []
    lines = info.lines.line if info.lines else []
    return {
        "title": handler.topic.title,
        "description": handler.topic.description,
        "status": handler.topic.topic_status,
        "comments": [comment.comment for comment in handler.comments],
        "eye": vector(camera.camera_view_point),
        "direction": vector(camera.camera_direction),
        "up": vector(camera.camera_up_vector),
        "fov": camera.field_of_view,
        "selected": ids(info.components.selection),
        "shows_all": visibility.default_visibility,
        "exceptions": ids(visibility.exceptions),
        "planes": [vector(plane.location) + vector(plane.direction) for plane in planes],
        "lines": [vector(line.start_point) + vector(line.end_point) for line in lines],
        "has_snapshot": bool(viewpoint.snapshot),
    }


def main() -> None:
    schemas, path = (Path(argument) for argument in sys.argv[1:])
    validated = validate(path, schemas)
    with BcfXml.load(path) as notes:
        topics = [describe(handler) for handler in notes.topics.values()]
    print(json.dumps({"validated": validated, "topics": topics}))


if __name__ == "__main__":
    main()
