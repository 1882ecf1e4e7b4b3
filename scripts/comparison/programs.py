"""Builds and runs the three programs that do the timing."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CARGO_FOR_BEVY = ROOT / "scripts/cargo-for-bevy"


class RunError(Exception):
    """The comparison cannot go on. The message says why."""


@dataclass(frozen=True)
class Programs:
    occlux: Path
    queries: Path
    bevy: Path | None


def output(*words: object, allowed: tuple[int, ...] = (0,)) -> tuple[str, int]:
    """Runs a command. Returns what it printed, and its peak resident memory in bytes."""
    command = [str(word) for word in words]
    environment = {"RUST_LOG": "error", **os.environ}
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as process:
        text = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in allowed:
        raise RunError(f"exit status {process.returncode} from: {shlex.join(command)}")
    return text, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def report(*words: object, allowed: tuple[int, ...] = (0,)) -> dict[str, Any]:
    """Runs a command that prints a JSON object, and adds its `peak_bytes`."""
    text, peak = output(*words, allowed=allowed)
    return {**json.loads(text), "peak_bytes": peak}


def cargo_build(crate: Path, *options: object, cargo: object = "cargo") -> dict[str, Path]:
    """Builds in release, and returns each executable by name."""
    flags = ["--release", "--locked", "--message-format=json-render-diagnostics"]
    text, _ = output(cargo, "build", *flags, "--manifest-path", crate / "Cargo.toml", *options)
    built = [message for message in map(json.loads, text.splitlines()) if message.get("executable")]
    return {message["target"]["name"]: Path(message["executable"]) for message in built}


def build(occlux: Path | None, queries: Path | None, bevy: Path | None, needs_bevy: bool) -> Programs:
    """Builds whichever programs are not given."""
    if not (occlux and queries):
        built = cargo_build(ROOT, "--bin", "occlux", "--bench", "queries")
        occlux, queries = occlux or built["occlux"], queries or built["queries"]
    if needs_bevy and not bevy:
        # Kept outside the checkout, so that `cargo clean` does not cost a build of Bevy.
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        target = cache / "occlux/peer-bevy/target"
        peer = cargo_build(ROOT / "benches/peer", "--examples", "--target-dir", target, cargo=CARGO_FOR_BEVY)
        bevy = peer["occlux-peer"]
    return Programs(occlux.resolve(), queries.resolve(), bevy.resolve() if bevy and needs_bevy else None)
