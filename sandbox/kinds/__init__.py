"""One table of kinds."""

from sandbox.kinds.objects import *  # noqa: F403
