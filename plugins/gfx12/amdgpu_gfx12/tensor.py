"""The encodings of gfx1250's tensor instructions."""

from collections.abc import Iterator

from amdgpu_common.encodings.flat import AddressingMode, GlobalEncoding
from amdgpu_common.encodings.memory import MemoryEncoding
from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_common.profiles.vmem import VmemProfile
from amdgpu_common.registers import ScalarRegisters
from amdgpu_core.plugin import Shape, Target


class TensorTransferEncoding(MemoryEncoding[MemoryOperation]):
    """The descriptor of a tensor has two groups of SGPRs for up to two dimensions, and otherwise four."""

    def create_shapes(self, profile: MemoryOperation, target: Target) -> Iterator[Shape]:
        groups = [self.create_descriptor(target, f"vaddr{index}", width) for index, width in enumerate((4, 8, 4, 4))]
        layout, null = self.format, self.get_registers(target).null.code
        unused_fields = {layout.dim: 1, layout.dmask: 1, layout.vaddr4: null}  # Published kernels have 0 in these.
        shape = Shape(groups, self.create_cache_modifiers(profile), unused_fields, reads=("exec",))
        yield shape._replace(operands=groups[:2], fixed={**unused_fields, layout.vaddr2: null, layout.vaddr3: null})
        yield shape


class TensorSaveEncoding(GlobalEncoding):
    """The address is a pair of SGPRs and an offset."""

    def create_addressing_modes(self, profile: VmemProfile, target: Target) -> list[AddressingMode]:
        return [AddressingMode([], [ScalarRegisters(self.get_registers(target), "saddr", self.format.saddr, 2)], {})]
