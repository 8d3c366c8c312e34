"""`format_metadata` does not reparse YAML that the writer reports as simple, so such YAML must always round-trip."""

import random

import pytest

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.metadata.document import pack_document, parse_metadata
from amdgpu_core.objects.metadata.hsa_schema import HSA_METADATA
from amdgpu_core.objects.metadata.schema import ANY_VALUE
from amdgpu_core.objects.metadata.yaml_writer import convert_to_yaml

WORDS = ["null", "Null", "NULL", "True", "FALSE", "yes", "no", "y", ".inf", ".NaN", "e5", "x1", "1_0", "0o", "<<", "~"]
WORDS += ["---", "...", "2001-01-01", "1:30", "a", "_", ".", "kd", *" !#$%&'()*+,-/:<=>?@[]^`{|}"]


def generate_scalar(rng):
    if rng.random() < 0.2:
        return rng.choice([True, False, 0, 1, -1, 8, 2**64 - 1, -(2**63), [], {}])
    return "".join(rng.choices(WORDS, k=rng.choice([1, 1, 2, 3])))


def generate_node(rng, depth):
    if depth and rng.random() < 0.7:
        return generate_scalar(rng)
    if depth and rng.random() < 0.5:
        return [generate_node(rng, depth + 1) for _ in range(rng.randint(1, 3))]
    return {
        key: generate_node(rng, depth + 1)
        for key in sorted({str(generate_scalar(rng)) for _ in range(rng.randint(1, 3))})
    }


def test_simple_yaml_round_trips():
    rng = random.Random(1)
    formatted_documents = [
        (document, *convert_to_yaml(pack_document(document), ANY_VALUE))
        for document in (generate_node(rng, 0) for _ in range(1500))
    ]
    simple_documents = [(document, text) for document, text, is_simple in formatted_documents if is_simple]
    assert len(simple_documents) > 1000
    for document, text in simple_documents:
        assert pack_document(parse_metadata(text, ANY_VALUE)) == pack_document(document), text


@pytest.mark.parametrize(
    "document", [{1: 1}, {"k" * 2000: 1}, {"a": 1.5}, {"a": None}, {"a": "12"}, {"a": "é"}, {"b": 1, "a": 1}]
)
def test_document_is_not_simple(document):
    assert not convert_to_yaml(pack_document(document), ANY_VALUE)[1]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"\x81\xa1a\xcc\x01", id="long integer"),
        pytest.param(b"\x81\xd9\x01a\x01", id="long string"),
        pytest.param(b"\xde\x00\x01\xa1a\x01", id="long mapping"),
        pytest.param(b"\x81\xa1a\xdc\x00\x00", id="long empty list"),
        pytest.param(b"\x82\xa1a\x01\xa1a\x01", id="repeated key"),
        pytest.param(b"\x81\xa1a\x01\x01", id="trailing byte"),
    ],
)
def test_encoding_is_not_simple(content):
    assert not convert_to_yaml(content, ANY_VALUE)[1]


def test_list_item_is_not_taken_for_a_key_with_the_same_bytes():
    text, is_simple = convert_to_yaml(pack_document({"a": ["a"], "b": {"a": ["a"]}}), ANY_VALUE)
    assert (text, is_simple) == ("---\na:\n  - a\nb:\n  a:\n    - a\n...\n", True)


def test_mutated_metadata_is_simple_only_if_it_round_trips():
    counts = ("group_segment_fixed_size", "kernarg_segment_align", "kernarg_segment_size", "max_flat_workgroup_size")
    counts += ("private_segment_fixed_size", "sgpr_count", "vgpr_count", "wavefront_size")
    kernel = {f".{name}": 300 for name in counts} | {".name": "k", ".symbol": "k.kd", ".language_version": [2, 0]}
    kernel[".args"] = [{".is_const": True, ".offset": 0, ".size": 8, ".value_kind": "by_value"}] * 2
    original = pack_document({"amdhsa.kernels": [dict(sorted(kernel.items()))], "amdhsa.version": [1, 2]})
    assert convert_to_yaml(original, HSA_METADATA)[1]
    simple_count = 0
    for offset in range(len(original)):
        for byte in (original[offset] + 1, original[offset] - 1, 0x80, 0x90, 0xC2, 0xDF):
            content = original[:offset] + bytes([byte % 256]) + original[offset + 1 :]
            try:
                text, is_simple = convert_to_yaml(content, HSA_METADATA)
            except Rejected:
                continue
            assert not is_simple or pack_document(parse_metadata(text)) == content
            simple_count += is_simple
    assert simple_count > 50
