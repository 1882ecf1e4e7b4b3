"""What is run on each scene, and in which order."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from . import wall
from .programs import Programs, RunError, output, report
from .results import BEVY, PAIRED, QUERIES, Run, Scene

# Occlusion first: a quick set-up early lets the slow ones give up sooner.
BEVY_SET_UPS = ["occlusion-gpu", "occlusion", "frustum", "frustum-gpu"]
# A Bevy set-up walks the whole path if its trial is within this factor of the best.
TRIAL_MARGIN = 1.25
# A mode this many times slower than hybrid, and slower than this, is timed on the sample only.
SLOW_FACTOR = 2.0
SLOW_MS = 100.0


@dataclass(frozen=True)
class Source:
    """A scene file with its path beside it, or a built-in scene with its tour."""

    scene: str
    path: Path | None

    @staticmethod
    def parse(word: str) -> Source:
        file = Path(word)
        if file.suffix.lower() not in (".glb", ".gltf"):
            return Source(word, None)
        for needed in (file, file.with_suffix(".path")):
            if not needed.is_file():
                raise RunError(f"no such file: {str(needed)!r}")
        return Source(str(file.absolute()), file.absolute().with_suffix(".path"))

    @property
    def name(self) -> str:
        return Path(self.scene).stem if self.path else f"{self.scene} (built in)"


class Walker:
    """Runs contenders along one scene's path: lit if it has a distance for shadows, and else flat."""

    def __init__(
        self, programs: Programs, source: Source, scratch: Path, shadow_distance: float | None = None
    ) -> None:
        self.programs, self.source, self.scratch = programs, source, scratch
        self.shadow_distance = shadow_distance
        path = [source.path] if source.path else []
        self.lines = output(programs.queries, "--print-path", source.scene, *path)[0].splitlines()
        self.whole = list(range(len(self.lines)))

    def path(self, what: str, poses: list[int]) -> Path:
        print(f"{self.source.name!r}: {what}, {len(poses)} poses", file=sys.stderr, flush=True)
        file = self.scratch / "poses.path"
        file.write_text("".join(self.lines[pose] + "\n" for pose in poses), "utf-8")
        return file

    def occlux(self, modes: list[str], poses: list[int], *options: str) -> dict[str, Any]:
        cull = ",".join(modes)
        words = ["compare", self.source.scene, "--path", self.path(cull, poses), "--cull", cull, *options]
        if self.shadow_distance is None:
            words += ["--shading", "flat"]
        else:
            words += (
                ["--shadow-distance", self.shadow_distance] if self.shadow_distance else ["--shadows", "off"]
            )
        # Status 1 means wrong pixels, which belong in the table.
        return report(self.programs.occlux, *words, "--json", "--samples", 1, allowed=(0, 1))

    def bevy(self, set_up: str, poses: list[int], *options: object) -> dict[str, Any]:
        look = [] if self.shadow_distance is None else ["--lit", self.shadow_distance]
        path = self.path(BEVY + set_up, poses)
        return report(self.programs.bevy, self.source.scene, path, set_up, *look, *options)

    def queries(self, checked: list[int]) -> dict[str, Any]:
        path = self.path(QUERIES, self.whole)
        return report(self.programs.queries, self.source.scene, path, "--check", ",".join(map(str, checked)))


def mode_run(found: dict[str, Any], mode: str, number: int, poses: list[int]) -> Run:
    own = found["modes"][mode]
    run = Run(mode, number, poses, own["frame_ms"], own["cpu_ms"])
    if mode != "ideal":
        run.culling_bytes = found["culler_bytes"] + own["view_bytes"] + own["pixel_bytes"]
    if own["wrong_pixels"] is None:
        # A run that checks pictures holds more than its mode needs.
        run.peak_bytes, run.load_s = found["peak_bytes"], found["load_s"]
    return run


class Contest:
    """Every contender on one scene. Lit, those are only Bevy, `frustum` and `hybrid`."""

    def __init__(self, walker: Walker, every: int) -> None:
        self.walker = walker
        sample = walker.whole[min(every, len(walker.whole)) // 2 :: every]
        self.scene = Scene(walker.source.name, poses=len(walker.whole), sample=sample)
        self.scene.shadow_distance = walker.shadow_distance
        self.quick: list[str] = []
        self.set_ups: list[str] = []

    def play(self, number: int) -> None:
        """One round. The first also holds all that is done only once."""
        scene, walker = self.scene, self.walker
        if number == 0:
            self.try_bevy()
            self.check_sample()
        else:
            self.set_ups = [name.removeprefix(BEVY) for name in scene.bevy()[:1]]
        # In one run the modes take turns frame by frame, which keeps drift out of their ratios.
        found = walker.occlux(self.quick, walker.whole, "--no-check")
        scene.runs += [mode_run(found, mode, number, walker.whole) for mode in self.quick]
        for mode, own in found["modes"].items():
            scene.triangles[mode] = own["triangles"]
            scene.records[mode], scene.dispatches[mode] = own["draw_records"], own["dispatches"]
        for set_up in self.set_ups:
            found = walker.bevy(set_up, walker.whole)
            times = found["frame_ms"], None, found["peak_bytes"], found["load_s"]
            scene.runs.append(Run(BEVY + set_up, number, walker.whole, *times))
        if number == 0 and scene.is_flat_contest:
            self.time_limits()
            found = walker.queries(scene.sample)
            scene.runs.append(Run(QUERIES, 0, walker.whole, found["frame_ms"], found["cpu_ms"]))
            scene.wrong_pixels[QUERIES] = found["wrong_pixels"]
            self.time_passes()

    def check_sample(self) -> None:
        """Times and checks every mode on the sample, and finds the ones that are quick."""
        scene, walker = self.scene, self.walker
        modes = ["frustum", "hybrid"]
        if scene.is_flat_contest:
            has_rooms = report(walker.programs.occlux, "info", walker.source.scene, "--json")["rooms"] > 0
            modes = ["frustum", "proxy", "hybrid", *["portal+hybrid"] * has_rooms]
        found = walker.occlux(modes, scene.sample)
        scene.adapter, scene.instances = found["adapter"], found["instances"]
        for mode, own in found["modes"].items():
            scene.runs.append(mode_run(found, mode, 0, scene.sample))
            scene.triangles[mode], scene.wrong_pixels[mode] = own["triangles"], own["wrong_pixels"]
        limit = max(SLOW_MS, SLOW_FACTOR * scene.frame("hybrid"))
        self.quick = [mode for mode in modes if scene.frame(mode) <= limit]
        if scene.sample == walker.whole:
            scene.runs = [run for run in scene.runs if run.contender not in self.quick]

    def time_limits(self) -> None:
        """Times and checks hybrid in turns with ideal along the whole path, and times bare frames."""
        scene, walker = self.scene, self.walker
        found = walker.occlux(["hybrid", "ideal"], walker.whole)
        for mode, own in found["modes"].items():
            scene.runs.append(mode_run(found, mode, PAIRED, walker.whole))
            scene.triangles[mode], scene.wrong_pixels[mode] = own["triangles"], own["wrong_pixels"]
        scene.empty_ms, scene.wall_ms = wall.time(walker.programs.occlux, walker.scratch)

    def try_bevy(self) -> None:
        """Tries each set-up on three short stretches of the path, and keeps those near the best."""
        walker, trials = self.walker, self.scene.trial_ms
        if not (walker.programs.bevy and walker.source.path):
            return
        starts = [len(walker.whole) * sixth // 6 for sixth in (1, 3, 5)]
        poses = sorted({pose for start in starts for pose in walker.whole[start : start + 3]})
        for set_up in BEVY_SET_UPS:
            give_up = 3 * len(poses) * min(trials.values(), default=float("inf"))
            trials[set_up] = median(walker.bevy(set_up, poses, "--give-up", give_up)["frame_ms"])
        self.set_ups = [name for name, ms in trials.items() if ms <= TRIAL_MARGIN * min(trials.values())]

    def time_passes(self) -> None:
        """Times the passes on the path's first third, as hybrid needs poses that follow each other."""
        poses = self.walker.whole[: max(len(self.walker.whole) // 3, 1)]
        modes = [mode for mode in self.quick if mode in ("proxy", "hybrid")]
        found = self.walker.occlux(modes, poses, "--no-check", "--passes")
        self.scene.pass_ms = {mode: own["pass_ms"] for mode, own in found["modes"].items() if own["pass_ms"]}


class Growth:
    """Hybrid alone, on a small scene and a large one in turn."""

    def __init__(self, small: Walker, large: Walker) -> None:
        self.small, self.large = small, large
        if small.source.name == large.source.name:
            raise RunError("the two scenes of --growth need different names")
        self.scene = Scene(f"{large.source.name} against {small.source.name}")

    def play(self, number: int) -> None:
        for walker in (self.small, self.large):
            found = walker.occlux(["hybrid"], walker.whole, "--no-check")
            run = mode_run(found, "hybrid", number, walker.whole)
            run.contender = walker.source.name
            self.scene.runs.append(run)
            self.scene.adapter, self.scene.sizes[run.contender] = found["adapter"], found["instances"]
