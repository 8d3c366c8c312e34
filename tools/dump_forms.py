"""Write every instruction form of the installed targets as text, to compare two revisions with `diff -r`.

The output depends on behaviour only: an operand class or a rule appears as a digest of its results on fixed inputs, so
renaming a class or rewording a message leaves the output unchanged. There is one file for each target configuration.
"""

import argparse
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import Any

from amdgpu_core import plugin
from amdgpu_core.plugin import Argument, Form, Items, Modified, Named, Operand, Register, Rule, Target, Word
from amdgpu_core.registry.manager import get_registry

NUMBERS = (0, 1, 3, 64, 65, -1, -16, -17, 255, 4095, 4096, 65535, 65536, -32768, 1 << 23, 1 << 31, 1 << 40, 0.5, 0.3)
SAMPLE_COUNT = 24
LITERAL = 0x1234_5678_3C01_4321


def compute_digest(value: object) -> str:
    return f"{zlib.crc32(repr(value).encode()):08x}"


def capture_result(function: Callable[..., object], *arguments: object) -> object:
    """Return the result of `function`, or the diagnostic code of the error that it raises."""
    try:
        return function(*arguments)
    except plugin.Rejected as error:
        return error.code


@cache
def generate_bit_patterns(mask: int) -> list[int]:
    random = Random(mask)
    width = mask.bit_length()
    samples = [random.getrandbits(width) & (random.getrandbits(width) | -(index % 2)) for index in range(SAMPLE_COUNT)]
    return list(dict.fromkeys([0, mask, mask & -mask, *(sample & mask for sample in samples)]))


def encode_argument(operand: Operand, argument: Argument) -> object:
    encoding = operand.encode(argument)
    return tuple(encoding._replace(caution=None)), encoding.caution and encoding.caution.code


def round_trip_bits(operand: Operand, bits: int) -> object:
    literal_size = operand.literal_size(bits)
    argument = operand.decode(bits, LITERAL % (1 << 8 * literal_size))
    if argument is None:
        return None
    return operand.show(argument), operand.size(bits), literal_size, encode_argument(operand, argument)


def check_rule(rule: Rule, operands: Iterable[Operand | None], bits: int) -> None:
    rule.check(bits, *(operand.decode(bits, 0) if operand else None for operand in operands))


def generate_arguments(register_files: Iterable[plugin.RegisterFile]) -> Iterator[Argument]:
    yield from (*NUMBERS, Word("off"), plugin.Pending(), Items((1, 0)), Modified(1, lit=4), Modified(2.0, neg=True))
    for file in register_files:
        if file.prefixes and file.size:
            yield from (Register(file, 4, width) for width in (1, 2, 3, 4, 8))
            yield from (Register(file, 1, 2), Register(file, 1, 1, 1))
            yield Modified(Register(file, 1), neg=True, abs=True)
        elif file.size and not file.name.endswith(("_limit", "_base_hi")):
            yield from (Register(file, 0, width) for width in range(1, file.size + 1))


class FormWriter:
    """Formats the forms of one configured target."""

    def __init__(self, target: Target, include_implicit: bool) -> None:
        self.instruction_set = get_registry().get_instruction_set(target)
        self.include_implicit = include_implicit
        named_files = (file for file in self.instruction_set.register_files if file.prefixes or file.names)
        self.register_files = sorted(named_files, key=lambda file: file.name)
        self.arguments = list(generate_arguments(self.register_files))
        self.format_operand = cache(self._format_operand)
        self.format_rule = cache(self._format_rule)
        self.shape_texts: dict[int, str] = {}

    def _format_operand(self, operand: Operand) -> str:
        arguments: list[Argument] = [] if operand.keywords else list(self.arguments)
        for keyword in operand.keywords:
            arguments += [Word(keyword), *(Named(keyword, number) for number in NUMBERS)]
        patterns = generate_bit_patterns(operand.mask | operand.context)
        behaviour = (
            [capture_result(encode_argument, operand, argument) for argument in arguments],
            [capture_result(round_trip_bits, operand, bits) for bits in patterns],
            (operand.context, operand.takes_words, operand.relative, operand.lossy_files, operand.separator),
            (operand.spans, operand.keywords, operand.default, operand.repeats, operand.early),
        )
        return f"{operand.name}:{operand.mask:x}:{' RWU'[operand.access]}:{compute_digest(behaviour)}"

    def _format_rule(self, rule: Rule, operands: tuple[Operand | None, ...]) -> str:
        mask = 0
        for operand in filter(None, operands):
            mask |= operand.mask
        check = partial(check_rule, rule, operands)
        results = [capture_result(check, bits) for bits in generate_bit_patterns(mask)]
        return f"{'+'.join(rule.watches)}:{compute_digest((rule.on_clash, results))}"

    def format_shape(self, form: Form) -> str:
        shape = form.shape
        rules = sorted(self.format_rule(rule, tuple(map(form.operand, rule.watches))) for rule in shape.rules)
        columns = [
            f"mask={form.fixed_mask:x}",
            f"operands={','.join(map(self.format_operand, shape.operands))}",
            f"modifiers={','.join(map(self.format_operand, shape.modifiers))}",
            f"rules={len(rules)}({','.join(rules)})",
            f"bus={shape.bus and (shape.bus.capacity, shape.bus.taken)} decodes={shape.decodes}",
        ]
        if self.include_implicit:
            columns.append(f"reads={','.join(sorted(shape.reads))} writes={','.join(sorted(shape.writes))}")
        return " ".join(columns)

    def format_form(self, form: Form) -> str:
        if id(form.shape) not in self.shape_texts:
            self.shape_texts[id(form.shape)] = self.format_shape(form)
        encoding = f"{form.format.name}/{form.format.size} opcode={form.opcode:#x} bits={form.bits:x}"
        return f"{form.name} {encoding} {self.shape_texts[id(form.shape)]}"

    def generate_lines(self) -> Iterator[str]:
        """Yield one line for each form. A mnemonic's forms are in match order, and an alias lists those it selects."""
        instruction_set = self.instruction_set
        for file in self.register_files:
            yield f".registers {file.name} {file.size} {file.code} {file.prefixes} {file.halves} {dict(file.names)}"
        yield f".symbols {sorted(instruction_set.symbols.items())}"
        suffixes: dict[str, set[str]] = {}
        for variants, row in instruction_set.iterate_entries():
            suffixes.setdefault(row[1], set()).update(suffix for variant in variants for suffix in variant.suffixes)
        for mnemonic in sorted(instruction_set.list_mnemonics() | suffixes.keys()):
            forms = instruction_set.find_forms(mnemonic)
            for form in forms:
                if form.mnemonic == mnemonic:
                    yield f"{mnemonic}: {self.format_form(form)}"
            if any(form.mnemonic != mnemonic for form in forms):
                yield f"{mnemonic}: alias {' '.join(form.name for form in forms)}"
            for suffix in sorted(suffixes.get(mnemonic, set()) - {""}) if "::" not in mnemonic else ():
                if indexes := [
                    forms.index(form) for form in instruction_set.find_forms(mnemonic + suffix) if form in forms
                ]:
                    yield f"{mnemonic}: suffix {suffix} {indexes}"


def select_targets(names: list[str], include_duplicates: bool) -> list[Target]:
    targets: dict[Any, Target] = {}
    for target in get_registry().list_targets():
        if not names or target.name in names or target.family in names:
            key = target.name if include_duplicates else (target.family, target.features, target.switches)
            targets.setdefault(key, target)
    return list(targets.values())


def generate_configurations(target: Target) -> Iterator[tuple[str, Target]]:
    for wave_size in target.wave_sizes:
        name = f"{target.name}-wave{wave_size}"
        yield name, target.configured(wave_size)
        if target.switches:
            yield f"{name}-switches", target.configured(wave_size, dict.fromkeys(target.switches, True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("names", nargs="*", metavar="family-or-target", help="default: every family")
    parser.add_argument("--implicit", action="store_true", help="include implicit reads and writes")
    parser.add_argument("--all", action="store_true", help="include processors whose features equal another's")
    options = parser.parse_args()
    if not (targets := select_targets(options.names, options.all)):
        parser.error(f"no installed family or target is named {' or '.join(options.names)}")
    for target in targets:
        directory = options.output_directory / target.family
        directory.mkdir(parents=True, exist_ok=True)
        for name, configured in generate_configurations(target):
            lines = FormWriter(configured, options.implicit).generate_lines()
            (directory / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
