"""Gaps in words. `admit` uses this too, so it must not import the engine."""

from collections.abc import Iterable, Iterator, Sequence

from sandbox.explain.lines import Line, Tone
from sandbox.kinds import Ref
from sandbox.kinds.unmodelled.gaps import Effect, Gap
from sandbox.model.text import count, listing

HEADING = "Not modelled, and could change this answer"
MOST_LINES = 8

_EFFECTS = {
    Effect.KUSTOMIZATION: (
        "it changes what is deployed, and is not applied; render it first with kubectl kustomize"
    ),
    Effect.TEMPLATE: "its objects are left out; render it first with oc process",
    Effect.MAKES_PODS: "an operator makes pods from it, which are left out",
    Effect.DEPLOYS: "it deploys further manifests, which are left out",
    Effect.STOOD_IN: "counted as {pods}; what its operator adds or scales is left out",
    Effect.RESIZES: "it rewrites the requests of {subject}'s pods, even beyond the largest node",
    Effect.SCALES: "it scales {subject} from {range} replicas, by triggers that are left out",
    Effect.INJECTS: "its pods get a sidecar, whose requests are left out",
    Effect.MUTATES: "it may change new pods, as by adding a sidecar",
    Effect.NOT_APPLIED: "it may add to new pods or refuse them; run applies it, and admit does not",
    Effect.MISSING_RUNTIME_CLASS: (
        "it is not in the input, and may add overhead and a node selector to {subject}'s pods"
    ),
    Effect.REPORTED: 'the real cluster refuses its pods: "{detail}"',
    Effect.REFUSES: "it may refuse new pods",
    Effect.OBJECT_QUOTA: "its cap on {detail} may refuse objects that are taken here",
    Effect.QUEUES: "it may keep pods in a queue",
    Effect.DEVICES: "devices may keep a pod off a node that has room",
    Effect.PROVISIONS: "it may add or remove nodes",
    Effect.UNHEALTHY: (
        'the real autoscaler calls the cluster "Unhealthy", and adds and removes no node until '
        "enough are Ready; trust that over any time given here"
    ),
    Effect.STRAY_GROUP: (
        "the node group {detail} ({range} nodes) matches no pool, so its limits are not applied; "
        "give them with --pool"
    ),
    Effect.EMPTY_GROUP: (
        "the empty node group {detail} ({range} nodes) may take pending pods; "
        "its machines are unknown"
    ),
    Effect.GROUP_IN_TROUBLE: 'the real autoscaler has backed off from "{detail}"; here it has not',
    Effect.UNSCALED_TARGET: "it would scale {subject}, which keeps its replicas here",
    Effect.FIELD: "its field {detail} may change where, when or how long its pods run",
    Effect.UNKNOWN: (
        "an unknown kind, which may make, change or refuse pods; a file of kind Operators can "
        "say where its pods are"
    ),
}


def effect_text(gap: Gap) -> str:
    return _EFFECTS[gap.effect].format(
        subject=gap.subject or "its target",
        detail=gap.detail,
        pods=count(sum(gap.numbers), "pod"),
        range=" to ".join(map(str, gap.numbers)),
    )


def in_order(gaps: Iterable[Gap]) -> list[Gap]:
    return sorted(dict.fromkeys(gaps), key=lambda gap: gap.effect.value)


def gaps_data(gaps: Iterable[Gap]) -> list[dict[str, str]]:
    """One entry for each object."""
    effects: dict[Ref, list[str]] = {}
    for gap in gaps:
        effects.setdefault(gap.ref, []).append(effect_text(gap))
    return [
        {
            "kind": ref.kind.partition(".")[0],
            "namespace": ref.namespace,
            "name": ref.name,
            "effect": "; ".join(texts),
        }
        for ref, texts in effects.items()
    ]


def gap_texts(gaps: Iterable[Gap], everything: bool = False) -> list[str]:
    """Objects with the same effect share a line."""
    by_effect: dict[str, list[str]] = {}
    for gap in gaps:
        by_effect.setdefault(effect_text(gap), []).append(str(gap.ref).rstrip("/"))
    texts = [
        f"{listing(names, 4)}{', each' if len(names) > 1 else ''}: {effect}"
        for effect, names in by_effect.items()
    ]
    if not everything and len(texts) > MOST_LINES + 1:
        texts[MOST_LINES:] = [f"and {len(texts) - MOST_LINES} more lines (-o json has all)"]
    return texts


def gap_lines(gaps: Sequence[Gap], everything: bool = False) -> Iterator[Line]:
    """A section, or nothing."""
    if gaps:
        yield Line("")
        yield Line(HEADING, Tone.HEAD)
        yield from (Line(text, Tone.WAIT, 1) for text in gap_texts(gaps, everything))


def resting_on(gaps: Iterable[Gap]) -> str:
    """What to add to the line of a verdict that these could change."""
    names = list(dict.fromkeys(_name(gap) for gap in gaps))
    if not names:
        return ""
    return f" (not modelled: {listing(names, 2)})"


def _name(gap: Gap) -> str:
    if gap.effect is Effect.FIELD:
        return f"{gap.detail} of {gap.ref}"
    if gap.effect is Effect.EMPTY_GROUP:
        return f"the empty group {gap.detail}"
    if gap.effect is Effect.STRAY_GROUP:
        return f"the limits of the group {gap.detail.rpartition('/')[2]}"
    if gap.effect is Effect.GROUP_IN_TROUBLE:
        return "the real autoscaler's back-off"
    if gap.effect is Effect.UNHEALTHY:
        return "the real autoscaler has stopped"
    return str(gap.ref).rstrip("/")
