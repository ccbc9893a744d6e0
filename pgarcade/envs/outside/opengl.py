"""Whether MuJoCo can draw here. Where it cannot, trying may end the process or wait for Enter."""

import functools
import subprocess
import sys

import gymnasium

from pgarcade.processes import child_options

TRIAL_SECONDS = 60
NEEDS_MAIN_THREAD = sys.platform == "darwin"  # GLFW does there, so a child process draws
# Elsewhere it draws on a thread, as an outside environment's calls are made.
TRIAL = """
import concurrent.futures, os, sys, gymnasium
env = gymnasium.make("InvertedPendulum-v5", render_mode="rgb_array")
env.reset()
if sys.argv[1] == "main":
    env.render()
else:
    concurrent.futures.ThreadPoolExecutor().submit(env.render).result()
os._exit(0)
"""
REMEDIES = {
    "linux": "With no display, set MUJOCO_GL to egl or osmesa.",
    "darwin": "Run pgarcade from the Mac's own desktop, and leave MUJOCO_GL unset.",
}
_REMEDY = REMEDIES.get(sys.platform, "Update the graphics driver, and leave MUJOCO_GL unset.")
NO_OPENGL = f"There is no picture, because MuJoCo could not start OpenGL. {_REMEDY}"


def is_needed_by(env: gymnasium.Env) -> bool:
    return hasattr(env.unwrapped, "mujoco_renderer")


@functools.cache
def works() -> bool:
    """Whether a child process manages to draw one picture."""
    where = "main" if NEEDS_MAIN_THREAD else "thread"
    command = [sys.executable, "-P", "-c", TRIAL, where]
    options = child_options()
    options |= {"stdin": subprocess.DEVNULL, "capture_output": True}
    try:
        finished = subprocess.run(command, timeout=TRIAL_SECONDS, **options)
    except subprocess.TimeoutExpired:
        return False
    return finished.returncode == 0
