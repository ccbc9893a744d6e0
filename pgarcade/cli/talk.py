"""talk."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from pgarcade.cli import options, output
from pgarcade.data.settings.rules import between
from pgarcade.errors import RunError
from pgarcade.runs.store.files import check_apart, check_writable

if TYPE_CHECKING:
    from pgarcade.app.tui.rehearsal import Timing


@click.command()
@click.argument("script", required=False, type=options.FILE)
@click.option("--rehearse", is_flag=True, help="Run every scene with no UI, and check its claims.")
@click.option("--export", type=options.FILE, help="Write each click to a .pdf or an .html file.")
@click.option("--notes", is_flag=True, help="Put the speaker's notes in the .html too.")
@click.option("--copy", type=options.FILE, help="Write the shipped script here, to edit.")
@click.option("--scene", default=1, help="The scene to start from.")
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
        options.disregard("--copy only writes a file", "export", *flags.keys() - {"force"})
        scripts.copy_shipped(copy, flags["force"], script)
        output.say(f"Wrote {copy}. Edit it, then run: pgarcade talk {copy}")
        return
    if export:
        from pgarcade.export import handout

        handout.check_suffix(export)
        check_apart([export], [script])
        check_writable(export, flags["force"])
    else:
        options.disregard("no file is written", "force")
    as_page = bool(export and export.suffix.lower() == ".html")
    if not as_page:
        options.disregard("only an exported .html holds notes", "notes")
    with output.quarantine():
        scenes = scripts.read(script, flags["seed"])
    first = between(1, len(scenes), int)("scene", flags["scene"]) - 1
    if not (flags["rehearse"] or flags["as_json"] or export):
        output.open_app(lambda app: app.talk(scenes, first), flags)
        return
    unused = ["no_window", "light"] if as_page or not export else ["no_window"]
    options.disregard("a rehearsal has no screen", *unused)
    from pgarcade.app.tui.rehearsal import rehearse_all

    terminal = sys.stderr if flags["as_json"] else sys.stdout  # Textual takes both over as it runs
    timings = rehearse_all(scenes, first, lambda timing: _report(timing, terminal), as_page)
    minutes = round(sum(timing.minutes for timing in timings), 1)
    output.say(f"Spoken, it takes about {minutes:.0f} min.", terminal)
    if flags["as_json"]:
        output.print_json({"scenes": [timing.fields() for timing in timings], "minutes": minutes})
    if failed := [str(each.scene) for each in timings if each.error or each.false_claims]:
        raise RunError(f"These scenes failed: {', '.join(failed)}.")
    if export:
        clicks = [each for timing in timings for each in timing.clicks]
        with output.quarantine():
            handout.write(export, clicks, flags["light"], flags["notes"])
        output.say(f"Wrote {export}.")


def _report(timing: "Timing", terminal: TextIO) -> None:
    faults = [timing.error] if timing.error else []
    for claim in timing.false_claims:
        limits = [name for name in ("at_least", "at_most") if claim[name] is not None]
        bounds = (f"{name.replace('_', ' ')} {claim[name]:g}" for name in limits)
        value = "unknown" if claim["value"] is None else f"{claim['value']:.4g}"
        faults.append(f"A claim is false: {claim['of']} is {value}, not {' and '.join(bounds)}.")
    times = f"{timing.start_seconds:4.1f} s to start, {timing.seconds:5.1f} s in all"
    line = f"{timing.scene:2} {'FAILED' if faults else 'ok':6} {times}  {timing.title}"
    output.say("\n   ".join([line, *faults, *timing.warnings]), terminal)
