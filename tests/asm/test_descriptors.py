"""Kernel descriptors, resource functions and ELF headers."""

import random

import pytest
from helpers import assemble_with_llvm, requires_llvm

from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.objects.elf.header import build_header, decode_target, get_code_object_version
from amdgpu_core.objects.elf.model import OSABI_HSA, OSABI_PAL, ElfHeader
from amdgpu_core.objects.elf.reader import read_object
from amdgpu_core.registry.manager import get_registry

TARGETS = [
    *("gfx600", "gfx700", "gfx802", "gfx803", "gfx900", "gfx900:xnack-", "gfx90a", "gfx942:xnack-", "gfx950"),
    *("gfx1010", "gfx1030", "gfx1100", "gfx1200", "gfx1250", "gfx11-generic"),
]


def get_instruction_set(target_id):
    return get_registry().get_instruction_set(get_registry().get_target(target_id))


def get_layout(target_id):
    return get_instruction_set(target_id).descriptor


def make_settings(**values):
    return {f".amdhsa_{name}": value for name, value in {"next_free_vgpr": 4, "next_free_sgpr": 4, **values}.items()}


def generate_settings(layout, rng):
    settings = make_settings(next_free_vgpr=rng.randrange(300), next_free_sgpr=rng.randrange(106))
    for name in rng.sample(sorted(layout.directives), 4):
        settings.setdefault(name, rng.choice([0, 1, 1, 1, 2, 3]))
    if ".amdhsa_accum_offset" in layout.directives:
        settings[".amdhsa_accum_offset"] = 4 * rng.randrange(20)
    return settings


@pytest.mark.parametrize(
    ("target", "values", "program_registers"),
    [
        ("gfx600", {"next_free_sgpr": 5}, "00000000 4000ac00 80000000 00000000"),
        ("gfx802", {}, "00000000 c002ac00 80000000 00000000"),
        ("gfx900", {"next_free_sgpr": 102, "user_sgpr_dispatch_ptr": 1}, "00000000 4003ac00 84000000 02000000"),
        (
            "gfx942:xnack-",
            {"accum_offset": 8, "next_free_vgpr": 17, "reserve_vcc": 0},
            "01000000 4200ac00 80000000 00000000",
        ),
        ("gfx1100", {"next_free_vgpr": 33}, "00000000 0400ace0 80000000 00040000"),
        ("gfx1100", {"next_free_vgpr": 33, "wavefront_size32": 0}, "00000000 0800ace0 80000000 00000000"),
        ("gfx1250", {"next_free_vgpr": 17, "named_barrier_count": 3}, "00c00000 01000cc0 80000000 00040000"),
        ("gfx1250", {"user_sgpr_kernarg_preload_length": 32}, "00000000 00000cc0 c0000000 00042000"),
    ],
)
def test_descriptor_encoding(target, values, program_registers):
    assert get_layout(target).encode(make_settings(**values), 6) == bytes(44) + bytes.fromhex(
        program_registers
    ) + bytes(4)


@pytest.mark.parametrize(
    ("target", "name", "value", "error_type"),
    [
        ("gfx900", "ieee_mode", 2, Lossy),
        ("gfx900", "next_free_vgpr", 257, Lossy),
        ("gfx900", "next_free_vgpr", -1, Lossy),
        ("gfx900", "next_free_sgpr", 103, Lossy),
        ("gfx802", "next_free_sgpr", 91, Lossy),
        ("gfx900", "kernarg_size", 1 << 32, Lossy),
        ("gfx1250", "named_barrier_count", 16, Lossy),
        ("gfx900", "reserve_xnack_mask", 0, Rejected),
        ("gfx1200", "ieee_mode", 1, Rejected),
        ("gfx1100", "reserve_flat_scratch", 1, Rejected),
        ("gfx90a", "accum_offset", 8, Rejected),
        ("gfx90a", "accum_offset", 2, Rejected),
    ],
)
def test_invalid_value_error_names_directive(target, name, value, error_type):
    with pytest.raises(error_type) as raised:
        get_layout(target).encode(make_settings(**{name: value}), 6)
    assert raised.value.subject == f".amdhsa_{name}"


@pytest.mark.parametrize("target", TARGETS)
def test_valid_settings_round_trip(target):
    layout, rng, round_trip_count = get_layout(target), random.Random(target), 0
    for _ in range(200):
        try:
            data = layout.encode(generate_settings(layout, rng), 6)
        except Rejected:
            continue
        assert layout.encode(layout.decode(data, 6), 6) == data
        round_trip_count += 1
    assert round_trip_count > 20


def generate_descriptors(size, rng):
    """Yield every single bit, all bits, and random bytes of several densities."""
    yield from ((1 << index).to_bytes(size, "little") for index in range(8 * size))
    yield b"\xff" * size
    for _ in range(300):
        density = rng.random()
        yield bytes(rng.randrange(256) if rng.random() < density else 0 for _ in range(size))


@pytest.mark.parametrize("target", TARGETS)
def test_arbitrary_descriptor_round_trips(target):
    layout = get_layout(target)
    for data in generate_descriptors(64, random.Random(target)):
        assert layout.encode(layout.decode(data, 6), 6) == data[:16] + bytes(8) + data[24:]


@pytest.mark.parametrize("target", ["gfx700", "gfx1030", "gfx1250"])
def test_arbitrary_kernel_code_header_round_trips(target):
    header = get_layout(target).kernel_code()
    for data in generate_descriptors(256, random.Random(target)):
        assert header.encode(header.decode(data, 2), 2) == data


@pytest.mark.parametrize(
    ("target", "values", "program_registers"),
    [
        ("gfx1100", {"reserved_rsrc1": 0x80}, "00000000 8000ace0 80000000 00040000"),
        ("gfx1100", {"reserved_rsrc3": 1 << 31, "reserved_rsrc2": 0x40}, "00000080 0000ace0 c0000000 00040000"),
        ("gfx900", {"unchecked_user_sgpr_count": 1, "user_sgpr_queue_ptr": 1}, "00000000 4000ac00 82000000 04000000"),
        ("gfx90a", {"unchecked_accum_offset": 64}, "0f000000 4000ac00 80000000 00000000"),
    ],
)
def test_extension_directives_round_trip(target, values, program_registers):
    data = get_layout(target).encode(make_settings(**values), 6)
    assert data == bytes(44) + bytes.fromhex(program_registers) + bytes(4)
    assert get_layout(target).decode(data, 6).items() >= {f".amdhsa_{name}": values[name] for name in values}.items()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"reserved_rsrc1": 1}, "sets bits that are not reserved"),
        ({"reserved_at_12": 1 << 32}, "sets bits that are not reserved"),
        ({"unchecked_next_free_sgpr": 4}, "both .amdhsa_next_free_sgpr and"),
        ({"unchecked_user_sgpr_count": 32}, "out of range"),
        ({"unchecked_accum_offset": 4}, "has no descriptor directive"),
    ],
)
def test_extension_directives_are_validated(values, message):
    with pytest.raises(Rejected, match=message):
        get_layout("gfx900").encode(make_settings(**values), 6)


@requires_llvm
@pytest.mark.parametrize("target", TARGETS)
def test_descriptors_match_llvm(target):
    layout, rng, source, expected = get_layout(target), random.Random(target), "", b""
    for index in range(300):
        settings = generate_settings(layout, rng)
        try:
            expected += layout.encode(settings, 6)
        except Rejected:
            continue
        directives = "".join(f"{name} {value}\n" for name, value in settings.items())
        source += f".amdhsa_kernel k{index}\n{directives}.end_amdhsa_kernel\n"
    llvm_object = read_object(assemble_with_llvm(source, target.replace(":xnack-", ",-xnack")))
    assert expected
    assert llvm_object.sections[0].data == expected
    assert llvm_object.header == build_header(get_registry().get_target(target), OSABI_HSA, 6)


@pytest.mark.parametrize(
    ("target", "function", "arguments", "expected"),
    [
        ("gfx90a", "totalnumvgprs", (3, 5), 11),
        ("gfx90a", "totalnumvgprs", (0, 5), 5),
        ("gfx908", "totalnumvgprs", (3, 5), 5),
        ("gfx700", "extrasgprs", (1, 1, 0), 4),
        ("gfx900", "extrasgprs", (1, 0, 1), 4),
        ("gfx942", "extrasgprs", (0, 0, 0), 6),
        ("gfx1030", "extrasgprs", (1, 1, 1), 2),
        ("gfx900", "occupancy", (10, 4, 256, 8, 10, 90, 20), 8),
        ("gfx900", "occupancy", (10, 4, 256, 8, 10, 10, 65), 3),
        ("gfx1030", "occupancy", (16, 16, 1024, 9, 16, 105, 10), 16),
    ],
)
def test_resource_functions(target, function, arguments, expected):
    assert get_instruction_set(target).functions[function](*arguments) == expected


@pytest.mark.parametrize(
    ("target", "os_abi", "version", "header"),
    [
        ("gfx803", OSABI_HSA, 6, ElfHeader(OSABI_HSA, 4, 0x2A)),
        ("gfx90a", OSABI_HSA, 5, ElfHeader(OSABI_HSA, 3, 0x53F)),
        ("gfx90a:sramecc+:xnack-", OSABI_HSA, 4, ElfHeader(OSABI_HSA, 2, 0xE3F)),
        ("gfx90a:sramecc+:xnack-", OSABI_HSA, 3, ElfHeader(OSABI_HSA, 1, 0x23F)),
        ("gfx9-generic", OSABI_HSA, 6, ElfHeader(OSABI_HSA, 4, 0x1000151)),
        ("gfx900:xnack+", OSABI_PAL, 3, ElfHeader(OSABI_PAL, 0, 0x12C)),
    ],
)
def test_elf_header_round_trips_target_and_version(target, os_abi, version, header):
    assert build_header(get_registry().get_target(target), os_abi, version) == header
    assert decode_target(header, get_registry().list_targets()).id == target
    assert get_code_object_version(header) == version


def test_generic_target_requires_version_6():
    with pytest.raises(Rejected, match="needs code object version 6"):
        build_header(get_registry().get_target("gfx9-generic"), OSABI_HSA, 5)
