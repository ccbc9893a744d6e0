"""Makes Textual's pilot wait for the app's messages, and not for the CPU to fall idle.

After each key the pilot sleeps until this process uses no CPU. An app that is playing never gets
there, so a key costs up to two seconds. A busy machine gets there at once, with the key unread.
"""

import textual.app
import textual.pilot

QUIET_ROUNDS = 2
MOST_ROUNDS = 20  # an app that is playing may always have a message waiting


async def catch_up(app):
    """Returns when every widget has handled its messages, and all those that they led to."""
    pilot = textual.pilot.Pilot(app)
    quiet_rounds = 0
    for _ in range(MOST_ROUNDS):
        if not app.is_running or not app.screen_stack:
            return
        await pilot.pause(0)  # each widget handles what it has been sent so far
        quiet_rounds = 0 if has_messages(app) else quiet_rounds + 1
        if quiet_rounds == QUIET_ROUNDS:
            return


async def mouse(app, kind, place, button=1):
    """Send an event as a terminal reports it. The pilot's own moves have no button held."""
    x, y = place
    app.post_message(kind(None, x, y, 0, 0, button, False, False, False, x, y))
    await catch_up(app)


def has_messages(app):
    nodes = [app]
    for screen in app.screen_stack:
        nodes += screen.walk_children(with_self=True)
    return any(node.message_queue_size for node in nodes)


def install(monkeypatch):
    async def wait_for_idle(*_):
        await catch_up(textual.app.active_app.get())

    monkeypatch.setattr(textual.app, "wait_for_idle", wait_for_idle)
    monkeypatch.setattr(textual.pilot, "wait_for_idle", wait_for_idle)
