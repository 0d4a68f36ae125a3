"""An autoscaler's settings in force, and all that it remembers between scans.

Invariants:
- Time is remembered as moments, never as counters, so nothing has to tick while the clock is idle.
- Every table is a plain dict of frozen values, so copying the dicts copies the state.
- A node is in at most one of `unneeded` and `blocked`, and a node with a recheck is not unneeded.
"""

from collections.abc import Hashable
from datetime import datetime
from functools import lru_cache

from sandbox.autoscalers.reasons import BackoffCause, Blocker, Cooldown
from sandbox.autoscalers.settings import SETTINGS, Settings, resolve
from sandbox.kinds import Pool, Ref
from sandbox.kinds.pool import Spec
from sandbox.model.frozen import FrozenMap
from sandbox.model.times import on_grid
from sandbox.model.value import Value

EVERY_POOL = ""
EVERY_SPEC = ""

# For each minor version of 1.x, the first patch of CCE's add-on that honours a pool's own scale-in
# conditions. All later minor versions do, and no other does.
_OWN_CONDITIONS_SINCE = {25: 181, 27: 152, 28: 120, 29: 81, 30: 48, 31: 10}

_resolved = lru_cache(maxsize=256)(resolve)


class Unneeded(Value):
    since_s: int
    idle: bool  # it has nothing to evict
    strains_budget: bool  # it has more of a budget's pods than may go at once, so it goes last
    busy: bool  # it is unneeded only because it is unavailable


class Recheck(Value):
    """A node that failed its trial drain is not tried again until this is due."""

    due_s: int
    epoch: int | None = None  # the epoch in which a quiet scan confirmed the verdict


class Backoff(Value):
    failed_s: int
    length_s: int
    cause: BackoffCause

    @property
    def until_s(self) -> int:
        """The last second that it covers."""
        return self.failed_s + self.length_s


class OwnSettingsIgnored(Value):
    """Why CCE ignores a pool's own scale-in conditions. One of the fields is set."""

    fixed_spec: str = ""  # a specification that has autoscaling off
    old_addon: str = ""  # the add-on's version


class AutoscalerState:
    settings: Settings

    def __init__(self, calendar: datetime, most_nodes: int) -> None:
        self.calendar = calendar
        self.most_nodes = most_nodes  # the sandbox's own limit
        self.unhealthy = False
        # An epoch is a stretch of scans in which nothing changed. Within one, a recheck finds what
        # it found before.
        self.epoch = 0
        self.grounds: object = None  # of the last scan; see scale_in/dossiers.py
        self.kept_waits: object = None  # see scale_in/standing_waits.py

        # By node
        self.unneeded: dict[str, Unneeded] = {}
        self.unneeded_events: dict[str, int] = {}
        self.blocked: dict[str, Blocker] = {}  # the first blocker that the last scan met
        self.rechecks: dict[str, Recheck] = {}
        self.unready_since: dict[str, int] = {}

        # By pool
        self.cooldowns: dict[tuple[Cooldown, str], int] = {}  # when each began
        self.backoffs: dict[tuple[str, str], Backoff] = {}  # by pool and specification
        self.rule_fired: dict[str, int] = {}
        self.owed: dict[str, int] = {}  # nodes that a periodic rule will add once the pool is free

        # By pending pod, and by its workload
        self.promised: dict[str, str] = {}  # the node that is meant for it
        self.refused: dict[Ref, Hashable] = {}  # why no pool takes it, as last logged

    # Settings

    def use_settings(self, texts: FrozenMap[str, str], heeded: frozenset[str]) -> None:
        """`heeded` names the settings that have an effect under the profile."""
        self._texts = texts
        self._heeded = heeded
        self.settings = _resolved(texts)

    def settings_of(self, pool: Pool | None) -> Settings:
        if not pool or not pool.settings or self.own_settings_ignored(pool):
            return self.settings
        own = {name: text for name, text in pool.settings.items() if name in self._heeded}
        return _resolved(self._texts.changed(own))

    def own_settings_ignored(self, pool: Pool) -> OwnSettingsIgnored | None:
        if not pool.settings or "addon-version" not in self._heeded:
            return None
        for spec in pool.specs:
            if not spec.autoscaling:
                return OwnSettingsIgnored(fixed_spec=spec.name)
        if _honours_own_conditions(self.settings.addon_version):
            return None
        version = self._texts.get("addon-version", SETTINGS["addon-version"].default)
        return OwnSettingsIgnored(old_addon=version)

    def scan_at(self, earliest_s: int) -> int:
        return on_grid(earliest_s, self.settings.scan_interval_s)

    # Cooldowns and back-offs

    def start_cooldown(self, kind: Cooldown, pool: str, now_s: int) -> int:
        """Returns its length. Both scopes are kept, as the user may switch between them."""
        self.cooldowns[kind, EVERY_POOL] = now_s
        self.cooldowns[kind, pool] = now_s
        return self.cooldown_length_s(kind)

    def cooldown_length_s(self, kind: Cooldown) -> int:
        if kind is Cooldown.SCALE_OUT:
            return self.settings.after_add_s
        if kind is Cooldown.SCALE_IN:
            return self.settings.after_delete_s
        return self.settings.after_failure_s

    def backoff_of(self, pool: Pool, spec: Spec, now_s: int) -> Backoff | None:
        for scope in (EVERY_SPEC, spec.name):
            backoff = self.backoffs.get((pool.name, scope))
            if backoff and now_s <= backoff.until_s:
                return backoff
        return None

    def back_off(
        self, pool: str, spec: str, *, now_s: int, cause: BackoffCause, doubling: bool
    ) -> Backoff:
        """Starts a back-off, unless one is running."""
        settings = self.settings
        last = self.backoffs.get((pool, spec))
        if last and now_s <= last.until_s:
            return last
        length_s = settings.backoff_s
        if doubling and last and now_s - last.failed_s <= settings.backoff_reset_s:
            length_s = min(2 * last.length_s, settings.most_backoff_s)
        backoff = Backoff(now_s, length_s, cause)
        self.backoffs[pool, spec] = backoff
        return backoff

    # Verdicts on nodes

    @property
    def recheck_length_s(self) -> int:
        """At least a second, so that a recheck never falls due in the scan that set it."""
        return max(1, self.settings.recheck_s)

    def forget(self, node: str) -> None:
        self.unneeded.pop(node, None)
        self.unneeded_events.pop(node, None)
        self.blocked.pop(node, None)
        self.rechecks.pop(node, None)
        self.unready_since.pop(node, None)

    def forget_verdicts(self) -> None:
        self.unneeded = {}
        self.unneeded_events = {}
        self.blocked = {}
        self.rechecks = {}

    def confirm_rechecks(self, now_s: int) -> None:
        """The rechecks that a quiet scan has just set will find the same until the epoch ends."""
        renewed_s = now_s + self.recheck_length_s
        for name, recheck in self.rechecks.items():
            if recheck.due_s == renewed_s:
                self.rechecks[name] = Recheck(renewed_s, self.epoch)

    def pass_quiet_scans(self, until_s: int) -> None:
        """Renews the confirmed rechecks as every skipped scan up to this moment would have."""
        period_s = self.scan_at(self.recheck_length_s)
        for name, recheck in self.rechecks.items():
            if recheck.epoch != self.epoch:
                continue
            first_s = self.scan_at(recheck.due_s)
            if first_s <= until_s:
                last_s = first_s + (until_s - first_s) // period_s * period_s
                self.rechecks[name] = Recheck(last_s + self.recheck_length_s, self.epoch)


def _honours_own_conditions(addon_version: tuple[int, ...]) -> bool:
    major, minor, patch = addon_version
    if (major, minor) > (1, max(_OWN_CONDITIONS_SINCE)):
        return True
    return minor in _OWN_CONDITIONS_SINCE and patch >= _OWN_CONDITIONS_SINCE[minor]
