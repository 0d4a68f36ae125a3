"""TEMPORARY: use misfits.misfit and explain.scheduling.misfit_text."""

from sandbox.cluster.layout import NodeState
from sandbox.scheduler.filters import Fit
from sandbox.scheduler.misfits import misfit


def in_words(fit: Fit, state: NodeState) -> str:
    from sandbox.explain.scheduling import misfit_text

    return misfit_text(misfit(fit, state))
