"""A Kubernetes cluster in memory, with GKE Autopilot's admission and a steppable autoscaler.

The names here are public, and docs/python.md describes them. Every module below is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sandbox.admission.result import Verdict
    from sandbox.autoscalers.reasons import Reason
    from sandbox.commands import Refused
    from sandbox.documents.problems import BadInput
    from sandbox.events import EventType
    from sandbox.explain.answers import NodeBlocker, PoolRefusal
    from sandbox.simulation.admitting import (
        AdmissionReport,
        AdmittedContainer,
        AdmittedObject,
        Violation,
        admit,
    )
    from sandbox.simulation.answers import Event, Explanation
    from sandbox.simulation.simulation import Simulation

__version__ = "1.3.0"

__all__ = [
    "AdmissionReport",
    "AdmittedContainer",
    "AdmittedObject",
    "BadInput",
    "Event",
    "EventType",
    "Explanation",
    "NodeBlocker",
    "PoolRefusal",
    "Reason",
    "Refused",
    "Simulation",
    "Verdict",
    "Violation",
    "admit",
]

# Each name is imported when it is first used. Every command imports this package, and `admit`
# would take twice as long to start if that brought the engine in.
_HOMES = {
    "AdmissionReport": "sandbox.simulation.admitting",
    "AdmittedContainer": "sandbox.simulation.admitting",
    "AdmittedObject": "sandbox.simulation.admitting",
    "BadInput": "sandbox.documents.problems",
    "Event": "sandbox.simulation.answers",
    "EventType": "sandbox.events",
    "Explanation": "sandbox.simulation.answers",
    "NodeBlocker": "sandbox.explain.answers",
    "PoolRefusal": "sandbox.explain.answers",
    "Reason": "sandbox.autoscalers.reasons",
    "Refused": "sandbox.commands",
    "Simulation": "sandbox.simulation.simulation",
    "Verdict": "sandbox.admission.result",
    "Violation": "sandbox.simulation.admitting",
    "admit": "sandbox.simulation.admitting",
}

if not TYPE_CHECKING:  # so that a type checker still catches a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
