# TEMPORARY: use Review.prospects and View.unserved_pods
from types import SimpleNamespace
from typing import Any

from sandbox.autoscalers.scale_out import estimator
from sandbox.autoscalers.scale_out.estimator import grouped as grouped


def Estimate(cluster: Any, layout: Any, pool: Any, spec: Any, profile: Any) -> estimator.Estimate:
    situation: Any = SimpleNamespace(cluster=cluster, profile=profile)
    return estimator.Estimate(situation, layout, pool=pool, spec=spec)
