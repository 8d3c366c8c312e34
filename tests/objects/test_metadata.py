"""Metadata: conversion between YAML and MessagePack, and validation errors."""

import random

import msgpack
import pytest
from helpers import assemble_with_llvm, requires_llvm

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf.notes import METADATA, pack_note
from amdgpu_core.objects.elf.reader import read_elf
from amdgpu_core.objects.metadata.document import MetadataError, format_metadata, pack_document, parse_metadata
from amdgpu_core.objects.metadata.yaml_reader import parse_yaml_fast

KERNEL_METADATA = """\
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 64
    .args:
      - {.size: 8, .offset: 0, .value_kind: global_buffer, .value_type: f32, .is_const: true}
...
"""

# The YAML text of each value, and its MessagePack encoding in hex.
SCALARS = {
    "010": "08",
    "08": "ca41000000",
    "0x1F": "1f",
    "0b11": "03",
    "0o7": "07",
    "0O7": "a3304f37",
    "-0x10": "f0",
    "+5": "ca40a00000",
    "1L": "a2314c",
    "-Infinity": "cbfff0000000000000",
    "1_0": "a3315f30",
    "'12'": "0c",
    '"true"': "c3",
    "True": "a454727565",
    "yes": "a3796573",
    "null": "a46e756c6c",
    "~": "a17e",
    "": "90",
    '""': "cb0000000000000000",
    "0.1": "ca3dcccccd",
    "1e40": "cb483d6329f1c35ca5",
    "inf": "cb7ff0000000000000",
    ".inf": "a42e696e66",
    "0x1p3": "ca41000000",
    "18446744073709551615": "cfffffffffffffffff",
    "18446744073709551616": "ca5f800000",
    "2001-01-01": "aa323030312d30312d3031",
    "!str 12": "a23132",
    "!!str 12": "0c",
    "!float 1": "ca3f800000",
    "!bool y": "c3",
    '!nil ""': "c0",
    "&anchor 1": "01",
    "{b: 1, 3: 2, -1: 3, true: 1, B: 1}": "85ff030302c301a14201a16201",
    "{a: 1,\nb: 2}": "82a16101a16202",
    "{a: {b: 1}\n c:\n - {d: 2}\n - [3]\n }": "82a16181a16201a1639281a164029103",
    "[a: b]": "9181a161a162",
    "\n\t- a": "91a161",
    '"a; b // \\"\\\\ \\n é"': "af613b2062202f2f20225c200a20c3a9",
}


def embed_value(value):
    return f"---\namdhsa.version: [1, 2]\namdhsa.kernels: []\nx: {value}\n...\n"


def pack_yaml(text):
    return pack_document(parse_metadata(text))


def try_pack_yaml(text):
    try:
        return pack_yaml(text)
    except MetadataError:
        return None


@pytest.mark.parametrize("value", SCALARS)
def test_scalar_type_is_inferred_from_its_text(value):
    assert pack_yaml(embed_value(value)).partition(b"\xa1x")[2].hex() == SCALARS[value]


@pytest.mark.parametrize("text", [KERNEL_METADATA, *map(embed_value, SCALARS)])
def test_note_round_trips_through_yaml(text):
    assert pack_yaml(format_metadata(pack_yaml(text))) == pack_yaml(text)


@requires_llvm
def test_notes_match_llvm():
    texts = [KERNEL_METADATA, *map(embed_value, SCALARS)]
    texts += [format_metadata(pack_yaml(text)) for text in texts]
    source = "".join(f".amdgpu_metadata\n{text}.end_amdgpu_metadata\n" for text in texts)
    llvm_object = read_elf(assemble_with_llvm(source, "gfx900"))
    assert [note for _, note in llvm_object.iterate_notes()] == list(map(pack_yaml, texts))
    assert llvm_object.contents.sections[1].data == b"".join(pack_note(METADATA, pack_yaml(text)) for text in texts)


def test_fast_parser_matches_locating_parser():
    rng, fast_path_count = random.Random(1), 0
    for _ in range(3000):
        text = embed_value("".join(rng.choices([*"0019abefxoXBE_-+. ,:[]'#", "True", "FALSE"], k=rng.randint(1, 5))))
        fast_path_count += parse_yaml_fast(text) is not None
        assert try_pack_yaml(text) == try_pack_yaml(f"# The ! disables the fast parser.\n{text}"), text
    assert fast_path_count > 1500


@pytest.mark.parametrize(
    ("old", "new", "line", "column", "expected_text"),
    [
        ("global_buffer", "global_bufer", 14, 44, "cannot be global_bufer did you mean global_buffer?"),
        (".sgpr_count", ".sgpr_cont", 10, 4, "did you mean .sgpr_count?"),
        ("    .symbol: k.kd\n", "", 3, 4, "an entry of amdhsa.kernels is missing the required key .symbol"),
        ("vgpr_count: 4", "vgpr_count: four", 11, 17, ".vgpr_count must be an integer, not four"),
        ("vgpr_count: 4", "vgpr_count:", 11, 16, ".vgpr_count must be an integer, but it is empty"),
        ("name: k", "name: 12", 3, 11, "write !str 12"),
        ("true", "1", 14, 88, ".is_const must be true or false"),
        ("[1, 2]", "[1]", 1, 16, "must have 2 entries"),
        ("[1, 2]", "*version", 1, 16, "alias"),
        (".vgpr_count", ".sgpr_count", 11, 4, "specified twice"),
        ("    .symbol", "   .symbol", 4, 3, "indentation"),
        ("true}", "true", 15, 0, "expected a key or }"),
        ("[1, 2]", "[1, [2] 3]", 1, 24, "expected a comma or ]"),
        ("k.kd", "a: b", 4, 14, "not valid YAML"),
        ("k.kd", "k\x01", 4, 14, "control character"),
        ("k.kd", "k\udc80", 4, 13, "not UTF-8"),
        ("...", "---\na: 1", 16, 0, "one YAML document"),
        ("[1, 2]", f"[{'1,' * 2_000_000}]", 0, 0, "2,000,000 values"),
        ("[1, 2]", "[" * 500, 1, 47, "nested"),
        (" [1, 2]", "\n  " + "- " * 100_000, 2, 64, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_error_location(old, new, line, column, expected_text):
    with pytest.raises(MetadataError) as raised:
        parse_metadata(KERNEL_METADATA.replace(old, new))
    assert (raised.value.line, raised.value.column) == (line, column)
    assert expected_text in f"{raised.value.message} {raised.value.hint}"


def test_mutated_yaml_is_rejected_or_round_trips():
    rng, accepted_count = random.Random(2), 0
    for _ in range(1000):
        text = list(KERNEL_METADATA)
        for _ in range(rng.randint(1, 3)):
            text[rng.randrange(len(text))] = rng.choice(["", *"\n\t\r {}[]:,-?'\"!&*|>%#1é\0"])
        if note := try_pack_yaml("".join(text)):
            accepted_count += 1
            assert pack_yaml(format_metadata(note)) == note
    assert 0 < accepted_count < 1000


def test_mutated_note_is_rejected_or_round_trips():
    rng, rejected_count = random.Random(3), 0
    for _ in range(1000):
        note = bytearray(pack_yaml(KERNEL_METADATA))
        note[rng.randrange(len(note))] = rng.randrange(256)
        try:
            assert pack_yaml(format_metadata(bytes(note))) == note
        except Rejected:
            rejected_count += 1
    assert 0 < rejected_count < 1000


@pytest.mark.parametrize(
    "note", [b"\x81\xa1a" + b"\x91" * 900 + b"\x01", b"\xdd\xff\xff\xff\xff", msgpack.packb({"a": b""})]
)
def test_note_without_yaml_representation_is_rejected(note):
    with pytest.raises(Rejected):
        format_metadata(note)


def test_invalid_messagepack_error_has_a_reason():
    with pytest.raises(Rejected, match="the metadata note is malformed: invalid MessagePack"):
        format_metadata(b"\xc1")


ARGUMENT_BLOCK = "    .args:\n      - .size: 8\n        .offset: 0\n        .value_kind: by_value\n        .name: a\n"
KERNEL_ENTRY = KERNEL_METADATA.partition("kernels:\n")[2].partition("    .args")[0] + ARGUMENT_BLOCK
BLOCK_METADATA = f"---\namdhsa.kernels:\n{KERNEL_ENTRY * 2}amdhsa.version: [1, 2]\n...\n"


def test_kernels_share_an_equal_argument_list():
    first, second = parse_metadata(BLOCK_METADATA)["amdhsa.kernels"]
    assert first[".args"] is second[".args"]
    assert first[".args"] == [{".name": "a", ".offset": 0, ".size": 8, ".value_kind": "by_value"}]


def test_argument_cache_does_not_change_the_result(monkeypatch):
    rng = random.Random(0)
    insertions = ["\n", "# c\n", "  ", "- ", "'", '"', "|+\n", ">\n", "[", "]", "x: |\n", ".args:\n", ARGUMENT_BLOCK]
    insertions += ["        .type_name: |+\n          t\n\n", "    .args: extracted-block\n", "x:\n", "...\n", "x: >\n"]
    texts = [BLOCK_METADATA.replace(".name: a\n", ".name: a\n        x: |\n")]
    for _ in range(300):
        lines = BLOCK_METADATA.splitlines(keepends=True)
        for _ in range(rng.randrange(1, 3)):
            index = rng.choice([15, 16, 18, 19, 34, 35, rng.randrange(len(lines))]) - 2
            lines[index] = " " * rng.choice([0, 0, 4, 8]) + rng.choice(insertions) + lines[index]
        texts.append("".join(lines))
    actual = list(map(try_pack_yaml, texts))
    monkeypatch.setattr("amdgpu_core.objects.metadata.document.extract_blocks", lambda text, key: (text, []))
    assert actual == list(map(try_pack_yaml, texts))
    assert len(set(actual)) > 10
