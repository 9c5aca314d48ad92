"""Does the fixed vector only need more training? The bottleneck experiment's model, with three times the steps."""

from dataclasses import asdict, replace

from attncourse.experiments.bottleneck import RECIPE, run
from attncourse.experiments.measures import LENGTHS
from attncourse.experiments.runs import SEEDS, Experiment

_SCHEDULE = replace(RECIPE.schedule, steps=3 * RECIPE.schedule.steps)

EXPERIMENT = Experiment(
    "longer",
    {"recipe": asdict(replace(RECIPE, schedule=_SCHEDULE)), "lengths": LENGTHS},
    [{"arch": "fixed", "width": 96, "longest": 50, "seed": seed} for seed in SEEDS],
    run,
)
