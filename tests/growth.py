#!/usr/bin/env python3
"""Runs the program on games of two sizes, one ten times the other, and prints how its processor time grows.

    cargo build --release && tests/growth.py target/release/playset [ROW...]

It exits with 1 if a factor is over 20. Work that grows with the square of the size gives about 100.
"""
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Files = dict[str, str]
WORST_FACTOR = 20
RUNS = 5


def pack(index: int, needs: list[int]) -> Files:
    dependencies = "".join(f"dependencies.pack{other} = '1'\n" for other in needs)
    grant = f"{{ type = 'add_abilities', target = 'Pawn', abilities = [{{ ability = 'skill{index}' }}] }}"
    body = f"name = 'pack{index}'\nversion = '1.0.0'\n{dependencies}abilities.skill{index} = {{}}\nactions = [{grant}]"
    return {f"features/pack{index}/feature.toml": body}


def packs(size: int, needs: Callable[[int], list[int]]) -> Files:
    files = {path: text for index in range(size) for path, text in pack(index, needs(index)).items()}
    return files | {"experiences/main.toml": f"features = ['pack{size - 1}']"}


def three_dependencies(size: int) -> Files:
    seeded = random.Random(1)
    return packs(size, lambda index: seeded.sample(range(index), min(index, 3)))


def one_chain(size: int) -> Files:
    return packs(size, lambda index: [index - 1][:index])


def many_modes(size: int) -> Files:
    modes = {f"experiences/mode{index}.toml": f"features = ['pack{index}']" for index in range(size)}
    return packs(size, lambda _: []) | modes


def conditional_effects(size: int) -> Files:
    modifiers = "[{ attribute = 'Power', op = 'add', value = 1 }]"
    effect = f"{{ duration = 'infinite', ongoing_requires = ['Calm'], modifiers = {modifiers} }}"
    names = [f"aura{index}" for index in range(size)]
    mode = f"pawn = 'Pawn'\nactions = [{{ type = 'add_abilities', target = 'Pawn', attributes.Power = 0, effects = {names} }}]\n"
    mode += "effects.calm = { duration = 0.05, grants_tags = ['Calm'] }\n"
    mode += "".join(f"effects.{name} = {effect}\n" for name in names)
    script = f"tick\napply player calm\nstate\nexpect state actors.player.attributes.Power={size}\ntick 6\n"
    return {"experiences/main.toml": mode, "script": script}


def misspelt_names(size: int) -> Files:
    mode = "".join(f"effects.burning{index} = {{}}\n" for index in range(size))
    mode += "".join(f"abilities.spell{index}.effects = ['bruning{index}']\n" for index in range(size))
    return {"experiences/main.toml": mode}


def misspelt_tags(size: int) -> Files:
    effect = "effects.aura{0} = {{ duration = 1, grants_tags = ['State.Burning{0}'], requires = ['State.Bruning{0}'] }}\n"
    return {"experiences/main.toml": "".join(map(effect.format, range(size)))}


def local_players(size: int) -> Files:
    script = "".join(f"player local{index}\n" for index in range(size))
    return {"experiences/main.toml": "pawn = 'Pawn'", "script": script + "tick\n"}


@dataclass
class Row:
    game: Callable[[int], Files]
    size: int
    arguments: list[str]
    status: int = 0


PLAY = ["run", "main", "--headless", "--script", "script"]
ROWS = {
    "check_dependencies": Row(three_dependencies, 500, ["check"]),
    "check_chain": Row(one_chain, 200, ["check"]),
    "check_modes": Row(many_modes, 500, ["check"]),
    "list": Row(three_dependencies, 900, ["list"]),
    "list_modes": Row(many_modes, 900, ["list"]),
    "conditional_effects": Row(conditional_effects, 300, PLAY),
    "misspelt_names": Row(misspelt_names, 300, ["check"], status=1),
    "misspelt_tags": Row(misspelt_tags, 300, ["check"]),
    "local_players": Row(local_players, 300, PLAY),
}


def seconds(program: Path, row: Row, size: int) -> float:
    """The least of some runs."""
    with tempfile.TemporaryDirectory() as root:
        for path, text in row.game(size).items():
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            Path(root, path).write_text(text)
        times: list[float] = []
        while len(times) < RUNS and sum(times) < 2:
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            run = subprocess.run([program, *row.arguments], cwd=root, capture_output=True, text=True)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            if run.returncode != row.status:
                sys.exit(f"`playset {' '.join(row.arguments)}` gave {run.returncode}:\n{run.stderr[:2000]}")
            times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
        return min(times)


def main() -> int:
    program, worst = Path(sys.argv[1]).resolve(), 0.0
    for name in sys.argv[2:] or ROWS:
        row = ROWS[name]
        small, large = (seconds(program, row, size) for size in (row.size, 10 * row.size))
        worst = max(worst, large / small)
        print(f"{name:<20}{row.size:>4} to {10 * row.size}: {small:.3f} to {large:.3f} s, {large / small:.1f} times", flush=True)
    return int(worst > WORST_FACTOR)


if __name__ == "__main__":
    sys.exit(main())
