"""A countdown that reaches zero undisturbed is followed by what it promised."""

from collections import Counter

from sandbox.engine.engine import Engine
from sandbox.events import EventType
from sandbox.explain.countdowns import countdowns
from sandbox.scenario.load import load
from tests.engine.chaos import random_history
from tests.helpers import engine_of, pool, scenario, workload

REMOVAL = {EventType.SCALE_IN, EventType.SCALE_IN_FAILED, EventType.HELD}
# By how a label ends: the events of which one must come.
PROMISES = {
    "boot": {EventType.NODE_READY},
    "deletion": {EventType.NODE_GONE},
    "must register": {EventType.SCALE_OUT_FAILED},
    "evicts pods": {EventType.EVICTED},
    "unneeded": REMOVAL,
    "unavailable": REMOVAL,
    "HPA window": {EventType.HPA},
    "periodic rule": {EventType.SCALE_OUT, EventType.NO_SCALE_OUT, EventType.SCALE_OUT_FAILED},
}
# Any of these in the same second may change a scan's mind.
DISTURBANCES = {
    EventType.COMMAND,
    EventType.FAULT,
    EventType.HEALTH,
    EventType.LOAD,
    EventType.NEEDED,
    EventType.SCALE_OUT,
    EventType.SCALE_OUT_FAILED,
}


def kept_promises(engine, for_s):
    """Looks at the countdowns before each second in which something happens. None may run out unseen."""
    end_s = engine.now + for_s
    engine.finish_second()
    while engine.now < end_s:
        running = [
            c for c in countdowns(engine) if c.until_s > engine.now and "blocker" not in c.note
        ]
        first, waits_s = engine.log.next_id, engine.next_second_s() or end_s
        promised = [(c, end) for c in running for end in PROMISES if c.label.endswith(end)]
        engine.run_to(min([waits_s, *(countdown.until_s for countdown, _ in promised)]))
        events = engine.log.since(first)
        for countdown, end in promised:
            if countdown.until_s != engine.now:
                continue
            name = countdown.about.name
            about = [
                e
                for e in events
                if name in (*(r.name for r in e.about), *e.data.values(), *e.data.get("nodes", ()))
            ]
            if PROMISES[end] & {event.kind for event in about}:
                yield end
            else:
                waiting = engine.autoscaler.unhealthy or name in engine.autoscaler.owed
                assert waiting or DISTURBANCES & {event.kind for event in events}, countdown


def test_in_the_presets():
    engines = [Engine(load(name).setup) for name in ("hpa", "morning", "cooldowns", "unavailable")]
    lost = [{"at": "0s", "fault": "never-registers"}]
    engines.append(engine_of(scenario(pool(), timeline=lost), workload("web")))
    assert {end for engine in engines for end in kept_promises(engine, 1800)} == set(PROMISES)


def test_in_random_runs():
    kept = Counter(
        end
        for seed in range(20)
        for end in kept_promises(random_history(seed, edits=4)[1].engine, 420)
    )
    assert kept["unneeded"]
    assert kept["boot"]


def test_cooldowns_rechecks_and_back_offs_end_when_they_say():
    def until_s(name, at_s, label):
        engine = Engine(load(name).setup)
        engine.run_to(at_s)
        [found] = [
            countdown.until_s for countdown in countdowns(engine) if countdown.label == label
        ]
        first = engine.log.next_id
        engine.run_to(found)
        return [(event.at == found, event.kind) for event in engine.log.since(first)][:1]

    assert until_s("cooldowns", 850, "cooldown, scale-out") == [(True, EventType.SCALE_IN_FAILED)]
    assert until_s("cooldowns", 970, "cooldown, failed scale-in") == [(True, EventType.SCALE_IN)]
    assert until_s("cooldowns", 1200, "cooldown, scale-in") == [(True, EventType.SCALE_IN)]
    assert until_s("trouble-5-one-replica-budget", 800, "general-2 recheck") == [
        (True, EventType.UNNEEDED)
    ]
    assert until_s("sold-out", 100, "large back-off") == [(True, EventType.SCALE_OUT_FAILED)]
