"""The image encodings: loads, stores, atomics and sampling through an image descriptor, and ray tracing."""

from collections.abc import Iterable, Iterator

from amdgpu_common.encodings.memory import MemoryContext, MemoryEncoding, Off
from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_common.profiles.image import ImageProfile, RayProfile
from amdgpu_core.plugin import Access, Feature, Format, Operand, Rule, Shape, Target
lazy from amdgpu_common.encodings.image_address import (
    AddressSizeRule,
    ImageAddress,
    RayAddress,
    UnsizedAddress,
    create_dim_modifier,
)
lazy from amdgpu_common.encodings.image_data import DataSizeRule, ImageData, create_dmask_modifier


class ImageEncoding(MemoryEncoding[ImageProfile | RayProfile]):
    """`unpacked_d16` gives each 16-bit component its own register.

    The vaddr field has one byte for each register that an address can list. With `partial_nsa`, the last register of a
    full list may start a range, and a ray lists its parts as ranges.
    """

    def __init__(
        self,
        layout: Format,
        context: MemoryContext,
        requires: Feature | None = None,
        *,
        unpacked_d16: bool = False,
        partial_nsa: bool = False,
    ) -> None:
        super().__init__(layout, context, requires)
        self.unpacked_d16, self.partial_nsa = unpacked_d16, partial_nsa

    def create_shapes(self, profile: ImageProfile | RayProfile, target: Target) -> Iterable[Shape]:
        if isinstance(profile, RayProfile):
            return [self._create_ray_shape(profile, target)]
        return self._create_image_shapes(profile, target)

    def _create_image_shapes(self, profile: ImageProfile, target: Target) -> Iterator[Shape]:
        registers, layout, data = self.get_registers(target), self.format, profile.data
        address_rules: list[Rule] = []
        dim: list[Operand] = []
        vaddr: Operand
        if self.has_field("dim"):
            vaddr = ImageAddress(registers, layout, profile.address, self.partial_nsa)
            dim.append(create_dim_modifier(layout))
            address_rules.append(AddressSizeRule(vaddr))
        else:
            vaddr = UnsizedAddress(registers, layout, profile.address)
        descriptors = [self.create_descriptor(target, "srsrc", 8)]
        if profile.has_sampler:
            descriptors.append(self.create_descriptor(target, "ssamp", 4))
        flags = self.create_flags("r128", "a16", "tfe", "lwe", "da", *["d16"] * data.has_d16)

        def create_shape(vdata: Operand, dmask: Operand, operation: MemoryOperation, *data_rules: Rule) -> Shape:
            modifiers = [dmask, *dim, *self.create_flags("unorm"), *self.create_cache_modifiers(operation), *flags]
            return Shape(
                [vdata, vaddr, *descriptors], modifiers, rules=[*data_rules, *address_rules], reads=profile.reads
            )

        size_rule = DataSizeRule(layout, data, self.unpacked_d16)
        dmask = create_dmask_modifier(layout.dmask, data)
        if data.operation is MemoryOperation.ATOMIC:
            vdata = ImageData(registers, layout, size_rule, Access.UPDATE)
            yield create_shape(vdata, dmask, MemoryOperation.RETURNING_ATOMIC, size_rule)
        access = Access.WRITE if data.operation is MemoryOperation.LOAD else Access.READ
        yield create_shape(ImageData(registers, layout, size_rule, access), dmask, data.operation, size_rule)
        if data.accepts_off and self.has_field("dim"):
            dmask = create_dmask_modifier(layout.dmask, data, is_vdata_off=True)
            yield create_shape(Off("vdata", ""), dmask, data.operation)._replace(decodes=False)

    def _create_ray_shape(self, profile: RayProfile, target: Target) -> Shape:
        layout = self.format
        vdata = self.create_data(target, "vdata", profile.result_width, Access.WRITE)
        vaddr = RayAddress(self.get_registers(target), layout, profile, self.partial_nsa)
        return Shape(
            [vdata, vaddr, self.create_descriptor(target, "srsrc", 4)],
            self.create_flags("a16") if profile.a16_part_widths else [],
            {layout.dmask: 0xF, layout.r128: 1} | ({layout.unorm: 1} if self.has_field("unorm") else {}),
            [AddressSizeRule(vaddr)],
            reads=("exec",),
        )
