"""A run's weight in symbols. It follows from the settings in force, whatever the recipe's name."""

from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.spec import RunSpec

CREDIT_SYMBOLS = {"episode": "R", "to-go": "Σ r", "gae": "Gλ", "differential": "Gλ"}


def function_name(spec: RunSpec) -> str:
    """The name of the person's own advantage function, if the run has one."""
    _, _, name = spec.advantage.rpartition(":")
    return name


def estimator_name(spec: RunSpec) -> str:
    """The recipe or, where a student's function takes its place, that function."""
    return function_name(spec) or spec.recipe


def credit_symbol(spec: RunSpec) -> str:
    if spec.advantage:
        return f"{function_name(spec)}(episode)"
    if spec.credit == "gae" and not spec.lam:
        return "r + γV′"
    if spec.credit == "to-go" and spec.gamma < 1:
        return "Σ γᵏr"
    return CREDIT_SYMBOLS[spec.credit]


def baseline_symbol(spec: RunSpec) -> str:
    if spec.advantage or spec.baseline == "none":
        return ""
    if spec.baseline == "critic":
        return "V"
    return "b"


def has_leash_term(spec: RunSpec) -> bool:
    return bool(spec.kl) and spec.estimator.adds_leash_to_weight


def weight_symbols(spec: RunSpec, credit: str = "") -> str:
    """The right-hand side of w = …, with `credit` in place of the credit's symbol if given."""
    symbols = credit or credit_symbol(spec)
    baseline = baseline_symbol(spec)
    if baseline:
        symbols += f" − {baseline}"
    if spec.normalize:
        if not spec.estimator.in_groups:  # a group's baseline has centred it already
            symbols += " − μ"
        symbols = f"({symbols})/σ"
    if has_leash_term(spec):
        symbols += " + leash"
    return symbols


def formula(spec: RunSpec) -> str:
    """The weight, and what becomes of it where a batch is reused."""
    weight = f"w = {weight_symbols(spec)}"
    if spec.on_policy:
        return weight
    reused = "times π/π′"
    if spec.clip:
        reused += ", or 0 if clipped"
    if has_leash_term(spec):
        return f"{weight}. Its first term is {reused}"
    return f"{weight}, {reused}"


def lesson(spec: RunSpec) -> str:
    """The recipe's lesson, unless other settings have made it into something else."""
    recipe = RECIPES[spec.recipe]
    parts = recipe.parts
    if spec.advantage or spec.credit != parts["credit"] or spec.baseline != parts["baseline"]:
        return ""
    recipe_clips = parts["clip"] > 0 and parts["reuse"] > 1
    run_clips = spec.clip > 0 and not spec.on_policy
    if run_clips != recipe_clips:
        return ""
    return recipe.lesson
