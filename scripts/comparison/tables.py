"""The tables of docs/performance.md and docs/measurements.md."""

from __future__ import annotations

import re
from collections.abc import Iterable
from statistics import mean, median

from .measure import BEVY_SET_UPS, SLOW_FACTOR, SLOW_MS, TRIAL_MARGIN
from .results import Scene

CULLING_PASSES = [
    "select proxies",
    "draw proxies",
    "proxy pyramid",
    "test",
    "depth pyramid",
    "retest",
    "probe ties",
    "resolve ties",
]
DRAWING_PASSES = ["first draw", "second draw", "blending"]
NONE = "-"


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)


def escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!#]", r"\\\g<0>", printable(text))


def table(head: list[str], rows: Iterable[list[str]], labels: int = 1) -> str:
    """The first `labels` columns are text, and the rest are figures."""
    rule = ["---"] * labels + ["--:"] * (len(head) - labels)
    return "\n".join("| " + " | ".join(row) + " |" for row in [head, rule, *rows])


def figure(value: float | None) -> str:
    """About three significant digits."""
    if value is None:
        return NONE
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def count(value: float | None) -> str:
    return NONE if value is None else f"{value:,.0f}"


def middle(values: Iterable[float | None], unit: float = 1) -> float | None:
    known = [value / unit for value in values if value is not None]
    return median(known) if known else None


def lead(ratio: float | None) -> str:
    return f"**{figure(ratio)}** (loss)" if ratio is not None and round(ratio, 2) < 1 else figure(ratio)


def ratios(scenes: list[Scene]) -> str:
    head = ["Scene", "Instances", "`hybrid` over Bevy, median", "`hybrid` over Bevy, worst frame"]
    head += ["`hybrid` over queries", "`hybrid` over `frustum`", "`proxy` over `frustum`"]
    rows = []
    for scene in scenes:
        leads = [scene.lead_over_bevy(median), scene.lead_over_bevy(max)]
        leads += [scene.ratio(slow, "hybrid") for slow in ("queries", "frustum")]
        leads += [scene.ratio("frustum", "proxy")]
        rows.append([escape(scene.name), count(scene.instances), *map(lead, leads)])
    return table(head, rows) + "\n\nTimes faster, so under 1 is a loss."


def mean_and_worst(scene: Scene, names: list[str]) -> str:
    """The best that any of these contenders does by each measure, if it walked the whole path."""
    names = [name for name in names if len(scene.runs_of(name)[0].poses) == scene.poses]
    best = (min(scene.frame(name, measure) for name in names) for measure in (mean, max))
    return " / ".join(map(count, best)) if names else NONE


def lit(scenes: list[Scene]) -> str:
    head = ["Scene", "Shadows reach", "Bevy", "`frustum`", "`hybrid`", "`hybrid` over Bevy"]
    head += ["Triangles in `frustum`", "In `hybrid`", "Wrong pixels"]
    rows = []
    for scene in scenes:
        times = [mean_and_worst(scene, names) for names in (scene.bevy(), ["frustum"], ["hybrid"])]
        leads = " / ".join(lead(scene.lead_over_bevy(measure)) for measure in (mean, max))
        counts = [scene.triangles["frustum"], scene.triangles["hybrid"], scene.wrong_pixels["hybrid"]]
        rows.append(
            [escape(scene.name), count(scene.shadow_distance or None), *times, leads, *map(count, counts)]
        )
    note = (
        "Mean / worst frames in milliseconds, and how many times faster those are. "
        "Where `frustum` has no time, it was too slow to walk the whole path."
    )
    return table(head, rows) + "\n\n" + note if rows else "No lit frame was measured."


def limits(scenes: list[Scene]) -> str:
    head = ["Scene", "Bevy ms", "`hybrid` ms", "`ideal` ms", "One wall ms", "Empty ms"]
    head += ["`hybrid` in `ideal` frames", "`ideal` over Bevy"]
    rows = []
    for scene in scenes:
        peer = min((scene.frame(name) for name in scene.bevy()), default=None)
        hybrid, ideal = scene.paired("hybrid"), scene.paired("ideal")
        cells = [peer, hybrid, ideal, scene.wall_ms, scene.empty_ms, hybrid / ideal, peer and peer / ideal]
        rows.append([escape(scene.name), *map(figure, cells)])
    note = (
        "Median frames, with `hybrid` and `ideal` from the run in which they take turns. "
        "A wall fills each pixel once. "
        "The last column is the lead that perfect culling would have if it were free."
    )
    return table(head, rows) + "\n\n" + note


def costs(scene: Scene, name: str) -> list[str]:
    runs = scene.runs_of(name)
    times = [scene.frame(name), scene.frame(name, max), middle(run.cpu_ms for run in runs)]
    memory = [middle((run.culling_bytes for run in runs), 1e6), middle((run.peak_bytes for run in runs), 1e6)]
    return [f"{len(runs)} x {len(runs[0].poses)}", *map(figure, times + memory)]


COSTS = ["Rounds x poses", "Median ms", "Worst ms", "CPU ms", "Culling GPU MB", "Process MB"]


def frames(scenes: list[Scene]) -> str:
    head = ["Scene", "Contender", *COSTS, "Triangles", "Records", "Dispatches", "Wrong pixels"]
    rows = []
    for scene in scenes:
        for index, name in enumerate(scene.contenders()):
            checks = [
                each.get(name)
                for each in (scene.triangles, scene.records, scene.dispatches, scene.wrong_pixels)
            ]
            label = "" if index else escape(scene.name)
            rows.append([label, name, *costs(scene, name), *map(count, checks)])
    return table(head, rows, labels=2)


def passes(scenes: list[Scene]) -> str:
    rows = []
    for scene in scenes:
        for mode, times in scene.pass_ms.items():
            drawing = sum(ms for name, ms in times.items() if name in DRAWING_PASSES)
            culling, second = sum(times.values()) - drawing, times.get("second draw")
            each = [figure(times.get(name)) for name in CULLING_PASSES]
            shares = [f"{culling / (culling + drawing):.0%}", f"{second / drawing:.0%}" if second else "-"]
            rows.append([escape(scene.name), mode, f"**{figure(culling)}**", *each, *shares])
    head = ["Scene", "Mode", "Culling", *map(str.capitalize, CULLING_PASSES)]
    head += ["Culling, of GPU time", "Second phase, of drawing"]
    note = (
        "Mean GPU milliseconds over the first third of the path, from a run of its own. "
        "Drawing is given only as shares, since what a frame takes is in the table of frames."
    )
    return table(head, rows, labels=2) + "\n\n" + note if rows else "No pass was timed."


def bevy(scenes: list[Scene]) -> str:
    rows = [
        [escape(scene.name), *(figure(scene.trial_ms.get(name)) for name in BEVY_SET_UPS)]
        for scene in scenes
        if scene.trial_ms
    ]
    note = (
        "Median milliseconds in a trial of up to nine poses, cut short where a set-up is far behind. "
        "`-gpu` turns Bevy's CPU culling off. "
        f"Set-ups within {TRIAL_MARGIN - 1:.0%} of the best walk the whole path, and the fastest of those "
        "stays for the later rounds. Each ratio is against the set-up that does best by that measure."
    )
    return table(["Scene", *BEVY_SET_UPS], rows) + "\n\n" + note if rows else "Bevy was not run."


def growth(pairs: list[Scene]) -> str:
    rows = []
    for pair in pairs:
        for name, instances in pair.sizes.items():
            load = middle(run.load_s for run in pair.runs_of(name))
            rows.append([escape(name), count(instances), *costs(pair, name), figure(load)])
        rounds = list(zip(*map(pair.runs_of, pair.sizes), strict=True))
        series = [
            [median(large.frame_ms) / median(small.frame_ms) for small, large in rounds],
            [max(large.frame_ms) / max(small.frame_ms) for small, large in rounds],
        ]
        for key in ("cpu_ms", "culling_bytes", "peak_bytes", "load_s"):
            series.append([getattr(large, key) / getattr(small, key) for small, large in rounds])
        few, many = pair.sizes.values()
        rows.append(["Ratio", figure(many / few), "", *(figure(median(each)) for each in series)])
    return table(["Scene", "Instances", *COSTS, "Load s"], rows) if rows else "No growth was measured."


def method(scenes: list[Scene]) -> str:
    adapters = "; ".join(dict.fromkeys(escape(scene.adapter) for scene in scenes))
    sizes = dict.fromkeys(f"{len(scene.sample)} of {scene.poses}" for scene in scenes if scene.sample)
    return "\n".join(
        [
            f"- Adapter: {adapters}. 1280x720, with one sample. Shading is flat, except in the lit table.",
            "- A frame runs from its first CPU work until the GPU is idle. CPU time ends before the submit. "
            "Bevy's is left out, as its update can wait for the GPU. Process memory is peak resident size.",
            "- Contenders alternate in rounds. A time is the median of its rounds. A ratio is taken within "
            "each round, at the poses that both contenders drew, and is the median of those.",
            "- Triangles are the mean for a frame, draw records the most in one, and compute dispatches "
            "the median.",
            "- With flat shading `ideal` walks the whole path once, in turns with `hybrid`, and both are "
            "checked against `frustum` at every pose. Other wrong pixels are summed over an even sample "
            f"({', '.join(sizes)}).",
            f"- Any mode over {SLOW_MS:.0f} ms and over {SLOW_FACTOR:.0f} times `hybrid`'s time is timed "
            "once, on that sample, which may miss its worst frame.",
        ]
    )


def pages(results: list[Scene]) -> dict[str, dict[str, str]]:
    """The tables that each page of the docs has, by their names."""
    scenes = [scene for scene in results if scene.is_flat_contest]
    summary = {make.__name__: make(scenes) for make in (ratios, limits)}
    summary |= {"growth": growth([scene for scene in results if scene.sizes]), "method": method(results)}
    summary["lit"] = lit([scene for scene in results if scene.shadow_distance is not None])
    raw = {make.__name__: make(scenes) for make in (frames, passes, bevy)}
    return {"performance.md": summary, "measurements.md": raw}


def rewrite(page: str, blocks: dict[str, str]) -> str:
    """Replaces what stands between each `<!-- NAME -->` and `<!-- /NAME -->`, adding any that is missing."""
    for name, text in blocks.items():
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        found = re.search(f"{start}.*?{end}", page, re.DOTALL)
        before, after = (page[: found.start()], page[found.end() :]) if found else (page + "\n", "\n")
        page = f"{before}{start}\n\n{text}\n\n{end}{after}"
    return page
