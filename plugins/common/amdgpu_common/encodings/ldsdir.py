"""LDSDIR and VDSDIR: a load of an interpolation parameter, or of a dword, from the LDS address in M0."""

from collections.abc import Iterator, Sequence

from amdgpu_common.encodings.valu import OPTIONAL_E32, Valu, ValuFeatures, get_state_reads
from amdgpu_common.operands.interpolation import Attribute
from amdgpu_common.profiles.interpolation import LdsdirProfile
from amdgpu_common.registers import VectorRegisters
from amdgpu_core.plugin import Access, Format, Integer, Option, Shape, Variant


def create_ldsdir_variant(valu: Valu, ldsdir_format: Format, wait_fields: Sequence[str]) -> Variant[LdsdirProfile]:
    """Return the variant of `ldsdir_format`, with a modifier for each of its `wait_fields`."""

    def create_shapes(features: ValuFeatures, profile: LdsdirProfile, layout: Format) -> Iterator[Shape]:
        vdst = VectorRegisters(features.registers, "vdst", layout.vdst, access=Access.WRITE)
        yield Shape(
            (vdst, Attribute(layout.attr, layout.attr_chan)) if profile.has_attribute else (vdst,),
            [Option(Integer(name, layout.fields[name]), always_shown=True) for name in wait_fields],
            reads=("m0", *get_state_reads()),
        )

    return valu.create_variant(ldsdir_format, create_shapes, OPTIONAL_E32)
