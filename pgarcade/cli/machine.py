"""envs, doctor and talk."""

import sys
from pathlib import Path

import click

from pgarcade.cli import options, output
from pgarcade.envs.games import GAMES
from pgarcade.errors import RunError, UsageError
from pgarcade.settings.resolve import default_recipe
from pgarcade.settings.rules import between
from pgarcade.text import score


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also list installed Gymnasium ids.")
@options.as_json
def envs(everything: bool, as_json: bool) -> None:
    """List the games."""
    games = [game.info for game in GAMES.values()]
    outside = []
    if everything:
        from pgarcade.envs.probe import installed_ids

        with output.quarantine():
            outside = installed_ids()
    if as_json:
        names = (
            "name",
            "gymnasium_id",
            "actions",
            "random_return",
            "goal",
            "budget",
            "description",
        )
        listed = [{**{n: getattr(g, n) for n in names}, "recipe": default_recipe(g)} for g in games]
        output.print_json({"envs": listed, **({"installed": outside} if everything else {})})
        return
    rows = [
        (
            g.name,
            g.gymnasium_id,
            default_recipe(g),
            score(g.random_return),
            score(g.goal),
            " ".join(g.actions),
        )
        for g in games
    ]
    output.print_table(
        [("name", "Gymnasium id", "recipe", "random", "goal", "actions"), *rows], (3, 4)
    )
    more = "\n".join(outside) or "Any Gymnasium id with discrete actions works too: see --all."
    output.say(f"\n{more}", sys.stdout)


@click.command()
@options.as_json
def doctor(as_json: bool) -> None:
    """Check this machine, and give the remedy for each fault."""
    from pgarcade.cli.doctor import examine

    findings = examine()
    if as_json:
        output.print_json({"checks": [vars(finding) for finding in findings]})
    else:
        for finding in findings:
            output.say(f"{finding.verdict:5} {finding.name:12} {finding.detail}", sys.stdout)
            if finding.remedy:
                output.say(f"{'':18} → {finding.remedy}", sys.stdout)
    if any(finding.verdict == "fault" for finding in findings):
        raise RunError("Something needs mending: see above.")


@click.command()
@click.argument("script", required=False, type=options.FILE)
@click.option("--rehearse", is_flag=True, help="Run every scene with no UI, and time it.")
@click.option("--copy", type=options.FILE, help="Write the shipped script here, to edit.")
@click.option("--scene", default=1, help="The scene to start from.")
@options.screens
@options.as_json
def talk(
    script: Path | None,
    rehearse: bool,
    copy: Path | None,
    scene: int,
    as_json: bool,
    **flags: bool,
) -> None:
    """Give a talk with only a clicker: PageDown goes on, and PageUp goes back."""
    from pgarcade.talk import script as scripts

    if copy:
        if script:
            raise UsageError("--copy writes the shipped script, so it takes no other.")
        options.disregard("--copy only writes a file", "rehearse", "scene", "as_json", *flags)
        scripts.copy_shipped(copy)
        output.say(f"Wrote {copy}. Edit it, then run: pgarcade talk {copy}")
        return
    with output.quarantine():
        scenes = scripts.read(script or scripts.SHIPPED_SCRIPT)
    first = between(1, len(scenes), int)("scene", scene) - 1
    if not (rehearse or as_json):
        output.open_app(lambda app: app.talk(scenes, first), flags)
        return

    options.disregard("a rehearsal has no screen", *flags)
    from pgarcade.tui.rehearsal import Timing, rehearse_all

    def show(timing: Timing) -> None:
        times = f"{timing.start_seconds:4.1f} s to start, {timing.seconds:5.1f} s in all"
        line = f"{timing.scene:2} {'FAILED' if timing.error else 'ok':6} {times}  {timing.title}"
        output.say(line + f"\n   {timing.error}" * bool(timing.error), terminal)

    terminal = sys.stderr if as_json else sys.stdout  # Textual takes both over while it runs
    timings = rehearse_all(scenes, first, show)
    if as_json:
        output.print_json({"scenes": [vars(timing) for timing in timings]})
    if failed := [str(timing.scene) for timing in timings if timing.error]:
        raise RunError(f"These scenes failed: {', '.join(failed)}.")


COMMANDS = (envs, doctor, talk)
