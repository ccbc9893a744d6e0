import gymnasium
import numpy as np


class Hostile(gymnasium.Env):
    """Ten steps, with an action whose name is markup."""

    observation_space = gymnasium.spaces.Box(0, 10, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def get_action_meanings(self):
        return ["</script><b>$data", "plain"]

    def reset(self, *, seed=None, options=None):
        self.t = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.t += 1
        return np.full(1, self.t, np.float32), float(action), self.t == 10, False, {}
