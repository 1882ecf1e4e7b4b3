"""Raw measurements as they are stored, and the figures that follow from them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median

BEVY = "bevy "
QUERIES = "queries"
# The round in which hybrid takes turns with ideal.
PAIRED = -1
# Sums up a run's frames, as `median`, `mean` and `max` do.
Measure = Callable[[list[float]], float]


@dataclass
class Run:
    """One contender's walk along the path, or along a sample of its poses."""

    contender: str
    round: int
    poses: list[int]
    frame_ms: list[float]
    cpu_ms: float | None
    peak_bytes: int | None = None
    load_s: float | None = None
    culling_bytes: int | None = None

    def over(self, poses: Iterable[int]) -> list[float]:
        wanted = set(poses)
        return [ms for pose, ms in zip(self.poses, self.frame_ms, strict=True) if pose in wanted]


@dataclass
class Scene:
    """All that was measured on one scene."""

    name: str
    adapter: str = ""
    instances: int = 0
    poses: int = 0
    sample: list[int] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    # By contender: the mean, the most and the median in a frame, and the sum.
    triangles: dict[str, float] = field(default_factory=dict)
    records: dict[str, int] = field(default_factory=dict)
    dispatches: dict[str, float] = field(default_factory=dict)
    wrong_pixels: dict[str, int] = field(default_factory=dict)
    pass_ms: dict[str, dict[str, float]] = field(default_factory=dict)
    # A frame with nothing in it, and one that a wall fills.
    empty_ms: float | None = None
    wall_ms: float | None = None
    # The median of each Bevy set-up's short trial.
    trial_ms: dict[str, float] = field(default_factory=dict)
    # For a pair that only shows how cost grows: the instances of each size, by the name on its runs.
    sizes: dict[str, int] = field(default_factory=dict)
    # For lit frames: how far the sun's shadows reach, with 0 for none.
    shadow_distance: float | None = None

    @property
    def key(self) -> str:
        """What its results are kept under."""
        return self.name if self.shadow_distance is None else f"{self.name}, lit"

    @property
    def is_flat_contest(self) -> bool:
        return not self.sizes and self.shadow_distance is None

    def contenders(self) -> list[str]:
        return list(dict.fromkeys(run.contender for run in self.runs))

    def runs_of(self, contender: str) -> list[Run]:
        """Its runs along the whole path or, if it has none, along the sample."""
        runs = [run for run in self.runs if run.contender == contender]
        runs = [run for run in runs if run.round != PAIRED] or runs
        return [run for run in runs if len(run.poses) == self.poses] or runs

    def frame(self, contender: str, measure: Measure = median) -> float:
        """The median over rounds of this measure of its frames."""
        return median(measure(run.frame_ms) for run in self.runs_of(contender))

    def bevy(self) -> list[str]:
        """The Bevy set-ups that walked the whole path, fastest first."""
        names = [name for name in self.contenders() if name.startswith(BEVY)]
        first_round = {name: median(self.runs_of(name)[0].frame_ms) for name in names}
        return sorted(names, key=first_round.__getitem__)

    def ratio(self, above: str, below: str, measure: Measure = median) -> float | None:
        """One's time over the other's, in the same round and at the same poses: the median of the rounds."""
        pairs = [(a, b) for a in self.runs_of(above) for b in self.runs_of(below) if a.round == b.round]
        ratios = [measure(a.over(b.poses)) / measure(b.over(a.poses)) for a, b in pairs]
        return median(ratios) if ratios else None

    def paired(self, contender: str) -> float:
        """Its median frame in the run in which hybrid and ideal took turns."""
        return next(
            median(run.frame_ms) for run in self.runs if (run.contender, run.round) == (contender, PAIRED)
        )

    def lead_over_bevy(self, measure: Measure) -> float | None:
        """Hybrid's lead over whichever set-up does best by this measure."""
        leads = (self.ratio(name, "hybrid", measure) for name in self.bevy())
        return min((lead for lead in leads if lead is not None), default=None)


def load(file: Path) -> dict[str, Scene]:
    stored = json.loads(file.read_text("utf-8")) if file.exists() else []
    scenes = (Scene(**{**scene, "runs": [Run(**run) for run in scene["runs"]]}) for scene in stored)
    return {scene.key: scene for scene in scenes}


def save(file: Path, scenes: Iterable[Scene]) -> None:
    write(file, json.dumps([asdict(scene) for scene in scenes]))


def write(file: Path, text: str) -> None:
    """Replaces a file whole, so that an interruption cannot leave half of it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(file.name + ".new")
    draft.write_text(text, "utf-8")
    draft.replace(file)
