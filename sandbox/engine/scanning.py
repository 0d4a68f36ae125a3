# TEMPORARY: use explain.autoscaler.phases.PHASE_NAMES
from sandbox.explain.autoscaler.phases import PHASE_NAMES as PHASE_NAMES
