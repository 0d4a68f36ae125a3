"""One declaration gives a reader, a writer and a schema, which agree with each other."""

from typing import Annotated

import pytest
from jsonschema import Draft7Validator
from msgspec import Meta

from sandbox.documents.files import documents
from sandbox.documents.problems import BadInput, Findings
from sandbox.scenario.formats.expectations import MEASURE_SLOTS
from sandbox.scenario.formats.json_schema import Definitions
from sandbox.scenario.formats.parts import ALWAYS_WRITTEN, ExactlyOne, Part, read, write
from sandbox.scenario.formats.values import Duration, Scalar, one_of
from sandbox.scenario.measures import MEASURES
from tests.helpers import loaded, scenario, workload


class Stop(Part, kw_only=True):
    exactly_one = ExactlyOne(("town", "pier"), "a stop is a town or a pier")

    town: str | None = None
    pier: Scalar | None = None


class Trip(Part, kw_only=True):
    leading = ("name",)

    seats: Annotated[int, Meta(ge=1, le=9)] = 2
    name: str
    vehicle: Annotated[str, one_of(("bus", "boat")), ALWAYS_WRITTEN] = "bus"
    lunch_break: Duration = 600
    stops: tuple[Stop, ...] = ()


def trip_in(text):
    findings = Findings()
    [document] = documents(text, "trip.yaml", findings)
    trip = read(Trip, document)
    findings.check()
    return trip


def test_every_fault_is_told_at_once_with_its_line_and_field():
    text = """\
seats: 10
vehicle: baot
lunchbreak: 1h
stops:
  - town: 7
  - {town: Ayr, pier: 3}
"""
    with pytest.raises(BadInput) as raised:
        trip_in(text)
    assert str(raised.value).splitlines() == [
        "trip.yaml:3: lunchbreak: unknown field; did you mean lunchBreak?",
        "trip.yaml:1: name: name is required",
        "trip.yaml:1: seats: must be at most 9",
        "trip.yaml:2: vehicle: unknown value 'baot'; did you mean boat?",
        'trip.yaml:5: stops[0].town: YAML reads this as 7, not as text; put it in quotes ("…")',
        "trip.yaml:6: stops[1]: a stop is a town or a pier",
    ]


def test_a_null_counts_as_absent():
    trip = trip_in("{name: a, seats: null, lunchBreak: null, stops: [{town: null, pier: 3}]}")
    assert trip == Trip(name="a", stops=(Stop(pier="3"),))


def test_the_writer_leaves_out_defaults_unless_told_not_to():
    assert list(write(Trip(name="a", seats=3)).items()) == [
        ("name", "a"),
        ("seats", 3),
        ("vehicle", "bus"),
    ]


def test_what_is_written_is_read_back_and_meets_the_schema():
    trip = Trip(name="a", lunch_break=5400, stops=(Stop(town="Ayr"),))
    data = write(trip)
    assert data["lunchBreak"] == "1h30m"
    assert trip_in(str(data)) == trip

    definitions = Definitions()
    validator = Draft7Validator({**definitions.reference(Trip), "definitions": definitions.schemas})
    assert validator.is_valid(data)
    for change in ({"seats": 10}, {"lunchBreak": 5400}, {"stops": [{}]}, {"driver": "Jo"}):
        assert not validator.is_valid(data | change)


def test_every_declared_measure_can_be_taken():
    assert list(MEASURE_SLOTS) == list(MEASURES)


def test_an_entry_may_not_have_the_fields_of_another_verb():
    entry = {"at": "1m", "delete": "deployment/web", "replicas": 2}
    with pytest.raises(BadInput, match="replicas: unknown field; choose from at, delete"):
        loaded(scenario(timeline=[entry]), workload("web"))
