"""The conformance kit, on the bundled plugins and on a plugin with each defect that it must detect.

AMDGPU_SEED selects other rows and operands, and AMDGPU_SAMPLE=0 tests every row.
"""

import os
import re

import pytest
from helpers import LLVM_MC, requires_llvm, run_mc_lines

from amdgpu_core.conformance import Conformance, ConformanceChecker
from amdgpu_core.registry.manager import get_registry


class TestBundledPlugins(Conformance):
    targets = ("gfx600", "gfx700", "gfx803", "gfx90a", "gfx950", "gfx1010", "gfx1030", "gfx1150", "gfx1200", "gfx1250")
    sample = int(os.environ.get("AMDGPU_SAMPLE", "150")) or None
    seed = int(os.environ.get("AMDGPU_SEED", "0"))

    @requires_llvm
    def test_encodings_match_llvm(self, target, wave):
        assembled = self.get_checker(target, wave).assembled_samples
        actual = {sample.text: code.hex() if isinstance(code, bytes) else code for sample, code in assembled.items()}
        # amdgpu accepts both syntaxes of 16-bit registers, and llvm-mc accepts one in each mode.
        modes = [",-real-true16", ",+real-true16"] if target.startswith(("gfx11", "gfx12")) else [""]
        llvm_runs = [run_mc_lines([LLVM_MC], f"{target},+wavefrontsize{wave}{mode}", list(actual)) for mode in modes]
        expected = {
            text: {encoding for encoding, _, _ in results} - {""}
            for text, *results in zip(actual, *llvm_runs, strict=True)
        }
        mismatches = {
            text: (actual[text], encodings)
            for text, encodings in expected.items()
            if encodings and actual[text] not in encodings
        }
        assert mismatches == {}
        # llvm-mc has only one syntax for a few 16-bit instructions, and no opcodes for some sizes of image address.
        # It also lacks the modifiers that LLVM 24 added to scalar prefetches and probes.
        llvm24_syntax = re.compile(r"s_(prefetch|buffer_prefetch|atc_probe).* (th|scope):")
        rejected_by_llvm = [text for text in expected if not (expected[text] or llvm24_syntax.match(text))]
        assert len(rejected_by_llvm) <= 0.03 * len(actual), rejected_by_llvm


class TestLlvm24Targets(Conformance):
    """One target for each instruction set that llvm-mc 22 lacks. AMDGPU_SAMPLE=0 adds the others."""

    sample, seed = TestBundledPlugins.sample and 60, TestBundledPlugins.seed
    targets = ("gfx1170", "gfx12-5-generic", "gfx1310") + (
        ()
        if sample
        else ("gfx1154", "gfx1171", "gfx1172", "gfx11-7-generic", "gfx1250-strict", "gfx1251", "gfx13-generic")
    )


FAULTY_PLUGIN = """
LAYOUT = Format("X", 4, {{bits(31, 28): 1}}, opcode=bits(27, 24), a=bits(7, 0), b=bits(15, 8))

class OffByOne(Integer):
    def decode(self, instruction, literal):
        return self.field.extract(instruction) ^ 1

class OffByOneShownCorrectly(OffByOne):
    def show(self, argument):
        return str(argument ^ 1)

class UnparsableText(Integer):
    def show(self, argument):
        return f"#{{argument}}"

class OverwideSpan(Integer):
    spans = True

    def encode(self, argument):
        return super().encode(argument)._replace(span=Span(0, 255, self.field))

class NonlinearSpan(OverwideSpan):
    spans = True

    def encode(self, argument):
        return super().encode(argument ^ 255 if isinstance(argument, int) else argument)

class AlwaysRejects(Rule):
    def check(self, bits):
        raise Rejected("never")

A, B = Integer("a", LAYOUT.a), Integer("b", LAYOUT.b)
SHAPES = [Shape((A, B)), {shape}]
amdgpu_targets = hookimpl(lambda: [Target("faulty", "faulty", (1, 0, 0), 0xF0)])
amdgpu_instructions = hookimpl(
    lambda target: [Table(Variant(LAYOUT, lambda name, _: [SHAPES[name]]), [(0, "good", 0), ({opcode}, "bad", 1)])]
    if target.family == "faulty" else None
)
"""


@pytest.mark.parametrize(
    ("opcode", "shape", "check_name", "expected_message"),
    [
        (1, 'Shape((A, Integer("b", bits(9, 4))))', "find_field_overlaps", "a overlaps b"),
        (1, 'Shape((Integer("a", bits(24, 20)),))', "find_field_overlaps", "a overlaps the opcode"),
        (16, "Shape(())", "find_field_overlaps", "16 does not fit in 4 bits"),
        (1, 'Shape((OverwideSpan("a", LAYOUT.a, 0, 200),))', "find_invalid_spans", "includes 255, which is rejected"),
        (1, 'Shape((NonlinearSpan("a", LAYOUT.a),))', "find_invalid_spans", "encodes differently"),
        (1, 'Shape((OffByOne("a", LAYOUT.a),))', "find_round_trip_failures", "disassembles as"),
        (1, 'Shape((UnparsableText("a", LAYOUT.a),))', "find_round_trip_failures", "does not assemble"),
        (1, 'Shape((OffByOneShownCorrectly("a", LAYOUT.a),))', "find_reencoding_failures", "arguments encode as"),
        (1, "Shape((A,), rules=(AlwaysRejects(),))", "find_round_trip_failures", "has no valid operands: never"),
    ],
)
def test_kit_detects_defect(install_plugin, opcode, shape, check_name, expected_message):
    install_plugin("faulty", FAULTY_PLUGIN.format(opcode=opcode, shape=shape))
    assert expected_message in "\n".join(getattr(ConformanceChecker("faulty"), check_name)())


@pytest.mark.parametrize(
    ("check_name", "expected_message"),
    [
        ("find_row_collisions", "bad (X opcode 0x0) has the same opcode as good (X opcode 0x0)"),
        ("find_ambiguous_encodings", "decodes as each of bad, good"),
    ],
)
def test_kit_detects_collision_in_bundled_plugin(install_plugin, monkeypatch, check_name, expected_message):
    """The registry rejects a collision in any other plugin before the kit runs."""
    install_plugin("faulty", FAULTY_PLUGIN.format(opcode=0, shape="Shape((A,))"))
    monkeypatch.setattr(get_registry().get_defining_plugin(get_registry().get_target("faulty")), "is_bundled", True)
    assert expected_message in "\n".join(getattr(ConformanceChecker("faulty"), check_name)())
