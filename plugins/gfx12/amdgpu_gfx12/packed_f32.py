"""The restriction on scalar sources in the packed f32 instructions of gfx125x."""

from amdgpu_core.plugin import Argument, Form, Rejected, Rule, registers_in
lazy from amdgpu_common.constants import V2F32
lazy from amdgpu_common.profiles.vop3p import Vop3pProfile

lazy from .valu import VOP3P_FORMAT


class PackedF32ScalarRule(Rule):
    """Source `index` can read only the first register of an SGPR pair. LLVM exempts trap registers."""

    def __init__(self, index: int) -> None:
        self.index = index
        self.watches = (f"src{index}", "op_sel", "op_sel_hi")

    def applies(self, form: Form) -> bool:
        if form.format.name != "VOP3P" or not isinstance(form.signature, Vop3pProfile):
            return False
        return form.signature.sources[self.index : self.index + 1] == (V2F32,)

    def check(self, bits: int, *arguments: Argument | None) -> None:
        name = self.watches[0]
        selects_second = bits & (VOP3P_FORMAT.op_sel[self.index].mask | VOP3P_FORMAT.op_sel_hi[self.index].mask)
        for register in registers_in(arguments[0]):
            if selects_second and register.file.name not in ("vgpr", "null", "ttmp"):
                hint = f"set the elements of {name} to 0 in both op_sel and op_sel_hi, or copy it to VGPRs"
                raise Rejected(f"only the first register of {register} can be read", hint, subject=name)


PACKED_F32_RULES = (PackedF32ScalarRule(0), PackedF32ScalarRule(1), PackedF32ScalarRule(2))
