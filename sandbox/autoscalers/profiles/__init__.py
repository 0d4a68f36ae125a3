"""The profiles, by name. Each module here lists one autoscaler's rules and defaults."""

from sandbox.autoscalers.profiles.autopilot import AUTOPILOT
from sandbox.autoscalers.profiles.cce import CCE
from sandbox.autoscalers.profiles.upstream import UPSTREAM_1_31, UPSTREAM_1_37
from sandbox.model.text import hint
from sandbox.model.value import replace

# It keeps upstream's rules, by which a node's other blockers can still be explained.
NONE = replace(
    UPSTREAM_1_31,
    name="none",
    summary="No autoscaler; the scheduler and the controllers still run",
    scans=False,
    scale_in=replace(
        UPSTREAM_1_31.scale_in, gauge=replace(UPSTREAM_1_31.scale_in.gauge, gpu_decides=False)
    ),
)

PROFILES = {
    profile.name: profile for profile in (CCE, UPSTREAM_1_31, UPSTREAM_1_37, AUTOPILOT, NONE)
}


def valid_profile(name: str) -> str:
    if name not in PROFILES:
        raise ValueError(f"unknown profile {name!r}; {hint(name, PROFILES)}")
    return name
