"""An autoscaler's configuration, and all that it remembers between scans. Timers are moments, never counters."""

import copy
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sandbox.autoscalers.profiles import CUSTOM_CONDITIONS_SINCE, PROFILES
from sandbox.autoscalers.reasons import Blocker
from sandbox.autoscalers.settings import Settings, resolve
from sandbox.kinds import Ref
from sandbox.kinds.pool import Pool, Spec
from sandbox.model.frozen import FrozenMap
from sandbox.model.times import on_grid

AFTER_ADD, AFTER_DELETE, AFTER_FAILURE = COOLDOWNS = ("scale-out", "scale-in", "failed scale-in")

_resolved = lru_cache(maxsize=256)(resolve)


class Timer(NamedTuple):
    """A node that is unneeded."""

    since_s: int
    idle: bool  # it has nothing to evict
    strains_budget: bool = (
        False  # it holds more of a budget's pods than may go at once, so it goes last
    )
    busy: bool = False  # unneeded only because it is unavailable


class Recheck(NamedTuple):
    due_s: int
    epoch: int  # the epoch in which a quiet scan gave this verdict, or -1


class Backoff(NamedTuple):
    failed_s: int
    length_s: int
    cause: str

    @property
    def until_s(self) -> int:
        """The last second that it covers."""
        return self.failed_s + self.length_s


class Autoscaler:
    def __init__(
        self, profile: str, overrides: FrozenMap[str, str], calendar: datetime, most_nodes: int
    ) -> None:
        self.calendar, self.most_nodes = calendar, most_nodes
        self.configure(profile, overrides)
        self.unneeded: dict[str, Timer] = {}
        self.blocked: dict[str, Blocker] = {}  # the first blocker that the last scan met
        self.rechecks: dict[str, Recheck] = {}
        self.unready_since: dict[str, int] = {}
        self.cooldowns: dict[
            tuple[str, str], int
        ] = {}  # (kind, pool or "" for all) → when it began
        self.backoffs: dict[tuple[str, str], Backoff] = {}  # by (pool, specification or "" for all)
        self.rule_fired: dict[str, int] = {}
        self.owed: dict[str, int] = {}  # nodes that a periodic rule will add once its pool is free
        self.promised: dict[str, str] = {}  # pending pod → the node that is meant for it
        self.refused: dict[Ref, str] = {}  # why no pool takes a workload's pods, as last told
        self.unhealthy = False
        # An epoch is a stretch of scans in which nothing changed. Within one, a recheck finds what it found before.
        self.epoch = 0

    def configure(self, profile: str, overrides: FrozenMap[str, str]) -> None:
        self.profile, self.overrides = PROFILES[profile], overrides
        self._texts = self.profile.defaults.changed(
            {n: v for n, v in overrides.items() if not self.profile.unheeded(n)}
        )
        self.settings: Settings = _resolved(self._texts)

    def copy(self) -> "Autoscaler":
        other = copy.copy(self)
        for name, value in vars(self).items():
            if type(value) is dict:
                setattr(other, name, value.copy())
        return other

    def text_of(self, name: str) -> str:
        return self.overrides.get(name, self.profile.default(name))

    def settings_of(self, pool: Pool | None) -> Settings:
        if not pool or not pool.settings or self.why_own_settings_idle(pool):
            return self.settings
        return _resolved(
            self._texts.changed({n: v for n, v in pool.settings.items() if self.profile.has(n)})
        )

    def why_own_settings_idle(self, pool: Pool) -> str | None:
        """Why a pool's own scale-in conditions do not take effect, if it has any."""
        if not pool.settings or not self.profile.has("addon-version"):
            return None
        if idle := [spec.name for spec in pool.specs if not spec.autoscaling]:
            return f"autoscaling is off for its specification {idle[0]}"
        major, minor, patch = self.settings.addon_version
        if (major, minor) <= (
            1,
            max(CUSTOM_CONDITIONS_SINCE),
        ) and patch < CUSTOM_CONDITIONS_SINCE.get(minor, 10**9):
            return f"add-on {self.text_of('addon-version')} is too old for them"
        return None

    def scan_at(self, earliest_s: int) -> int:
        return on_grid(earliest_s, self.settings.scan_interval_s)

    def start_cooldown(self, kind: str, pool: str, now_s: int) -> None:
        self.cooldowns[kind, ""] = self.cooldowns[kind, pool] = now_s

    def cooldown_length_s(self, kind: str) -> int:
        lengths = (
            self.settings.after_add_s,
            self.settings.after_delete_s,
            self.settings.after_failure_s,
        )
        return lengths[COOLDOWNS.index(kind)]

    def cooldown_ends(self, pool: str) -> dict[str, int]:
        """When each cooldown that concerns this pool is, or was, over."""
        scope = pool if self.settings.local_cooldowns else ""
        return {
            k: self.cooldowns[k, scope] + self.cooldown_length_s(k)
            for k in COOLDOWNS
            if (k, scope) in self.cooldowns
        }

    def backoff_of(self, pool: Pool, spec: Spec, now_s: int) -> Backoff | None:
        found = (self.backoffs.get((pool.name, name)) for name in ("", spec.name))
        return next((backoff for backoff in found if backoff and now_s <= backoff.until_s), None)

    def back_off(
        self, pool: str, spec: str, now_s: int, cause: str, doubling: bool = True
    ) -> Backoff:
        last, settings = self.backoffs.get((pool, spec)), self.settings
        if last and now_s <= last.until_s:
            return last
        length_s = settings.backoff_s
        if doubling and last and now_s - last.failed_s <= settings.backoff_reset_s:
            length_s = min(2 * last.length_s, settings.most_backoff_s)
        self.backoffs[pool, spec] = Backoff(now_s, length_s, cause)
        return self.backoffs[pool, spec]

    def forget(self, node: str) -> None:
        for table in (self.unneeded, self.blocked, self.rechecks, self.unready_since):
            table.pop(node, None)

    def pass_quiet_scans(self, until_s: int) -> None:
        """Renews the rechecks as every skipped scan up to this moment would have."""
        period_s = self.scan_at(max(1, self.settings.recheck_s))
        for name, (due_s, epoch) in self.rechecks.items():
            if epoch == self.epoch and (first_s := self.scan_at(due_s)) <= until_s:
                last_s = first_s + (until_s - first_s) // period_s * period_s
                self.rechecks[name] = Recheck(last_s + max(1, self.settings.recheck_s), epoch)
