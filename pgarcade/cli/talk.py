"""The command talk, which gives a talk, rehearses it, exports it or copies its script."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from pgarcade.cli import options, output
from pgarcade.data.settings.rules import between
from pgarcade.errors import RunError
from pgarcade.runs.store.files import check_apart, check_writable

if TYPE_CHECKING:
    from pgarcade.app.talk.script import Scene
    from pgarcade.app.tui.rehearsal import Timing


@click.command()
@click.argument("script", required=False, type=options.FILE)
@click.option("--rehearse", is_flag=True, help="Run every scene with no UI, and check its claims.")
@click.option("--export", type=options.FILE, help="Write each click to a .pdf or an .html file.")
@click.option("--notes", is_flag=True, help="Put the speaker's notes in the .html too.")
@click.option("--copy", type=options.FILE, help="Write the shipped script here, to edit.")
@click.option("--scene", default=1, help="The scene to start from. Spare ones come last.")
@options.seed
@options.force
@options.screens
@options.as_json
def talk(script: Path | None, copy: Path | None, export: Path | None, **flags: Any) -> None:
    """Give a talk with only a clicker: PageDown goes on, and PageUp goes back.

    SCRIPT is your own .toml, or `theorem` for the second shipped talk.
    """
    from pgarcade.app.talk import script as scripts

    script = scripts.locate(script)
    if copy:
        unused = flags.keys() - {"force"}
        options.disregard("--copy only writes a file", "export", *unused)
        scripts.copy_shipped(copy, overwrite=flags["force"], shipped=script)
        output.say(f"Wrote {copy}. Edit it, then run: pgarcade talk {copy}")
        return
    if export:
        _check_export(export, script, overwrite=flags["force"])
    else:
        options.disregard("no file is written", "force")
    if not _is_page(export):
        options.disregard("only an exported .html holds notes", "notes")
    with output.quarantine():
        scenes = scripts.read(script, flags["seed"])
    scene_number = between(1, len(scenes), int)("scene", flags["scene"])
    first = scene_number - 1
    if flags["rehearse"] or flags["as_json"] or export:
        timings = _rehearse(scenes, first, export, as_json=flags["as_json"])
        if export:
            _write_handout(export, timings, light=flags["light"], notes=flags["notes"])
    else:
        output.open_app(lambda app: app.talk(scenes, first), flags)


def _is_page(export: Path | None) -> bool:
    return export is not None and export.suffix.lower() == ".html"


def _check_export(export: Path, script: Path, overwrite: bool) -> None:
    from pgarcade.export import handout

    handout.check_suffix(export)
    check_apart([export], [script])
    check_writable(export, overwrite)


def _write_handout(export: Path, timings: "list[Timing]", light: bool, notes: bool) -> None:
    from pgarcade.export import handout

    clicks = [each for timing in timings for each in timing.clicks]
    with output.quarantine():
        handout.write(export, clicks, light, notes)
    output.say(f"Wrote {export}.")


def _rehearse(
    scenes: "list[Scene]", first: int, export: Path | None, as_json: bool
) -> "list[Timing]":
    """Play and report each scene. Raises if any failed."""
    from pgarcade.app.tui.rehearsal import rehearse_all

    as_page = _is_page(export)
    options.disregard("a rehearsal has no screen", "no_window")
    if as_page or not export:  # only a PDF takes the theme
        options.disregard("a rehearsal has no screen", "light")
    terminal = sys.stderr if as_json else sys.stdout  # Textual takes both over as it runs
    report = partial(_report, terminal=terminal)
    timings = rehearse_all(scenes, first, report, filmed=as_page, draws_terminal=not export)
    minutes = round(sum(timing.minutes for timing in timings), 1)
    output.say(f"Spoken, it takes about {minutes:.0f} min.", terminal)
    if as_json:
        output.print_json({"scenes": [timing.fields() for timing in timings], "minutes": minutes})
    failed = [str(timing.scene) for timing in timings if timing.error or timing.false_claims]
    if failed:
        raise RunError(f"These scenes failed: {', '.join(failed)}.")
    return timings


def _report(timing: "Timing", terminal: TextIO) -> None:
    faults = [_why_false(claim) for claim in timing.false_claims]
    if timing.error:
        faults.insert(0, timing.error)
    verdict = "FAILED" if faults else "ok"
    times = f"{timing.start_seconds:4.1f} s to start, {timing.seconds:5.1f} s in all"
    line = f"{timing.scene:2} {verdict:6} {times}  {timing.title}"
    if timing.spare:
        line += " (spare)"
    output.say("\n   ".join([line, *faults, *timing.warnings]), terminal)


def _why_false(claim: dict[str, Any]) -> str:
    bounds = []
    if claim["at_least"] is not None:
        bounds.append(f"at least {claim['at_least']:g}")
    if claim["at_most"] is not None:
        bounds.append(f"at most {claim['at_most']:g}")
    value = "unknown"
    if claim["value"] is not None:
        value = f"{claim['value']:.4g}"
    return f"A claim is false: {claim['of']} is {value}, not {' and '.join(bounds)}."
