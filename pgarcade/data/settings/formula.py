"""A run's weight in symbols. It follows from the settings in force, whatever the recipe's name."""

from pgarcade.data.settings.recipes import RECIPES
from pgarcade.data.settings.spec import RunSpec

CREDIT_SYMBOLS = {"episode": "R", "to-go": "Σ r", "gae": "Gλ", "differential": "Gλ"}


def function_name(spec: RunSpec) -> str:
    return spec.advantage.rpartition(":")[2]


def estimator_name(spec: RunSpec) -> str:
    """The recipe or, where a student's function takes its place, that function."""
    return function_name(spec) or spec.recipe


def credit_symbol(spec: RunSpec) -> str:
    if spec.advantage:
        return f"{function_name(spec)}(episode)"
    if spec.credit == "gae" and not spec.lam:
        return "r + γV′"
    return "Σ γᵏr" if spec.credit == "to-go" and spec.gamma < 1 else CREDIT_SYMBOLS[spec.credit]


def baseline_symbol(spec: RunSpec) -> str:
    if spec.advantage or spec.baseline == "none":
        return ""
    return "V" if spec.baseline == "critic" else "b"


def has_leash_term(spec: RunSpec) -> bool:
    return bool(spec.kl) and spec.estimator.adds_leash_to_weight


def weight_symbols(spec: RunSpec, credit: str = "") -> str:
    """The right-hand side of w = …"""
    parts = [credit or credit_symbol(spec), baseline_symbol(spec)]
    if spec.normalize and not spec.estimator.in_groups:
        parts.append("μ")
    difference = " − ".join(filter(None, parts))
    symbols = f"({difference})/σ" if spec.normalize else difference
    return f"{symbols} + leash" if has_leash_term(spec) else symbols


def formula(spec: RunSpec) -> str:
    """The weight, and what becomes of it where a batch is reused."""
    weight = f"w = {weight_symbols(spec)}"
    if spec.on_policy:
        return weight
    reused = "times π/π′, or 0 if clipped" if spec.clip else "times π/π′"
    if has_leash_term(spec):
        return f"{weight}. Its first term is {reused}"
    return f"{weight}, {reused}"


def lesson(spec: RunSpec) -> str:
    """The recipe's lesson, unless other settings have made it into something else."""
    recipe = RECIPES[spec.recipe]
    same = all(getattr(spec, name) == recipe.parts[name] for name in ("credit", "baseline"))
    its_own = recipe.parts["clip"] and recipe.parts["reuse"] > 1
    clips = bool(spec.clip and not spec.on_policy) == bool(its_own)
    return recipe.lesson if same and clips and not spec.advantage else ""
