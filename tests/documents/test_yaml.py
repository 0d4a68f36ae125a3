"""YAML as kubectl reads it, by the full reader and by the fast one."""

from random import Random

import pytest

from sandbox.documents.problems import BadInput, Findings
from sandbox.documents.yaml import stream
from sandbox.documents.yaml.blocks import BlockReader
from sandbox.documents.yaml.stream import read_yaml
from sandbox.documents.yaml.unusual import read_any
from sandbox.documents.yaml.values import MOST_DEPTH, Reading
from sandbox.documents.yaml.writing import to_yaml

SAMPLE = """\
# a comment
kind: Sample
metadata:
  labels: {}
  note: |
    two

    # lines
  folded: a long
    sentence  # and a comment
  "quoted": 'it''s'
spec:
  items:
  - name: a
    env:
      - &one {name: "x", value: -1}
      - *one
    port: 8080

  -   name: b
      args:
      - --flag=a:b
      - "c # d"
      -
      - - nested
  nothing:
  f:field: 0x10
---
base: &base
  on: yes
other:
  <<: *base
"""
LINES = [
    "a: 1",
    "a:",
    "- x",
    "- b: c",
    "-",
    "# c",
    "",
    "b: |+",
    "c: >",
    "x",
    "d: [1,",
    "]",
    'e: "f',
    "---",
    "...",
    "? k",
]
LINES += [
    "g: &g",
    "h: *g",
    "i: !!str 1",
    "j: {}",
    "k: a: b",
    "l: 'm' n",
    "--- z",
    "n: 1",
    "-1: -",
    "o:\tp",
    "%YAML 1.1",
]


def outcome(read, text, skip=()):
    """The values with their types and lines, and the warnings; None for bad input."""

    def spelt(value):
        if isinstance(value, dict):
            return value.line, value.lines, [(key, spelt(item)) for key, item in value.items()]
        return [spelt(item) for item in value] if isinstance(value, list) else repr(value)

    findings = Findings()
    try:
        return [
            (spelt(value), line) for value, line in read(text, "f", findings, skip=skip)
        ], findings.warnings
    except BadInput:
        return None


def read_fully(text, file, findings, skip):
    return read_any(text, Reading(file, findings, skip))


def one(text):
    [(value, _)] = read_yaml(text, "f", Findings())
    return value


def test_the_fast_reader_equals_the_full_one():
    dice, accepted = Random(1), 0
    plain = SAMPLE.replace("  \"quoted\": 'it''s'\n", "")
    for _ in range(2500):
        lines = dice.choice([SAMPLE, plain, plain]).split("\n")
        for _ in range(dice.randint(0, 2)):
            at, indent = dice.randrange(len(lines)), " " * dice.choice([0, 0, 1, 2, 2, 4, 4, 6])
            lines[at : at + dice.randint(0, 1)] = [
                indent + dice.choice([*LINES, lines[at].strip()])
            ]
        text, skip = "\n".join(lines), dice.choice([(), ("args", "labels", "note")])
        full = outcome(read_fully, text, skip)
        assert outcome(read_yaml, text, skip) == full, text
        accepted += full is not None
    assert accepted > 800


def test_what_kubectl_prints_needs_no_second_reading():
    data = {
        "items": [
            {
                "a": {
                    "b": ["c", {"d": "two\nlines\n"}],
                    "e": {},
                    "f": [],
                    "g": "word " * 60,
                    "h": None,
                }
            }
        ]
    }
    assert BlockReader(to_yaml([data]), 1, Reading("f", Findings())).read(1) == (data, 1)


@pytest.mark.parametrize("wrap", ["v: {}", "{{v: {}}}"])
@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[
            ("y", True),
            ("off", False),
            ("~", None),
            ("010", 8),
            ("0x10", 16),
            ("1_000", 1000),
            ("1e3", 1000.0),
        ],
        *[
            ("2024-01-01", "2024-01-01"),
            ("12:30", "12:30"),
            ("1.2.3", "1.2.3"),
            ('"1"', "1"),
            ("!!str 1", "1"),
        ],
    ],
)
def test_scalar(wrap, text, value):
    assert repr(one(wrap.format(text))["v"]) == repr(value)


def test_a_merge_overrides_the_keys_before_it_as_in_kubectl():
    assert one("a: &a {x: 1, z: 1}\nb:\n  x: 2\n  <<: *a\n  z: 2")["b"] == {"x": 1, "z": 2}


@pytest.mark.parametrize("skip", [(), ("k",)])
@pytest.mark.parametrize(
    "nest",
    [
        lambda depth: "k: " + "[" * (depth - 1) + "]" * (depth - 1),
        lambda depth: "".join(" " * level + "k:\n" for level in range(depth)),
        lambda depth: (
            "a: &a "
            + "[" * 50
            + "]" * 50
            + "\nk: "
            + "[" * (depth - 51)
            + "*a"
            + "]" * (depth - 51)
        ),
    ],
)
def test_the_limit_on_depth_is_exact_and_holds_in_skipped_parts(nest, skip):
    assert outcome(read_yaml, nest(MOST_DEPTH), skip)
    with pytest.raises(BadInput, match="nested more than 100 deep"):
        list(read_yaml(nest(MOST_DEPTH + 1), "f", Findings(), skip))


def test_the_limit_on_aliases_counts_over_all_documents():
    document = f"a: &a [{'1,' * 1000}]\nb: [{'*a,' * 400}]\n---\n"
    assert len(list(read_yaml(document * 2, "f", Findings()))) == 3
    with pytest.raises(BadInput, match="aliases add more than 1,000,000"):
        list(read_yaml(document * 3, "f", Findings()))


def test_a_large_list_comes_item_by_item_with_its_lines_and_anchors(monkeypatch):
    monkeypatch.setattr(stream, "LARGE_CHARS", 10)
    text = "apiVersion: v1\nitems:\n- a: &x 1\n# note\n- a: *x\n  b:\n  - 2\nkind: PodList\n"
    values = list(read_yaml(text, "f", Findings()))
    assert values == [
        ({"apiVersion": "v1", "kind": "PodList", "items": [{"a": 1}]}, 3),
        ({"apiVersion": "v1", "kind": "PodList", "items": [{"a": 1, "b": [2]}]}, 5),
    ]
    assert values[1][0]["items"][0].lines == {"a": 5, "b": 6}
    assert len(one(text.replace("PodList", "Basket"))["items"]) == 2
