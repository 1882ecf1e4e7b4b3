"""What a frame costs with nothing in it, and with each pixel filled once."""

from __future__ import annotations

import base64
import json
import struct
from pathlib import Path
from statistics import median

from .programs import report

# One triangle that fills the view of a camera at the origin which looks along -Z.
CORNERS = struct.pack("<9f", -9, -3, -1, 9, -3, -1, 0, 9, -1)
SCENE = {
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [
        {
            "bufferView": 0,
            "componentType": 5126,
            "count": 3,
            "type": "VEC3",
            "min": [-9, -3, -1],
            "max": [9, 9, -1],
        }
    ],
    "bufferViews": [{"buffer": 0, "byteLength": len(CORNERS)}],
    "buffers": [
        {
            "byteLength": len(CORNERS),
            "uri": "data:application/octet-stream;base64," + base64.b64encode(CORNERS).decode(),
        }
    ],
}


def time(occlux: Path, scratch: Path) -> tuple[float, float]:
    """The median milliseconds of a frame that faces away from a wall, and of one that faces it."""
    scene, path = scratch / "wall.gltf", scratch / "wall.path"
    scene.write_text(json.dumps(SCENE), "utf-8")
    path.write_text("0 0 0 0 0 1\n0 0 0 0 0 -1\n" * 20, "utf-8")
    options = ["--cull", "frustum", "--shading", "flat", "--no-check", "--json"]
    times = report(occlux, "compare", scene, "--path", path, *options)["modes"]["frustum"]["frame_ms"]
    return median(times[::2]), median(times[1::2])
