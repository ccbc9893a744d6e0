"""Seconds of CPU until `sums` is right 85% of the time, against TRL's GRPOTrainer with LoRA.

Each runs on one core in a fresh process, with 4 prompts × 8 answers to an update. Both are held to
pgarcade's rule for a goal, the mean of the last 100 training answers, and the clock starts once
the model is loaded. The peer is tried at each learning rate, and its best counts.
"""

import math
import resource
import statistics
import tempfile
import time

import click
import torch

import pgarcade
from benchmarks.speed import fresh
from pgarcade.data.settings.spec import DEFAULT_MODEL
from pgarcade.envs.text import first_number_is_right, sums
from pgarcade.learn.plan import plan
from pgarcade.learn.trainer import Trainer

GOAL, MOST_UPDATES = 0.85, 30


def ours(seed: int) -> tuple[float, int, float]:
    trainer = Trainer(*plan({"env": "sums", "seed": seed}))
    began, progress = time.process_time(), trainer.progress
    while not progress.steps_to_goal and progress.updates < MOST_UPDATES:
        trainer.update()
    return _figures(began, progress.updates, bool(progress.steps_to_goal))


def peer(seed: int, lr: float) -> tuple[float, int, float]:
    import transformers
    from datasets import Dataset
    from peft import LoraConfig
    from trl import GRPOConfig, GRPOTrainer

    torch.set_num_threads(1)
    paid: list[float] = []

    def reward(prompts: list[str], completions: list[str], **_) -> list[float]:
        paid.extend(rewards := list(map(first_number_is_right, prompts, completions)))
        return rewards

    def has_reached() -> bool:
        return len(paid) >= 100 and statistics.fmean(paid[-100:]) >= GOAL

    class UntilGoal(transformers.TrainerCallback):
        def on_step_end(self, args, state, control, **_) -> None:
            control.should_training_stop |= has_reached()

    settings = GRPOConfig(
        tempfile.mkdtemp(),
        per_device_train_batch_size=32,
        num_generations=8,
        max_completion_length=4,
        learning_rate=lr,
        lr_scheduler_type="constant",
        max_steps=MOST_UPDATES,
        seed=seed,
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        report_to=[],
        save_strategy="no",
        logging_strategy="no",
        disable_tqdm=True,
    )
    trainer = GRPOTrainer(
        transformers.AutoModelForCausalLM.from_pretrained(DEFAULT_MODEL, dtype=torch.float32),
        reward,
        settings,
        Dataset.from_dict({"prompt": sums(held_out=False)}),
        callbacks=[UntilGoal()],
        peft_config=LoraConfig(r=8, lora_alpha=16, target_modules="all-linear"),
    )
    began = time.process_time()
    trainer.train()
    return _figures(began, len(paid) // 32, has_reached())


def _figures(began: float, updates: int, reached: bool) -> tuple[float, int, float]:
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.process_time() - began if reached else math.inf, updates, megabytes


def held_out(seed: int) -> list[float]:
    run = pgarcade.train("sums", seed=seed, updates=MOST_UPDATES, eval_every=10, eval_episodes=80)
    return [run.evaluate(80, milestone=0).mean_return, *run.eval_curve[:, 1].tolist()]


@click.command(help=__doc__)
@click.option("--seeds", default=3)
@click.option("--rates", default="0.001,0.002")
@click.option("--held-out", "unseen", is_flag=True, help="Instead, score prompts never trained on.")
def main(seeds: int, rates: str, unseen: bool) -> None:
    if unseen:
        print("| Seed | Untrained | 10 updates | 20 | 30 |")
        for seed in range(seeds):
            print(f"| {seed} |", *(f"{each:.0%} |" for each in held_out(seed)), flush=True)
        return
    print("| Trainer | Median seconds | Median updates | Peak MB | pgarcade is |")
    trainers = {f"TRL, lr {lr}": (peer, float(lr)) for lr in rates.split(",")}
    first = None
    for name, (train, *more) in {"pgarcade": (ours,), **trainers}.items():
        seconds, updates, sizes = zip(*(fresh(train, s, *more) for s in range(seeds)), strict=True)
        first = first or statistics.median(seconds)
        figures = (
            f"{statistics.median(seconds):.1f} | {statistics.median(updates)} | {max(sizes):.0f}"
        )
        print(
            f"| {name} | {figures} | {statistics.median(seconds) / first:.1f}× sooner |", flush=True
        )


if __name__ == "__main__":
    main()
