"""The joint models of order, which the `ordering` stage fits."""

from typing import Any

from aanspark.regression.affinity import affinity_rows
from aanspark.regression.joint import joint_model
from aanspark.regression.observations import Observations
from aanspark.stages.stage import Job

_MODELLED = ("aan", "binomial")


def write_joint_models(job: Job) -> dict[str, Any]:
    facts, coefficients, accuracy = {}, [], []
    for name in _MODELLED:
        pattern = job.settings.patterns.get(name)
        if pattern and pattern.enabled and pattern.recorded:
            observations = Observations(job.study, name, job.inputs["ratings"])
            model = joint_model(observations, observations.table(observations.sample))
            facts[name] = model.facts
            coefficients += model.coefficients
            accuracy += model.accuracy
            if name == "aan":
                job.output.write_table("adjective_affinity", affinity_rows(observations))
    job.output.write_table("joint_coefficients", coefficients)
    job.output.write_table("joint_accuracy", accuracy)
    if "aan" not in facts:
        job.output.write_table("adjective_affinity", [])
    return facts
