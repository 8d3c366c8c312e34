"""A `Record` behaves like the `NamedTuple` with the same declaration."""

import pickle
from typing import Annotated

import pytest

from amdgpu_core.plugin import Record


class Point(Record):
    """A position."""

    x: int
    y: int = 2

    @property
    def total(self):
        return self.x + self.y


class Swapped(Record):
    y: int
    x: int


def test_positional_keyword_and_default_arguments():
    assert Point(1) == Point(1, 2) == Point(y=2, x=1) == Point._make([1, 2]) == (1, 2)
    assert (Point(1).x, Point(1).y, Point(1).total, Point.__doc__) == (1, 2, 3, "A position.")
    with pytest.raises(TypeError, match=r"Point.*'x'"):
        Point(y=1)


@pytest.mark.parametrize("field_count", [10, 11, 30])
def test_record_with_many_fields(field_count):
    fields = "".join(f"    field{index}: int\n" for index in range(field_count - 1))
    exec(f"class Wide(Record):\n{fields}    last: int = -1", namespace := {"Record": Record})
    wide, values = namespace["Wide"], range(field_count - 1)
    assert wide(*values) == (*values, -1)
    assert wide(last=5, **{f"field{value}": value for value in reversed(values)}) == (*values, 5)
    with pytest.raises(TypeError, match=r"Wide.*'field3'"):
        wide(0, 1, 2)


def test_records_with_shared_base_have_distinct_field_names():
    assert Swapped(x=1, y=2) == (2, 1)
    assert not isinstance(Swapped(1, 2), Point)
    assert repr(Swapped(1, 2)) == "Swapped(y=1, x=2)"
    assert Swapped(1, 2)._asdict() == {"y": 1, "x": 2}
    match Swapped(1, 2):
        case Swapped(y, x):
            assert (x, y) == (2, 1)


def test_record_is_immutable_and_copyable():
    assert repr(Point(1)._replace(y=5)) == "Point(x=1, y=5)"
    assert repr(pickle.loads(pickle.dumps(Point(1, 5)))) == "Point(x=1, y=5)"
    with pytest.raises(ValueError, match="no field z"):
        Point(1)._replace(z=5)
    for name in "xz":
        with pytest.raises(AttributeError):
            setattr(Point(1), name, 5)


def test_required_field_after_default_raises():
    with pytest.raises(TypeError, match="follows one with a default"):

        class MisorderedDefaults(Record):
            x: int = 1
            y: int


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_annotations_are_not_evaluated(header):
    source = """
def declare_record():
    class Node(Record):
        parent: Node | None
        kind: undefined.Kind[Local, "text"] | Local
        size: Annotated[int, record_call(1, name="size"), *undefined] = 4
        if False:
            absent: int

    class Local: ...
    return Node
"""
    calls = []
    namespace = {"Record": Record, "Annotated": Annotated, "record_call": lambda *_, **__: calls.append(1)}
    exec(header + source, namespace)
    assert namespace["declare_record"]()(1, 2)._asdict() == {"parent": 1, "kind": 2, "size": 4}
    assert not calls


def test_annotation_may_be_any_expression():
    limit = 3

    class Bounded(Record):
        value: Annotated[int, -limit, limit + 1]

    assert Bounded._fields == ("value",)
    assert Bounded.__annotations__ == {"value": Annotated[int, -3, 4]}


def test_record_may_be_generic_or_empty():
    class Box[T](Record):
        value: T

    class Empty(Record): ...

    assert (Box[int](1).value, Empty()) == (1, ())
