"""The checks of the conformance kit. Each yields one message for every failure."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from random import Random
from typing import Any

from amdgpu_core.api import assemble
from amdgpu_core.conformance.samples import Sample, generate_sample
from amdgpu_core.conformance.spans import find_span_violations
from amdgpu_core.diagnostics import AssemblyError, Rejected
from amdgpu_core.isa.arguments import Named
from amdgpu_core.isa.collisions import find_collisions
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.instruction_set import RowVariant
from amdgpu_core.isa.tables import Instructions, Row, Variant
from amdgpu_core.mc.decoder import Decoder
from amdgpu_core.mc.encoder import Encoder
from amdgpu_core.mc.instruction import MCInst
from amdgpu_core.registry.manager import get_registry


class ConformanceChecker:
    """Checks one random instruction for each form of a target, or for each form of about `sample` random rows.

    Rows that a derived target adds, and rows that share an opcode with another mnemonic, are always included.
    """

    def __init__(self, target_id: str, wave: int | None = None, sample: int | None = None, seed: int = 0) -> None:
        self.target = get_registry().get_target(target_id).configured(wave)
        self.instruction_set = get_registry().get_instruction_set(self.target)
        self._random = Random(f"{self.target.name} {wave} {seed}")
        self._decoder = Decoder(self.instruction_set)
        self._failures: dict[str, list[str]] = {"layout": [], "operands": []}
        rows = [(variant, row) for variants, row in self.instruction_set.iterate_entries() for variant in variants]
        selected_rows = rows if sample is None else self._sample_rows(rows, sample)
        self.forms = [form for variant, row in selected_rows for form in self._build_forms(variant, row)]

    def _sample_rows(self, rows: list[RowVariant], count: int) -> list[RowVariant]:
        def get_opcode_key(variant: Variant[Any], row: Row[Any]) -> tuple[int, int]:
            return variant.format.bits, variant.opcode_base + row[0]

        mnemonics_by_opcode: dict[tuple[int, int], set[str]] = {}
        for variant, row in rows:
            mnemonics_by_opcode.setdefault(get_opcode_key(variant, row), set()).add(row[1])
        added_rows = set()
        if self.target.ancestors:
            parent = get_registry().get_instruction_set(get_registry().get_target(self.target.ancestors[0]))
            added_rows = {row for _, row in rows} - {row for _, row in parent.iterate_entries()}
        selected_rows: list[RowVariant] = []
        # Sample each variant separately, so that a large table does not dominate the selection.
        pools: dict[Variant[Any], list[RowVariant]] = {}
        for variant, row in rows:
            is_required = row in added_rows or len(mnemonics_by_opcode[get_opcode_key(variant, row)]) > 1
            (selected_rows if is_required else pools.setdefault(variant, [])).append((variant, row))
        for pool in pools.values():
            selected_rows += self._random.sample(pool, min(len(pool), -(-count // len(pools))))
        return selected_rows

    def _build_forms(self, variant: Variant[Any], row: Row[Any]) -> list[Form]:
        try:
            return self.instruction_set.get_row_forms(variant, row)
        except Rejected as error:
            self._failures["layout"].append(f"{row[1]} in {variant.format.name}: {error.message}")
            return []

    @cached_property
    def samples(self) -> list[Sample]:
        samples = []
        for form in self.forms:
            try:
                samples.append(generate_sample(form, self._random))
            except Rejected as error:
                self._failures["operands"].append(f"{form} has no valid operands: {error.message}")
        return samples

    @cached_property
    def assembled_samples(self) -> dict[Sample, bytes | str]:
        """Each sample's bytes, or its error message."""
        return {sample: self._try_assemble(sample.text) for sample in self.samples}

    def _try_assemble(self, text: str) -> bytes | str:
        try:
            return assemble(text, self.target.id, wave=self.target.wave_size).code
        except AssemblyError as error:
            return error.diagnostics[-1].message

    def find_field_overlaps(self) -> Iterator[str]:
        """Report the operands that overlap the opcode, the format's identity bits or another operand."""
        yield from self._failures["layout"]
        for form in self.forms:
            for operand in form.all_operands:
                if operand.mask & (form.format.mask | form.format.opcode.mask):
                    yield f"{form}: {operand.name} overlaps the opcode or the bits that identify {form.format.name}"
            for first, second in combinations(form.all_operands, 2):
                shared_mask = first.mask & second.mask
                # Two operands may share isolated bits, on which their arguments must then agree.
                if shared_mask & shared_mask >> 1 or (shared_mask and first.mask == second.mask):
                    yield f"{form}: {first.name} overlaps {second.name}"

    def find_row_collisions(self) -> Iterator[str]:
        """Report the rows that share an opcode or a mnemonic. Every row is checked, whatever the sample."""
        tables: list[Instructions] = [*self.instruction_set.tables, *self.instruction_set.pair_tables]
        for subject, first, second in find_collisions(self.target, tables):
            yield f"{second.description} has the same {subject} as {first.description}"

    def find_ambiguous_encodings(self) -> Iterator[str]:
        """Report the encodings that decode as more than one mnemonic."""
        for sample, code in self.assembled_samples.items():
            if isinstance(code, bytes):
                mnemonics = {decoded.form.mnemonic for decoded in self._decode_all(code)}
                if len(mnemonics) > 1:
                    yield f"{code.hex()} ({sample.text}) decodes as each of {', '.join(sorted(mnemonics))}"

    def _decode_all(self, code: bytes) -> list[MCInst]:
        return [decoded for decoded in self._decoder.decode_all_forms(code) if decoded.size == len(code)]

    def find_invalid_spans(self) -> Iterator[str]:
        """Report the members of a span that `encode` rejects, or whose encoding differs from the span's prediction."""
        samples_by_operand = {
            operand: sample for sample in self.samples for operand in sample.form.all_operands if operand.spans
        }
        for operand, sample in samples_by_operand.items():
            argument = operand.decode(sample.bits, sample.literal)
            if argument is None:  # a modifier that has its default
                argument = Named(operand.name, 0)
            for violation in find_span_violations(operand, argument, self.instruction_set.register_files, self._random):
                yield f"{sample.form}: {violation}"

    def find_round_trip_failures(self) -> Iterator[str]:
        """Report the forms whose text does not assemble, or whose bytes disassemble as another instruction."""
        for sample, code in self.assembled_samples.items():
            if isinstance(code, str):
                yield f"{sample.text} does not assemble: {code}"
                continue
            decodings = self._decode_all(code)
            texts = [decoded.format_text() for decoded in decodings]
            # If an earlier form of the mnemonic matches the text, the bytes may be printed in that form's syntax.
            is_other_form = all(
                decoded.form is not sample.form and decoded.form.mnemonic == sample.form.mnemonic
                for decoded in decodings
            )
            if not texts:
                yield f"{sample.text} encodes as {code.hex()}, which does not decode"
            elif sample.form.shape.decodes and not is_other_form and sample.text not in texts:
                yield f"{sample.text} encodes as {code.hex()}, which disassembles as {texts[0]}"
            elif texts[0] != sample.text and self._try_assemble(texts[0]) != code:
                yield f"{sample.text} encodes as {code.hex()}, whose disassembly {texts[0]} encodes differently"
        yield from self._failures["operands"]

    def find_reencoding_failures(self) -> Iterator[str]:
        """Report the instructions whose decoded arguments, without conversion to text, encode differently."""
        encoder = Encoder(self.instruction_set)
        for sample, code in self.assembled_samples.items():
            for decoded in self._decode_all(code)[:1] if isinstance(code, bytes) else ():
                try:
                    actual = encoder.encode_instruction(decoded)
                except (Rejected, TypeError) as error:
                    yield f"{sample.text} decodes to the arguments {decoded.arguments()}, which are rejected: {error}"
                    continue
                if actual != code:
                    yield f"{sample.text} is {decoded.code.hex()}, but its decoded arguments encode as {actual.hex()}"
