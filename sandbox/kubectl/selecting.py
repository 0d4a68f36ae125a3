"""A label selector as `-l` takes it: `app=web,tier!=db,zone in (a,b),canary,!legacy`."""

import re

from sandbox.documents.fields import label_fault
from sandbox.model.selectors import Requirement, Selector

_COMMA_BETWEEN_TERMS = re.compile(r",(?![^(]*\))")
_PRESENCE = re.compile(r"(?P<absent>!?)\s*(?P<key>[^\s!=()]+)")
_COMPARISON = re.compile(r"(?P<key>[^\s!=()]+)\s*(?P<sign>==|!=|=)\s*(?P<value>\S*)")
_MEMBERSHIP = re.compile(r"(?P<key>[^\s!=()]+)\s+(?P<word>in|notin)\s*\((?P<values>[^()]*)\)")


def parse_selector(text: str) -> Selector:
    """Raises ValueError. No text selects everything."""
    terms = filter(None, map(str.strip, _COMMA_BETWEEN_TERMS.split(text)))
    requirements = tuple(map(_requirement, terms))
    for key, _, values in requirements:
        for value in values or ("",):
            if fault := label_fault(key, value):
                raise ValueError(fault)
    return Selector(requirements)


def _requirement(term: str) -> Requirement:
    if match := _PRESENCE.fullmatch(term):
        operator = "DoesNotExist" if match["absent"] else "Exists"
        return Requirement(match["key"], operator)
    if match := _COMPARISON.fullmatch(term):
        operator = "NotIn" if match["sign"] == "!=" else "In"
        return Requirement(match["key"], operator, (match["value"],))
    if match := _MEMBERSHIP.fullmatch(term):
        operator = "NotIn" if match["word"] == "notin" else "In"
        values = tuple(value.strip() for value in match["values"].split(","))
        return Requirement(match["key"], operator, values)
    forms = "key=value, key!=value, key in (a,b), key notin (a,b), key or !key"
    raise ValueError(f"{term!r} is not a selector; write {forms}")
