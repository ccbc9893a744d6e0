"""Whether MuJoCo can draw here. Where it cannot, trying may end the process or wait for Enter."""

import functools
import subprocess
import sys

import gymnasium

from pgarcade.processes import child_options

PATIENCE = 60
# On a thread, as an outside environment's calls are.
TRIAL = """
import concurrent.futures, os, gymnasium
env = gymnasium.make("InvertedPendulum-v5", render_mode="rgb_array")
env.reset()
concurrent.futures.ThreadPoolExecutor().submit(env.render).result()
os._exit(0)
"""
NO_OPENGL = (
    "There is no picture, because MuJoCo could not start OpenGL. On Linux with no display, set "
    "MUJOCO_GL to egl or osmesa."
)


def is_needed_by(env: gymnasium.Env) -> bool:
    return hasattr(env.unwrapped, "mujoco_renderer")


@functools.cache
def works() -> bool:
    try:
        return not subprocess.run(
            [sys.executable, "-P", "-c", TRIAL],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
            **child_options(),
        ).returncode
    except subprocess.TimeoutExpired:
        return False
