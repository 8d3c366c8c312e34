"""A printer gives the same text with an empty, a partial and a full start-up cache."""

import marshal
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import read_vector_encodings

from amdgpu_core import assemble
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.disasm import printer_cache
from amdgpu_core.disasm.line_templates import TemplateInfo
from amdgpu_core.disasm.symbolizer import Symbolizer
from amdgpu_core.disasm.writer import SourceWriter
from amdgpu_core.objects.code_object import CodeObject, wrap_raw_code
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.support import disk_cache

BRANCHES = "1: s_cbranch_scc0 2f\ns_mov_b32 s1, 0x12345\ns_cbranch_scc0 1b\n2: s_endpgm\n"


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setenv("AMDGPU_CACHE_DIR", "")
    monkeypatch.setattr(get_registry(), "_target_caches", {})
    monkeypatch.setattr(disk_cache, "exit_actions", [])


def run_disassembler(code, target):
    """Return the text from a new printer, and whether that has decoded an operand. Store its results."""

    def disassemble_code():
        symbolizer = Symbolizer(CodeObject(wrap_raw_code(code, get_registry().get_target(target))), None, None)
        text = b"".join(SourceWriter(symbolizer, False).generate_source()).decode()
        (section_map,) = symbolizer.image.section_maps.values()
        return text, section_map.regions[0].printer.codec.count_cache_entries() > 0

    with ThreadPoolExecutor(1) as executor:  # each thread has its own printers
        result = executor.submit(disassemble_code).result()
    for target_cache in get_registry()._target_caches.values():
        while target_cache.updaters:
            target_cache.updaters.pop()()
        target_cache.values = marshal.loads(marshal.dumps(target_cache.values))
    return result


@pytest.mark.parametrize("target", ["gfx803", "gfx942", "gfx1100", "gfx1250"])
def test_text_does_not_depend_on_stored_patterns(target):
    rng, encodings = random.Random(target), []
    for code in rng.choices(read_vector_encodings(target), k=40):
        masks = [0, *(1 << position for position in rng.sample(range(8 * len(code)), 4))]
        encodings += [(int.from_bytes(code, "little") ^ mask).to_bytes(len(code), "little") for mask in masks]
    code = b"".join(encodings)
    expected_text, _ = run_disassembler(code, target)
    get_registry()._target_caches.clear()
    run_disassembler(b"".join(encodings[::-2]), target)
    assert [run_disassembler(code, target)[0] for _ in range(2)] == [expected_text] * 2


def test_other_registers_literals_and_branch_distances_need_no_decoder():
    first = assemble(f"v_add_f32 v1, -v2, |v3|\n{BRANCHES}", "gfx900").code
    second = assemble(
        f"v_add_f32 v9, -v8, |v70|\n{BRANCHES.replace('s1, 0x12345', 's7, 0x777\ns_mov_b32 s2, 0x999')}", "gfx900"
    ).code
    assert run_disassembler(first, "gfx900")[1]
    text, has_decoded = run_disassembler(second, "gfx900")
    assert not has_decoded and "v_add_f32_e64 v9, -v8, |v70|" in text
    assert assemble(text).code == second


def test_stored_pattern_does_not_prove_an_instruction_that_overflows_the_bus():
    valid = assemble("v_add_f32_e64 v0, s1, s1", "gfx900").code
    invalid = (int.from_bytes(valid, "little") ^ 2 << 32).to_bytes(8, "little")  # s3, s1
    run_disassembler(valid, "gfx900")
    assert not run_disassembler(valid, "gfx900")[1]
    assert "\t.long " in run_disassembler(invalid, "gfx900")[0]


def test_verified_encodings_past_the_limit_are_replaced_by_the_used_ones():
    info, encodings = TemplateInfo([b"\n"], []), [number.to_bytes(4) for number in range(2049)]
    info.stored_encodings = b"".join(encodings[:2048])
    info.add_valid_encoding(encodings[2047], False)
    assert not info.is_changed
    info.add_valid_encoding(encodings[2048], True)
    assert info.is_changed and info.export_state()[-1] == b"".join(encodings[2047:] + encodings[:2046])


def test_results_past_the_limit_are_replaced_by_the_used_ones(monkeypatch):
    monkeypatch.setattr(printer_cache, "_MAX_RESULT_COUNT", 3)
    assert list(printer_cache.merge_results(dict.fromkeys("ab"), dict.fromkeys("bc"))) == list("abc")
    assert list(printer_cache.merge_results(dict.fromkeys("ab"), dict.fromkeys("cdef"))) == list("cde")


def test_printer_with_defined_symbols_does_not_use_the_cache():
    options = AssemblerOptions(get_registry().get_target("gfx900"))
    target_caches = get_registry()._target_caches
    target_caches.clear()
    printer_cache.load_printer_state(options._replace(defines=(("glc", 1),)), printer_cache.PrinterState)
    assert not target_caches
    printer_cache.load_printer_state(options, printer_cache.PrinterState)
    assert target_caches
