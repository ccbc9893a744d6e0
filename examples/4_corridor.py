"""Exercise 4. REINFORCE in the short corridor: three step sizes, and then a baseline."""

from matplotlib.figure import Figure

import pgarcade

LEARNERS = {
    "α = 2⁻¹²": {"step_size": 2**-12},
    "α = 2⁻¹³": {"step_size": 2**-13},
    "α = 2⁻¹⁴": {"step_size": 2**-14},
    "α = 2⁻⁹, with a baseline": {"step_size": 2**-9, "baseline_step_size": 2**-6},
}
BEST = -(6 + 4 * 2**0.5)  # the most that (2p − 4) / (p (1 − p)) can be


def main(episodes: int = 1000, runs: int = 100) -> None:
    figure = Figure(figsize=(8, 4.5), dpi=160, layout="constrained")
    axes = figure.subplots()
    for name, sizes in LEARNERS.items():
        # Begin by going right one time in twenty, or there is little to learn.
        learned = pgarcade.lab.reinforce(
            "corridor", probs=[0.95, 0.05], episodes=episodes, runs=runs, **sizes
        )
        curve = learned.returns.mean(axis=0)
        final = curve[-100:].mean()
        print(f"{name}: {final:.1f} at the end; {learned.cut_off} episodes cut off")
        axes.plot(curve, label=name, linewidth=1)
    axes.axhline(BEST, color="grey", linestyle="--", label="the best policy")
    axes.set(xlabel="episode", ylabel=f"return, as the mean of {runs} runs")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig("corridor.png")


if __name__ == "__main__":
    main()
