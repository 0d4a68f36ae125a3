# TEMPORARY: use scale_in.drain and scale_in.pod_rules
from typing import Any

from sandbox.autoscalers.scale_in import drain
from sandbox.autoscalers.scale_in.pod_rules import local_volumes as local_volumes


def Trial(cluster: Any, autoscaler: Any, layout: Any, last: Any, now_s: int) -> drain.Trial:
    return drain.Trial(autoscaler.situation(cluster, now_s), layout, last)
