"""Converts metadata between YAML, as in a source, and MessagePack, as in a note, and validates it."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgpack

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.metadata.hsa_schema import ARGUMENT_LIST, HSA_METADATA
from amdgpu_core.objects.metadata.schema import Float32, Schema, SchemaError, validate_document
from amdgpu_core.objects.metadata.yaml_blocks import BLOCK_PLACEHOLDER, extract_blocks
from amdgpu_core.objects.metadata.yaml_reader import (
    MetadataError,
    NodePath,
    check_size_limit,
    parse_yaml_fast,
    parse_yaml_with_locations,
)
lazy from amdgpu_core.objects.metadata.unpacking import unpack_document
lazy from amdgpu_core.objects.metadata.yaml_writer import convert_to_yaml

__all__ = [
    "MetadataError",
    "format_metadata",
    "make_key_error",
    "pack_document",
    "parse_metadata",
]
_ARGUMENT_LIST_DEPTH = 3
_MAX_CACHED_BLOCK_LENGTH = 1 << 14


def parse_metadata(text: str, schema: Schema = HSA_METADATA) -> Any:
    """Return the validated document of `text`, with typed scalars and sorted keys. Raise MetadataError if invalid.

    Documents share equal argument lists, so do not modify those.
    """
    check_size_limit(text)
    with suppress(SchemaError):
        if schema is HSA_METADATA and (document := _parse_with_cached_arguments(text)):
            return document
        if isinstance(document := parse_yaml_fast(text), dict):
            return validate_document(document, schema, {}, 0)
    located_document = parse_yaml_with_locations(text)
    try:
        return validate_document(located_document.document, schema, {}, 0)
    except SchemaError as error:
        location = (located_document.keys if error.is_key_error else located_document.values).get(error.path, (0, 0, 1))
        parent_key = next((key for key in reversed(error.path) if isinstance(key, str)), "the metadata")
        subject = f"an entry of {parent_key}" if error.path and isinstance(error.path[-1], int) else parent_key
        raise MetadataError(f"{subject} {error.message}", error.hint, *location) from None


def _parse_with_cached_arguments(text: str) -> Any:
    """Parse HSA metadata, or return None. Argument lists are most of its text, and a library's kernels repeat them."""
    remaining_text, blocks = extract_blocks(text, ".args")
    document = parse_yaml_fast(remaining_text) if blocks else None
    kernels = document.get("amdhsa.kernels") if type(document) is dict else None
    if type(kernels) is not list:
        return None
    indices = [
        index
        for index, kernel in enumerate(kernels)
        if type(kernel) is dict and kernel.get(".args") == BLOCK_PLACEHOLDER
    ]
    if len(indices) != len(blocks):
        return None
    for index in indices:
        kernels[index][".args"] = []
    document = validate_document(document, HSA_METADATA, {}, 0)
    for index, block in zip(indices, blocks, strict=True):
        parse_block = _parse_arguments_cached if len(block) <= _MAX_CACHED_BLOCK_LENGTH else _parse_arguments
        document["amdhsa.kernels"][index][".args"] = parse_block(block)
    return document


def _parse_arguments(block: str) -> Any:
    return validate_document(parse_yaml_fast(block), ARGUMENT_LIST, {}, _ARGUMENT_LIST_DEPTH)


_parse_arguments_cached = lru_cache(maxsize=256)(_parse_arguments)


def format_metadata(content: bytes, parse: Callable[[str], Any] = parse_metadata) -> str:
    """Return YAML that `parse` converts back to the MessagePack `content`. Raise Rejected if no YAML does."""
    try:
        text, is_simple = convert_to_yaml(content, HSA_METADATA)
    except Rejected:
        unpack_document(content)  # msgpack has the more precise error for a malformed note
        raise
    if is_simple and parse is parse_metadata:  # simple YAML round-trips, so skip parsing it
        check_size_limit(text)
        return text
    unpack_document(content)
    if pack_document(parse(text)) != content:
        raise Rejected("the metadata is not in canonical form, so reassembly would change it", code="metadata")
    return text


def make_key_error(text: str, path: NodePath, message: str) -> MetadataError:
    """Return an error located at the last key of `path`, or else at the longest prefix of `path` found in `text`."""
    located_document = parse_yaml_with_locations(text)
    while path and path not in located_document.values:
        path = path[:-1]
    return MetadataError(message, "", *(located_document.values | located_document.keys).get(path, ()))


def pack_document(document: Any) -> bytes:
    try:
        packed: bytes = msgpack.packb(document, strict_types=True)
    except TypeError:
        return _pack_with_float32(document, msgpack.Packer())
    return packed


def _pack_with_float32(node: Any, packer: Any) -> bytes:
    if isinstance(node, dict):
        header, children = packer.pack_map_header(len(node)), [child for pair in node.items() for child in pair]
    elif isinstance(node, list):
        header, children = packer.pack_array_header(len(node)), node
    else:
        header, children = (
            msgpack.packb(node, use_single_float=True) if type(node) is Float32 else packer.pack(node),
            [],
        )
    return b"".join([header, *(_pack_with_float32(child, packer) for child in children)])
