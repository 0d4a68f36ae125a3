"""Today's defaults and minimums for pods that are kept apart."""

from sandbox.admission.rules import RULE_SETS, TODAYS_RULES
from tests.manual import markdown_table
from tests.tables.rules import size


def text():
    rules = RULE_SETS[TODAYS_RULES]
    envelopes = [
        envelope for envelope in (rules.general, *rules.classes.values()) if envelope.apart_minimum
    ]
    rows = [
        [envelope.name, size(envelope.apart_default), size(envelope.apart_minimum)]
        for envelope in envelopes
    ]
    return markdown_table(["Class", "Default", "Minimum"], rows)
