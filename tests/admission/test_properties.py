"""What holds for every pod, under every rule set."""

from random import Random

import pytest

from sandbox.admission.admit import admit, admitted_sizes
from sandbox.admission.rules import RULE_SETS
from sandbox.admission.sharing import evenly, in_proportion, in_proportion_above
from sandbox.catalog.prices import LIST_PRICES
from sandbox.explain.cost.advice import advise
from sandbox.explain.cost.bill import hourly
from sandbox.kinds.reading import read_object
from sandbox.model.quantity import CPU, GI, MEMORY, MI, STORAGE
from sandbox.model.value import replace
from tests.admission.pods import admitted, random_workload

AUTOPILOT = [name for name in RULE_SETS if name != "none"]


@pytest.fixture(scope="module")
def workloads():
    dice = Random(1)
    return [read_object(random_workload(dice)) for _ in range(400)]


@pytest.mark.parametrize("rules", RULE_SETS)
def test_admitting_twice_equals_admitting_once(workloads, rules):
    for workload in workloads:
        once = admit(workload, rules)
        twice = admit(replace(workload, template=once.template), rules)
        assert twice.template == once.template, workload
        assert twice.violations == once.violations
        assert not any(step.changed for step in twice.steps)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_the_steps_account_for_every_change(workloads, rules):
    for workload in workloads:
        result, asked = admit(workload, rules), workload.template.spec
        sides = {
            c.name: {"requests": dict(c.requests), "limits": dict(c.limits)}
            for c in asked.containers + asked.init_containers
        }
        for change in (change for step in result.steps for change in step.changes):
            amounts = sides[change.container][change.side]
            assert amounts.get(change.resource) == change.before
            amounts[change.resource] = change.after
        containers = result.template.spec.containers + result.template.spec.init_containers
        assert sides == {c.name: {"requests": c.requests, "limits": c.limits} for c in containers}
        sized = admitted_sizes(workload, rules)
        assert list(zip(sized.requests, sized.limits, strict=True)) == [
            (c.requests, c.limits) for c in containers
        ]


@pytest.mark.parametrize("rules", AUTOPILOT)
def test_an_admitted_pod_is_inside_its_envelope(workloads, rules):
    results = [
        result for workload in workloads if not (result := admit(workload, rules)).violations
    ]
    assert len(results) > 150
    for result in results:
        envelope, containers = result.envelope, result.template.spec.containers
        cpu, memory, storage = (
            sum(c.requests.get(name, 0) for c in containers) for name in (CPU, MEMORY, STORAGE)
        )
        assert cpu % envelope.cpu_step_milli == 0
        assert 10 * MI * len(containers) <= storage <= envelope.most_storage
        assert all(
            c.requests[name] <= limit for c in containers for name, limit in c.limits.items()
        )
        assert envelope.bursts or all(c.limits == c.requests for c in containers)
        if envelope.gib_per_cpu and (cpu, memory) != envelope.minimum:
            low, high = (ratio * cpu * GI / 1000 for ratio in envelope.gib_per_cpu)
            assert low <= memory < high + MI
            assert envelope.minimum.cpu_milli <= cpu <= envelope.maximum.cpu_milli
            assert envelope.minimum.memory_bytes <= memory <= envelope.maximum.memory_bytes


@pytest.mark.parametrize("rules", AUTOPILOT)
def test_following_advice_saves_what_it_promised(rules):
    dice, followed = Random(2), 0
    for _ in range(120):
        data = random_workload(dice)
        result = admitted(data, rules)
        for advice in advise(read_object(data), result, rules, LIST_PRICES, 730):
            for container in data["spec"]["template"]["spec"]["containers"]:
                resources = container["resources"]
                resources["requests"] |= advice.requests[container["name"]]
                resources["limits"] = {
                    name: limit for name, limit in resources["limits"].items() if name == STORAGE
                }
            after = admitted(data, rules)
            saved = 730 * (
                hourly(result.template.spec, LIST_PRICES) - hourly(after.template.spec, LIST_PRICES)
            )
            assert not after.violations
            assert saved == pytest.approx(advice.saving, abs=0.005)
            followed += 1
    assert followed > 20


def test_shares_add_up_exactly():
    dice = Random(3)
    for _ in range(2000):
        weights = [dice.choice([0, dice.randrange(10**6)]) for _ in range(dice.randint(1, 9))]
        units, unit = dice.randrange(100, 10**7), dice.choice([1, MI])
        even = evenly(units, len(weights), unit)
        assert sum(even) == units
        assert even == sorted(even, reverse=True)
        assert even[0] - even[-1] <= unit
        shares = in_proportion(units, weights)
        assert sum(shares) == units
        if any(weights):
            assert all(
                abs(s - units * w / sum(weights)) < 1 for s, w in zip(shares, weights, strict=True)
            )
        held = in_proportion_above(units, weights, 10)
        assert sum(held) == units
        assert min(held) >= 10
