"""Replaces the branches whose destinations are out of range with the target's long branches."""

from amdgpu_core.asm.options import RELAX_BRANCHES
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.isa.scheduling import LongBranch
from amdgpu_core.transforms.edit_script import Edit

_DWORD_SIZE = 4


def relax_branches(parser: AsmParser, round_number: int) -> dict[int, Edit]:
    """Return the edits by source map index. `parser` has finished an assembly, which may have failed."""
    far_fixups = {}
    for fixup in parser.streamer.fixups:
        if fixup.encoder is not None and fixup.encoder.relative_bits and not fixup.size:
            label = fixup.expr.symbol
            if label is not None and label.section is fixup.section:
                reach = _DWORD_SIZE << fixup.encoder.relative_bits - 1
                if not -reach <= label.value - fixup.instruction_end < reach:
                    far_fixups[fixup.section, fixup.instruction_start] = fixup
    edits: dict[int, Edit] = {}
    for scope in parser.transform_scopes if far_fixups else ():
        for statement in (parser.streamer.source_map or [])[scope.start : scope.end]:
            fixup = statement.fixups and far_fixups.get((statement.section, statement.offset))
            if fixup and scope.transforms & RELAX_BRANCHES:
                destination = statement.operand_texts[fixup.encoder.operand]
                prefix = f".Llong_branch_{round_number}_{len(edits)}"
                branch = LongBranch(statement.form.mnemonic, destination, prefix, scope.free_register)
                if lines := parser.context.instruction_set.scheduling.expand_branch(branch):
                    edits[statement.index] = lines
    return edits
