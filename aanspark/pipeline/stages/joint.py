"""The joint models of order, which the `ordering` stage fits."""

from typing import Any

from aanspark.pipeline.job import Job
from aanspark.variation.regression.affinity import affinity_rows
from aanspark.variation.regression.joint import joint_model
from aanspark.variation.regression.observations import Observations


def write_joint_models(job: Job) -> dict[str, Any]:
    facts, coefficients, accuracy, affinity = {}, [], [], []
    binomial = ["binomial"] * ("binomial" in job.settings.recorded_patterns)
    for name in job.settings.modelled_patterns + binomial:
        observations = Observations(job.study, name, job.inputs["ratings"], only_sample=True)
        model = joint_model(observations, observations.table(observations.sample))
        facts[name] = model.facts
        coefficients += model.coefficients
        accuracy += model.accuracy
        if name == job.settings.stack.name:
            affinity = affinity_rows(observations)
    job.output.write_table("joint_coefficients", coefficients)
    job.output.write_table("joint_accuracy", accuracy)
    job.output.write_table("adjective_affinity", affinity)
    return facts
