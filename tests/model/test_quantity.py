from fractions import Fraction
from random import Random

import pytest

from sandbox.model.quantity import (
    CPU,
    GI,
    MEMORY,
    MI,
    format_amount,
    parse_amount,
    parse_milli,
    show,
    surprise,
)


@pytest.mark.parametrize(
    ("text", "milli"),
    [
        ("0.0001", 1),
        ("1.5m", 2),
        ("+1", 1000),
        ("5.", 5000),
        ("1E3", 10**6),
        ("1E", 10**21),
        ("-0", 0),
        ("Gi", 0),
    ],
)
def test_parse(text, milli):
    assert parse_milli(text) == milli


@pytest.mark.parametrize(
    ("text", "said"),
    [
        *[
            ("1GB", "1Gi?"),
            ("512mb", "512Mi?"),
            ("1 Gi", "1Gi?"),
            ("1,5", "1.5?"),
            ("2 cores", "2?"),
            ("1K", "1Ki?"),
        ],
        *[
            ("${CPU}", "placeholder"),
            ("-1", "negative"),
            ("8Ei", "too large"),
            ("1e9999", "out of range"),
        ],
        *[("", "not a quantity"), ("1e3Mi", "not a quantity"), ("١", "not a quantity")],
    ],
)
def test_refusal(text, said):
    with pytest.raises(ValueError) as caught:
        parse_milli(text)
    assert said in str(caught.value)


def test_a_legal_but_unintended_quantity_gets_its_fix():
    assert surprise(MEMORY, "512m").endswith("did you mean 512Mi?")
    assert surprise(CPU, "100M").endswith("did you mean 100m?")
    assert [surprise(MEMORY, "1Ki"), surprise(MEMORY, "0"), surprise(CPU, "100m")] == [None] * 3


def test_formatting_is_exact():
    dice = Random(1)
    for _ in range(1000):
        whole = dice.randrange(10**5) * dice.choice([1, 1000, MI, GI])
        for resource, amount in ((CPU, whole), (MEMORY, whole), (MEMORY, Fraction(whole, 1000))):
            assert parse_amount(resource, format_amount(resource, amount)) == amount


def test_showing_is_short():
    assert [show(MEMORY, n) for n in (1536 * MI, 1100 * MI, 10**9, 11 * GI)] == [
        "1.5Gi",
        "1100Mi",
        "953.7Mi",
        "11Gi",
    ]
