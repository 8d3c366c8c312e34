"""Reports the code that the analyses could not follow. `wait_counters` reports the operations pending there."""

from collections.abc import Iterator

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.violations import UNANALYZED_CODE
from amdgpu_core.checker.findings import Finding, Occurrence
from amdgpu_core.checker.messages import format_fix
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.isa.hazards import MissingRules
from amdgpu_core.registry.manager import get_registry
lazy from amdgpu_core.analysis.exits import find_open_hazards

_INVALID_BYTES_HINT = "the code from here on is not checked; if it is data, end the code before it or branch around it"


def report_missing_rules(file: CheckedFile) -> Iterator[Occurrence]:
    for declaration in get_registry().get_instruction_set(file.target).hazards:
        if isinstance(declaration, MissingRules):
            message = f"the {declaration.subject} of {file.target.name} are unknown, so they are not checked"
            hint = f"pass --allow {UNANALYZED_CODE} to run only the other checks"
            yield from file.report_file_finding(UNANALYZED_CODE, True, message, hint, "")


def check_coverage(file: CheckedFile, cfg: ControlFlowGraph) -> Iterator[Occurrence]:
    for offset in cfg.invalid_entries:
        yield from _report_invalid_bytes(file, offset)
    for subroutine in cfg.subroutines:
        if not subroutine.blocks:
            call = cfg.get_last_instruction(subroutine.summary_blocks[0])
            message = f"the effect of this {call.form.mnemonic} is not analyzed"
            hint = "the file has too many subroutines that share code, or too many returns and calls of one subroutine"
            yield from file.report_finding(UNANALYZED_CODE, True, message, hint, call.offset)
    open_blocks = cfg.list_open_blocks()
    for block in open_blocks:
        if block.invalid_successor is not None and block.is_reachable:
            yield from _report_invalid_successor(file, cfg, block, block.invalid_successor)
    if any(block.leaves_analysis for block in open_blocks):
        yield from _report_open_hazards(file, cfg)


def _report_invalid_successor(
    file: CheckedFile, cfg: ControlFlowGraph, block: BasicBlock, offset: int
) -> list[Occurrence]:
    last = cfg.get_last_instruction(block)
    if offset >= 0 and not offset % 4:
        return [] if file.is_waived(UNANALYZED_CODE, None, last.offset) else _report_invalid_bytes(file, offset)
    description = "outside the code" if offset < 0 else "that is not a multiple of 4"
    message = f"{last.form.mnemonic} continues at an address {description}"
    return file.report_finding(UNANALYZED_CODE, True, message, "", last.offset)


def _report_invalid_bytes(file: CheckedFile, offset: int) -> list[Occurrence]:
    content = file.image.content[offset : min(offset + 4, file.image.find_section(offset).end)]
    message = f"control reaches the bytes {content.hex(' ')}, which are not a valid instruction of {file.target.name}"
    return file.report_finding(UNANALYZED_CODE, True, message, _INVALID_BYTES_HINT, offset)


def _report_open_hazards(file: CheckedFile, cfg: ControlFlowGraph) -> Iterator[Occurrence]:
    """These are warnings, because the unknown code may begin with any instruction."""
    for violation in find_open_hazards(cfg, file.is_waived):
        producer, jump = violation.producer, violation.consumer
        message = (
            f"{jump.form.mnemonic} continues at an unknown address, where the hazard {violation.hazard.code} of "
            f"{producer.form.mnemonic} is not checked"
        )
        sites, fix = (file.get_site(jump.offset), file.get_site(producer.offset)), format_fix(violation.requirements)
        yield file.locate_finding(Finding(UNANALYZED_CODE, message, *sites, fix, severity="warning"), jump.offset)
