"""How one estimator's sampled gradients compare with the exact gradient."""

import numpy as np

CLOUD_POINTS = 2000
CHANCE = 2  # standard errors that sampling alone may account for
FEWEST_EPISODES = 100  # with fewer, the standard error is itself a guess
ROUNDING = 1e-10  # a gradient this much shorter than its samples is 0


def drawing_axes(gradient: np.ndarray) -> np.ndarray:
    """Two unit directions to draw along: the true gradient's, and one across it."""
    along = gradient.ravel()
    if not along.any():
        along = np.eye(gradient.size)[0]
    any_other = np.random.default_rng(0).normal(size=gradient.size)
    orthonormal, _ = np.linalg.qr(np.column_stack([along, any_other]))
    first = orthonormal[:, 0]
    across = orthonormal[:, -1]
    return np.stack([first * np.sign(first @ along), across])


class Tally:
    """Running moments of one estimator's gradients, and a cloud of them in two dimensions."""

    def __init__(self, exact: np.ndarray, axes: np.ndarray) -> None:
        self.exact = exact
        self._axes = axes
        self.count = 0
        self._total = np.zeros_like(exact)
        self._squares = 0.0
        self._squares_along = 0.0  # of the part that lies along the exact gradient
        self.cloud = np.zeros((0, 2))
        self.last_logit = np.zeros(0)  # the gradient's last entry, for each point of the cloud

    def add(self, gradients: np.ndarray) -> None:
        points = self.project(gradients)
        self.count += len(gradients)
        self._total += gradients.sum(axis=0)
        self._squares += float(np.square(gradients).sum())
        self._squares_along += float(np.square(points[:, 0]).sum())
        self.cloud = np.vstack([self.cloud, points])[:CLOUD_POINTS]
        last_entries = gradients.reshape(len(gradients), -1)[:, -1]
        self.last_logit = np.append(self.last_logit, last_entries)[:CLOUD_POINTS]

    def project(self, gradients: np.ndarray) -> np.ndarray:
        """Each gradient's part along the exact one, and its part across it."""
        return gradients.reshape(-1, self.exact.size) @ self._axes.T

    @property
    def mean(self) -> np.ndarray:
        return self._total / self.count

    @property
    def bias(self) -> float:
        return float(np.linalg.norm(self.mean - self.exact))

    @property
    def variance(self) -> float:
        """The trace of the covariance, for one episode."""
        spread = self._squares - self.count * float(np.square(self.mean).sum())
        return max(0.0, spread) / (self.count - 1)

    @property
    def standard_error(self) -> float:
        """The length of mean − gradient that chance alone would give."""
        return float(np.sqrt(self.variance / self.count))

    @property
    def length_ratio(self) -> float | None:
        """|mean| / |gradient|. A wrong length alone only changes the learning rate."""
        if not self._stands_out():
            return None
        return float(np.linalg.norm(self.mean) / np.linalg.norm(self.exact))

    @property
    def angle(self) -> float | None:
        """Degrees between the mean and the gradient. Past 90, following it makes play worse."""
        if not self._stands_out():
            return None
        cosine = self._mean_along() / np.linalg.norm(self.mean)
        return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))

    @property
    def angle_margin(self) -> float | None:
        """The degrees by which chance alone may have turned the mean."""
        angle = self.angle
        if angle is None:
            return None
        spread_along = self._squares_along - self.count * self._mean_along() ** 2
        variance_along = spread_along / (self.count - 1)
        # Noise along the gradient turns the mean only as far as the two point apart.
        turning = max(0.0, self.variance - variance_along * np.cos(np.radians(angle)) ** 2)
        sine = CHANCE * np.sqrt(turning / self.count) / np.linalg.norm(self.mean)
        return float(np.degrees(np.arcsin(min(sine, 1))))

    def cells(self) -> tuple[str, ...]:
        """Its row of the table. A question mark stands for what sampling has not settled."""
        angle = "?"
        length = "?"
        if self._stands_out():
            length_margin = CHANCE * self.standard_error / np.linalg.norm(self.exact)
            angle = f"{self.angle:.0f}°±{self.angle_margin:.0f}"
            length = f"×{self.length_ratio:.2f}±{length_margin:.2f}"
        bias = _figure(self.bias)
        return bias, _figure(self.standard_error), angle, length, _figure(self.variance)

    def _mean_along(self) -> float:
        return self.project(self.mean)[0, 0]

    def _stands_out(self) -> bool:
        """Whether there is a gradient to compare with, and the mean is more than noise."""
        if self.count < FEWEST_EPISODES:
            return False
        typical_length = np.sqrt(self._squares / self.count)
        has_gradient = np.linalg.norm(self.exact) > ROUNDING * typical_length
        is_above_noise = np.linalg.norm(self.mean) > CHANCE * self.standard_error
        return bool(has_gradient and is_above_noise)


def _figure(size: float) -> str:
    if size < 999:
        return f"{size:.3g}"
    return f"{size:,.0f}"
