"""Matches the instruction sequences that add literals to the program counter. The plugin's results are cached."""

from collections.abc import Callable, Iterator
from typing import Any, Final, final

from amdgpu_core.mc.decoder import Decoder
from amdgpu_core.mc.instruction import MCInst
from amdgpu_core.mc.operand_decoder import DWORD_MASK, load_bounded_word
from amdgpu_core.objects.elf import model
from amdgpu_core.support.native import Chars, i64, load_dword, python_function, wrap_i64

_MAX_ALTERNATIVES: Final = 8


@final
class DistanceLiteral:
    offset: i64
    size: i64
    kind: i64
    """The relocation type that computes it."""
    addend: i64
    """The literal is the target's distance from the program counter plus this."""

    def __init__(self, offset: i64, size: i64, kind: i64, addend: i64) -> None:
        self.offset, self.size, self.kind, self.addend = offset, size, kind, addend


@final
class PcRelativeSequence:
    """Offsets count from its first instruction. `literals` is empty if the plugin did not match it."""

    code: bytes
    mask: bytes
    """The bits that are not in literals."""
    pc_offset: i64
    """The size of the first instruction."""
    literals: list[DistanceLiteral]

    def __init__(self, code: bytes, mask: bytes, pc_offset: i64, literals: list[DistanceLiteral]) -> None:
        self.code, self.mask, self.pc_offset, self.literals = code, mask, pc_offset, literals

    def matches_code(self, code: Chars, start: i64, end: i64) -> bool:
        if len(self.code) > end - start:
            return False
        offset: i64
        for offset in range(0, len(self.code), 4):
            if (load_dword(code, start + offset) ^ load_dword(self.code, offset)) & load_dword(self.mask, offset):
                return False
        return True

    def compute_target(self, code: Chars, start: i64) -> i64:
        """Return the offset that the sequence at `start` computes."""
        distance: i64 = 0
        literal: DistanceLiteral
        for literal in self.literals:
            value: i64 = load_bounded_word(code, start + literal.offset, start + literal.offset + literal.size)
            if literal.kind == model.R_REL32_HI:
                distance = wrap_i64(value << 32 | distance & DWORD_MASK)
            else:
                distance = value if literal.size == 8 else wrap_i64(value << 32) >> 32
        literal = self.literals[0]
        return wrap_i64(start + self.pc_offset + distance - literal.addend)


def _export_sequence(sequence: PcRelativeSequence) -> tuple[Any, ...]:
    literals = [(literal.offset, literal.size, literal.kind, literal.addend) for literal in sequence.literals]
    return sequence.code, sequence.mask, sequence.pc_offset, literals


def _restore_sequence(state: tuple[Any, ...]) -> PcRelativeSequence:
    code, mask, pc_offset, literals = state
    return PcRelativeSequence(code, mask, pc_offset, [DistanceLiteral(*literal) for literal in literals])


@final
class PcRelativeMatcher:
    get_decoder: Callable[[], Decoder]
    cache: dict[int, list[PcRelativeSequence]]
    """The most recent sequences that the plugin has matched, for each value of the first 8 bytes."""
    stored_sequences: dict[int, list[Any]]
    """From the start-up cache."""

    def __init__(self, get_decoder: Callable[[], Decoder], stored_sequences: dict[int, list[Any]]) -> None:
        self.get_decoder, self.cache, self.stored_sequences = get_decoder, {}, stored_sequences

    def export_sequences(self) -> dict[int, list[Any]]:
        return {word: [_export_sequence(item) for item in items] for word, items in self.cache.items() if items}

    def match_sequence(self, code: bytes, start: i64, end: i64) -> PcRelativeSequence:
        word: i64 = load_bounded_word(code, start, end)
        sequences: list[PcRelativeSequence] | None = self.cache.get(word)
        if sequences is None:
            sequences = self.cache[word] = [_restore_sequence(state) for state in self.stored_sequences.get(word, ())]
        sequence: PcRelativeSequence
        for sequence in sequences:
            if sequence.matches_code(code, start, end):
                return sequence
        sequence = _build_sequence(self.get_decoder(), code, start, end)
        if sequence.literals:
            sequences.insert(0, sequence)
            del sequences[_MAX_ALTERNATIVES:]
        return sequence


@python_function
def _build_sequence(decoder: Decoder, code: bytes, start: int, end: int) -> PcRelativeSequence:
    consumed: list[tuple[int, MCInst]] = []

    def decode_instructions() -> Iterator[MCInst]:
        offset = 0
        while decoded := decoder.decode_instruction(code, start + offset, end):
            consumed.append((offset, decoded))
            offset += decoded.size
            yield decoded

    if decoder.decode_instruction(code, start, end) is None:
        return PcRelativeSequence(b"", b"", 0, [])
    literals = []
    for index, is_high, added_constant in decoder.instruction_set.addressing.follow(decode_instructions()):
        offset, decoded = consumed[index]
        kind = model.R_REL32_HI if is_high else model.R_REL64 if decoded.literal_size == 8 else model.R_REL32_LO
        literals.append(
            DistanceLiteral(offset + decoded.size - decoded.literal_size, decoded.literal_size, kind, -added_constant)
        )
    mask = b"".join((b"\xff" * (item.size - item.literal_size)).ljust(item.size, b"\0") for _, item in consumed)
    return PcRelativeSequence(code[start : start + len(mask)], mask, consumed[0][1].size if consumed else 0, literals)
