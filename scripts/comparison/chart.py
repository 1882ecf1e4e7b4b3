"""The chart of docs/performance.md: a panel of bars for each scene."""

from __future__ import annotations

from html import escape

from .results import QUERIES, Scene
from .tables import figure, printable

COLUMNS = 2
PANEL_WIDTH = 440
LABEL_WIDTH = 130
BAR_WIDTH = 205
ROW = 21
MARGIN = 20
STYLE = """text{font:12px system-ui,sans-serif;fill:#24292f}
.title{font-size:14px;font-weight:600}.note{fill:#57606a}.label{text-anchor:end}"""
COLOURS = {"hybrid": "#0b62c4", "proxy": "#5b9fe6", "ideal": "#2f9e6e", "Bevy": "#d9822b"}
GREY = "#8c959f"


def bars(scene: Scene) -> list[tuple[str, str]]:
    """Each bar's label and contender."""
    bevy = [("Bevy", name) for name in scene.bevy()[:1]]
    ours = [(name, name) for name in ("ideal", "hybrid", "proxy")]
    return [*ours, *bevy, ("occlusion queries", QUERIES), ("frustum", "frustum")]


def panel(scene: Scene, left: int, top: int) -> list[str]:
    plural = "" if scene.instances == 1 else "s"
    title = f"{escape(printable(scene.name))}, {scene.instances:,} instance{plural}"
    parts = [f'<text class="title" x="{left}" y="{top}">{title}</text>']
    times = [(label, scene.frame(name), scene.frame(name, max)) for label, name in bars(scene)]
    scale = BAR_WIDTH / max(worst for _, _, worst in times)
    for row, (label, median, worst) in enumerate(times):
        x, y, colour = left + LABEL_WIDTH - 20, top + 10 + row * ROW, COLOURS.get(label, GREY)
        parts.append(f'<text class="label" x="{x - 6}" y="{y + 12}">{label}</text>')
        for ms, opacity in ((worst, 0.25), (median, 1)):
            size = f'width="{max(ms * scale, 1):.1f}" height="15"'
            parts.append(f'<rect x="{x}" y="{y}" {size} fill="{colour}" opacity="{opacity}"/>')
        text = f'{figure(median)} <tspan class="note">/ {figure(worst)}</tspan>'
        parts.append(f'<text x="{x + worst * scale + 6:.1f}" y="{y + 12}">{text}</text>')
    return parts


def draw(scenes: list[Scene]) -> str:
    panel_height = 42 + ROW * max((len(bars(scene)) for scene in scenes), default=0)
    width, height = 2 * MARGIN + COLUMNS * PANEL_WIDTH, 72 + panel_height * -(-len(scenes) // COLUMNS)
    adapters = escape(printable("; ".join(dict.fromkeys(scene.adapter for scene in scenes))))
    heading = "Milliseconds per frame: median / worst. Shorter is better, and each scene has its own scale."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" viewBox="0 0 {width} {height}" role="img">',
        f"<title>{heading}</title><style>{STYLE}</style>",
        f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>',
        f'<text class="title" x="{MARGIN}" y="28">{heading}</text>',
        f'<text class="note" x="{MARGIN}" y="47">{adapters}</text>',
    ]
    for index, scene in enumerate(scenes):
        parts += panel(scene, MARGIN + index % COLUMNS * PANEL_WIDTH, 82 + index // COLUMNS * panel_height)
    return "\n".join([*parts, "</svg>", ""])
