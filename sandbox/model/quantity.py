"""Kubernetes quantities. CPU is held in millicores and everything else in whole units, such as bytes."""

import math
import re
from fractions import Fraction
from functools import lru_cache

CPU = "cpu"
MEMORY = "memory"
STORAGE = "ephemeral-storage"
SIZED = (CPU, MEMORY, STORAGE)
PODS = "pods"
GPU = "nvidia.com/gpu"

KI = 1024
MI = 1024**2
GI = 1024**3

# The API server keeps thousandths of a byte ("0.1Gi") and rounds up only after adding a pod's containers.
Amount = int | Fraction

_BINARY = {letter + "i": 1024**power for power, letter in enumerate("KMGTPE", 1)}
_DECIMAL = {letter: 1000**power for power, letter in enumerate("kMGTPE", 1)}
_SUFFIXES: dict[str, Amount] = {
    "": 1,
    "m": Fraction(1, 10**3),
    "u": Fraction(1, 10**6),
    "n": Fraction(1, 10**9),
}
_UNITS = _BINARY | _DECIMAL
_SUFFIXES |= _UNITS
_GRAMMAR = re.compile(r"([+-]?)([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+)|([A-Za-z]*))")
_LARGEST = 2**63 - 1


@lru_cache(maxsize=4096)
def parse_milli(text: str) -> int:
    """The value in thousandths, rounded up. Raises ValueError with the likely mend."""
    match = _GRAMMAR.fullmatch(text.strip())
    if not text.strip() or not match or (match[5] or "") not in _SUFFIXES:
        raise ValueError(f"{text!r} is not a quantity; {_suggestion(text)}")
    sign, whole, decimals, exponent, suffix = match.groups("")
    if len(text) > 64 or abs(int(exponent or 0)) > 64:
        raise ValueError(f"{text[:64]!r} is out of range")
    value = int(whole + decimals or 0) * _SUFFIXES[suffix]
    if power := int(exponent or 0) - len(decimals):
        value *= Fraction(10) ** power
    if sign == "-" and value:
        raise ValueError(f"{text!r} must not be negative")
    if value > _LARGEST:
        raise ValueError(f"{text!r} is too large; Kubernetes holds at most 2^63-1")
    return math.ceil(value * 1000)


def _suggestion(text: str) -> str:
    if "{{" in text or "$" in text:
        return "it looks like a placeholder that was never filled in"
    match = re.fullmatch(r"\s*([0-9.]+(?:,[0-9]+)?)\s*([A-Za-z]*)\s*", text)
    if match and match[1].count(".") + match[1].count(",") <= 1:
        number, unit = match[1].replace(",", "."), match[2]
        if unit in _SUFFIXES:
            return f"did you mean {number}{unit}?"
        if re.fullmatch(r"[kmgtpe]i?b?", unit.lower()) and unit != "e":
            return f"did you mean {number}{unit[0].upper()}i?"
        if unit.lower() in ("b", "bytes", "cpu", "cpus", "core", "cores", "vcpu"):
            return f"did you mean {number}?"
    return "write it like 250m, 2, 512Mi or 1Gi"


@lru_cache(maxsize=4096)
def parse_amount(resource: str, text: str) -> Amount:
    milli = parse_milli(text)
    if resource == CPU:
        return milli
    return Fraction(milli, 1000) if milli % 1000 else milli // 1000


@lru_cache(maxsize=4096)
def surprise(resource: str, text: str) -> str | None:
    """Why a legal quantity is surely not what its author meant."""
    text = text.strip()
    if not re.search("[0-9]", text):
        return f"{text!r} has no digits, so it means 0"
    if resource == CPU and (match := re.fullmatch(r"(.*\d)(?:M|Mi|G|Gi)", text)):
        return f"{text} of CPU is {parse_milli(text) // 1000:,} cores; did you mean {match[1]}m?"
    if resource in (MEMORY, STORAGE) and 0 < parse_milli(text) < KI * 1000:
        size = f"{parse_milli(text) / 1000:g} bytes"
        match = re.fullmatch(r"([0-9.]+)m?", text)
        return f"{text} of {resource} is {size}" + (
            f"; did you mean {match[1]}Mi?" if match else ""
        )
    return None


def format_cpu(milli: int) -> str:
    return f"{milli}m" if milli % 1000 else str(milli // 1000)


@lru_cache(maxsize=4096)
def format_amount(resource: str, amount: Amount) -> str:
    """The exact value, in Kubernetes' notation."""
    if resource == CPU:
        return format_cpu(int(amount))
    if amount.denominator != 1:
        return f"{amount * 1000}m"
    if amount and (resource in (MEMORY, STORAGE) or resource.startswith("hugepages-")):
        forms = [f"{amount // size}{unit}" for unit, size in _UNITS.items() if amount % size == 0]
        return min(forms, key=len, default=str(amount))
    return str(amount)


def show_bytes(amount: Amount) -> str:
    """For reading rather than parsing: at most one decimal."""
    if amount >= 10 * GI or (amount >= GI and amount % (GI // 2) == 0):
        return f"{float(amount / GI):.1f}".removesuffix(".0") + "Gi"
    if amount >= MI:
        return f"{float(amount / MI):.1f}".removesuffix(".0") + "Mi"
    return format_amount(MEMORY, amount)


@lru_cache(maxsize=4096)
def show(resource: str, amount: Amount) -> str:
    return show_bytes(amount) if resource in (MEMORY, STORAGE) else format_amount(resource, amount)


def ceil_to(amount: Amount, step: int) -> int:
    return -(-amount // step) * step
