"""The loops over every instruction or statement. This module is compiled."""

from typing import Any, final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.machine_instruction import InstructionInfo, MachineInstruction
from amdgpu_core.asm.streamer import SourceMapEntry
from amdgpu_core.support.native import Buffer, Chars, Text, as_chars, find_byte, i64


def select_instructions(
    instructions: list[MachineInstruction], infos: set[InstructionInfo], kind: Any
) -> list[MachineInstruction]:
    """Return those of `kind`, which may test only the form. `infos` are those of `instructions`."""
    matching = set()
    info: InstructionInfo
    for info in infos:
        if kind.holds(info.form_info):
            matching.add(info)
    selected = []
    instruction: MachineInstruction
    for instruction in instructions if matching else []:
        if instruction.info in matching:
            selected.append(instruction)
    return selected


@final
class GraphEditor:
    cfg: ControlFlowGraph
    original_instructions: list[MachineInstruction]
    original_sizes: list[int]
    """By block index."""

    def __init__(self, cfg: ControlFlowGraph) -> None:
        self.cfg, self.original_instructions, self.original_sizes = cfg, cfg.instructions, []
        block: BasicBlock
        for block in cfg.blocks:
            self.original_sizes.append(block.end - block.start)

    def apply_edits(self, insertions: dict[int, list[MachineInstruction]], removed_offsets: set[int]) -> None:
        """Replace the earlier edits. `insertions` go before the instructions at their offsets.

        No edit may change the control flow or leave a block empty, and only an offset in `insertions` can be removed.
        """
        instructions: list[MachineInstruction] = []
        block: BasicBlock
        instruction: MachineInstruction
        index: i64
        original_end: i64 = 0
        mark_storage = bytearray(len(self.cfg.image.content))
        marks: Buffer = mark_storage  # A dictionary lookup for each instruction would take most of the time.
        offset: i64
        for offset in insertions:
            marks[offset] = 1
        for block in self.cfg.blocks:
            original_start: i64 = original_end
            original_end += self.original_sizes[block.index]
            block.start = len(instructions)
            for index in range(original_start, original_end):
                instruction = self.original_instructions[index]
                if block.summarized is None and marks[instruction.offset]:
                    instructions.extend(insertions[instruction.offset])
                    if instruction.offset in removed_offsets:
                        continue
                instructions.append(instruction)
            block.end = len(instructions)
        self.cfg.instructions = instructions
        for inserted in insertions.values():
            for instruction in inserted:
                self.cfg.infos.add(instruction.info)


def contains_waiver_prefix(text: Text) -> bool:
    """Whether `text` has `amdgpu:` in any letter case. Converting all of it to lower case would be slower."""
    chars: Chars = as_chars(text)
    end: i64 = len(text)
    colon: i64 = find_byte(chars, ord(":"), 0, end)
    while colon >= 0:
        if colon and chars[colon - 1] in (ord("u"), ord("U")) and text[max(colon - 6, 0) : colon].lower() == b"amdgpu":
            return True
        colon = find_byte(chars, ord(":"), colon + 1, end)
    return False


def list_mnemonics(source_map: list[SourceMapEntry], excluded: set[str]) -> list[str]:
    """Return those of the instructions that no transform has inserted."""
    mnemonics = []
    entry: SourceMapEntry
    for entry in source_map:
        if entry.form is not None and not entry.is_inserted and (mnemonic := entry.form.mnemonic) not in excluded:
            mnemonics.append(mnemonic)
    return mnemonics


def select_original_statements(source_map: list[SourceMapEntry], removed_indices: set[int]) -> list[SourceMapEntry]:
    """Return those that no transform has inserted, except the ones at `removed_indices`."""
    statements = []
    entry: SourceMapEntry
    for entry in source_map:
        if not (entry.is_inserted or (removed_indices and entry.index in removed_indices)):
            statements.append(entry)
    return statements


def find_changed_statements(before: list[SourceMapEntry], after: list[SourceMapEntry]) -> list[SourceMapEntry] | None:
    """Compare the original statements of two assemblies.

    Return those of `before` that have another size in `after`, or None if the two are not the same statements.
    """
    changed = []
    if len(before) != len(after):
        return None
    index: i64
    for index in range(len(before)):
        old: SourceMapEntry = before[index]
        new: SourceMapEntry = after[index]
        if old.size != new.size or old.form is not new.form:
            if (old.form is None) != (new.form is None):
                return None
            changed.append(old)
    return changed
