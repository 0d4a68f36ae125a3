# TEMPORARY: use state.autoscaler.profile.node_agents
from sandbox.autoscalers.profiles.autopilot import NODE_AGENTS as NODE_AGENTS
