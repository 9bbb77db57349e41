#!/usr/bin/env python3
"""Times `run --watch`, from saving a one-line change in `dash` to that change showing in play.

    cargo build && tests/reload_time.py target/debug/playset [SAVES]

It edits a copy of the checkout, which it keeps under target/ so that a second run starts warm.
"""
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

program = Path(sys.argv[1]).resolve()
saves = int(sys.argv[2]) if len(sys.argv) > 2 else 10
checkout = Path(__file__).resolve().parent.parent
copy = checkout / "target/reload-time"
shutil.copytree(checkout, copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target", ".git", "overrides.toml"))
source = copy / "features/dash/src/lib.rs"
original = source.read_text()
assert '"Cue.Dash"' in original
source.touch()

game = subprocess.Popen(
    [program, "run", "explore", "--watch", "--script", "-", "--profile", "dev", "--json", "--root", copy],
    stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1,
    env={"CARGO_TARGET_DIR": str(copy / "target"), **os.environ},
)


def wait_for(**fields: str) -> None:
    for event in map(json.loads, game.stdout):
        if event["event"] == "error":
            sys.exit(event["message"])
        if event["event"] == "ability" and event["what"] == "failed":
            sys.exit(f"the dash did not start: {event['reason']}")
        if fields.items() <= event.items():
            return
    sys.exit("the game ended early")


wait_for(event="committed")
game.stdin.write("cheat costs on\ncheat cooldowns on\n")
times: list[float] = []
for save in range(saves):
    start = time.monotonic()
    source.write_text(original.replace('"Cue.Dash"', f'"Cue.Dash{save}"'))
    wait_for(event="committed", change="reload dash")
    game.stdin.write("activate player dash\n")
    wait_for(event="cue", name=f"Cue.Dash{save}")
    times.append(time.monotonic() - start)
game.stdin.close()
game.wait()
print(f"save to effect: first {times[0]:.2f} s, median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")
