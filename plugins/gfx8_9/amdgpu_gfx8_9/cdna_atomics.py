"""The restrictions on CDNA's floating-point atomics."""

from amdgpu_common.profiles import vmem
from amdgpu_core.plugin import Argument, Form, Lossy, Rule, bit

ATOMIC_F32_NO_RETURN = vmem.ATOMIC_F32._replace(result_width=0)
ATOMIC_F32_NO_SCC = vmem.ATOMIC_F32._replace(missing_flag="scc")
ATOMIC_F64_NO_SCC = vmem.ATOMIC_F64._replace(missing_flag="scc")

_ACC_AND_SC1 = bit(55).mask | bit(25).mask


class AgprResultScopeRule(Rule):
    """LLVM drops sc1 if such an atomic returns to AGPRs, so the source would have another scope in each assembler."""

    watches = ("vdst", "sc1")

    def applies(self, form: Form) -> bool:
        return form.signature in (ATOMIC_F32_NO_SCC, ATOMIC_F64_NO_SCC) and super().applies(form)

    def check(self, bits: int, *arguments: Argument | None) -> None:
        if bits & _ACC_AND_SC1 == _ACC_AND_SC1:
            raise Lossy("a float atomic that returns to AGPRs loses its sc1", "use VGPRs", subject="sc1")
