"""Exercise 5. Write an estimator, and see how near it points to Catch's exact gradient."""

import numpy as np
from matplotlib.figure import Figure

import pgarcade


def next_fruit(episode: pgarcade.credit.Episode) -> np.ndarray:
    """Credit each step with the next reward alone. No move matters much to a later fruit."""
    landings = np.flatnonzero(episode.rewards)
    steps = np.arange(len(episode))
    next_landing = landings[np.searchsorted(landings, steps)]
    return episode.rewards[next_landing]


def main(steps: int = 40_000, episodes: int = 1600) -> None:
    run = pgarcade.train("catch", steps=steps)  # half trained, so that there is a slope to find
    scores = run.score_estimators(advantage=next_fruit, episodes=episodes)
    cosines = {name: each["cosine"] for name, each in scores["estimators"].items()}
    errors = [each["cosine_error"] for each in scores["estimators"].values()]
    for name, cosine in cosines.items():
        print(f"{name:12} {cosine:+.2f}")

    figure = Figure(figsize=(8, 4.5), dpi=160, layout="constrained")
    axes = figure.subplots()
    colours = ["tab:orange" if name == "yours" else "tab:blue" for name in cosines]
    axes.barh(list(cosines), list(cosines.values()), xerr=errors, color=colours)
    axes.set(xlabel=f"cosine to the exact gradient, from {scores['batch']} episodes", xlim=(0, 1))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig("own_estimator.png")


if __name__ == "__main__":
    main()
