"""Bit fields are interned, so equal fields are one object."""

import copy
import pickle

from amdgpu_core.plugin import Field, bit, bits


def test_slices_and_concatenations_equal_the_same_bit_ranges():
    assert bits(15, 8)[:4] == bits(11, 8) != bits(12, 8)
    assert (bit(40) + bits(7, 0))[-1] == bit(40)
    assert (bit(40) + bits(7, 0))[6:] == bit(40) + bits(7, 6) != bits(7, 6) + bit(40)


def test_copying_a_field_does_not_modify_the_empty_field():
    field = bit(40) + bits(7, 0)
    assert copy.deepcopy(field) == pickle.loads(pickle.dumps(field)) == field
    assert (field.width, Field().width, Field().mask) == (9, 0, 0)
