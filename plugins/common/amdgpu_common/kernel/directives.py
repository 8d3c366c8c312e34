"""The row type of `.amdhsa_kernel` directives, and the rows that the HSA ABI defines for every processor."""

from collections.abc import Mapping

from amdgpu_core.plugin import Field, Record, Rejected, bits

WAVE32 = ".amdhsa_wavefront_size32"
WGP_MODE = ".amdhsa_workgroup_processor_mode"
FORWARD_PROGRESS = ".amdhsa_forward_progress"
_DWORD_MASK = 0xFFFFFFFF


class Directive(Record):
    name: str
    field: Field
    """Its bits of the descriptor. The field is empty if the value is only an input to a computed field."""
    default: int | None
    """None if the directive is required."""
    user_sgprs: int
    """The number of user SGPRs that each unit of its value occupies."""
    maximum: int


def define_directive(
    name: str, field: Field, default: int | None = 0, *, user_sgprs: int = 0, maximum: int = 0
) -> Directive:
    """`name` is without `.amdhsa_`, and `maximum` defaults to the largest value of the field."""
    return Directive(f".amdhsa_{name}", field, default, user_sgprs, maximum or field.bounds()[1])


class DescriptorDword(Record):
    """Calling it returns a field of its bits."""

    offset: int

    def __call__(self, high: int, low: int | None = None) -> Field:
        return bits(8 * self.offset + high, 8 * self.offset + (high if low is None else low))


RSRC3, RSRC1, RSRC2, PROPERTIES = map(DescriptorDword, (44, 48, 52, 56))
NO_FIELD = Field()

ABI_DIRECTIVES = (
    define_directive("group_segment_fixed_size", bits(31, 0)),
    define_directive("private_segment_fixed_size", bits(63, 32)),
    define_directive("kernarg_size", bits(95, 64)),
    define_directive("user_sgpr_count", RSRC2(5, 1)),
    define_directive("user_sgpr_dispatch_ptr", PROPERTIES(1), user_sgprs=2),
    define_directive("user_sgpr_queue_ptr", PROPERTIES(2), user_sgprs=2),
    define_directive("user_sgpr_kernarg_segment_ptr", PROPERTIES(3), user_sgprs=2),
    define_directive("user_sgpr_dispatch_id", PROPERTIES(4), user_sgprs=2),
    define_directive("user_sgpr_private_segment_size", PROPERTIES(6), user_sgprs=1),
    define_directive("uses_dynamic_stack", PROPERTIES(11)),
    define_directive("system_sgpr_workgroup_id_x", RSRC2(7), 1),
    define_directive("system_sgpr_workgroup_id_y", RSRC2(8)),
    define_directive("system_sgpr_workgroup_id_z", RSRC2(9)),
    define_directive("system_sgpr_workgroup_info", RSRC2(10)),
    define_directive("system_vgpr_workitem_id", RSRC2(12, 11)),
    define_directive("next_free_vgpr", NO_FIELD, None, maximum=0xFFFFFFFF),
    define_directive("next_free_sgpr", NO_FIELD, None, maximum=0xFFFFFFFF),
    define_directive("reserve_vcc", NO_FIELD, 1, maximum=1),
    define_directive("float_round_mode_32", RSRC1(13, 12)),
    define_directive("float_round_mode_16_64", RSRC1(15, 14)),
    define_directive("float_denorm_mode_32", RSRC1(17, 16)),
    define_directive("float_denorm_mode_16_64", RSRC1(19, 18), 3),
    define_directive("exception_fp_ieee_invalid_op", RSRC2(24)),
    define_directive("exception_fp_denorm_src", RSRC2(25)),
    define_directive("exception_fp_ieee_div_zero", RSRC2(26)),
    define_directive("exception_fp_ieee_overflow", RSRC2(27)),
    define_directive("exception_fp_ieee_underflow", RSRC2(28)),
    define_directive("exception_fp_ieee_inexact", RSRC2(29)),
    define_directive("exception_int_div_zero", RSRC2(30)),
)


def encode_reserved_bits(name: str, value: int, offset: int, defined_mask: int) -> int:
    """Return `value` shifted to the dword at byte `offset`. It must not overlap `defined_mask`."""
    reserved_mask = ~defined_mask >> 8 * offset & _DWORD_MASK
    if value & ~reserved_mask:
        hint = f"the reserved bits are {reserved_mask:#x}; the others have their own settings"
        raise Rejected(f"{name} {value:#x} sets bits that are not reserved", hint, subject=name)
    return value << 8 * offset


def decode_reserved_bits(reserved_bits: int, offsets: Mapping[str, int]) -> dict[str, int]:
    """Return the nonzero dwords of `reserved_bits`, by their names in `offsets`."""
    return {name: value for name, offset in offsets.items() if (value := reserved_bits >> 8 * offset & _DWORD_MASK)}
