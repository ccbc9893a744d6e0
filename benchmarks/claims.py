"""Rehearse the shipped talk on many seeds, and give the range of each claim's value."""

import json
import subprocess
import sys
from collections import defaultdict

import click


@click.command(help=__doc__)
@click.argument("script", nargs=-1)
@click.option("--seeds", default=20)
def main(script: tuple[str, ...], seeds: int) -> None:
    found = defaultdict(list)
    for seed in range(seeds):
        command = [sys.executable, "-m", "pgarcade", "talk", *script, "--json", "--seed", str(seed)]
        for scene in json.loads(subprocess.run(command, capture_output=True).stdout)["scenes"]:
            for index, claim in enumerate(scene["claims"]):
                found[scene["scene"], index, claim["of"]].append(claim)
                if scene["error"] or not claim["holds"]:
                    print(f"seed {seed}, scene {scene['scene']}: {scene['error']} {claim}")
        print(f"seed {seed} is done", flush=True)
    for (scene, _, name), claims in found.items():
        values = [each["value"] for each in claims if each["value"] is not None] or [float("nan")]
        held = sum(each["holds"] for each in claims)
        print(f"{scene:2} {name:48} {held} of {seeds}, from {min(values):.3g} to {max(values):.3g}")


if __name__ == "__main__":
    main()
