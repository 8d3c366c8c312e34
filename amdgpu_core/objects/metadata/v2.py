"""The metadata of code object version 2. Its note contains YAML, which LLVM validates and emits in a fixed style."""

import re
from collections.abc import Iterator
from typing import Any

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.metadata.document import parse_metadata
from amdgpu_core.objects.metadata.schema import (
    BOOLEAN,
    INTEGER,
    RAW_STRING,
    Schema,
    make_enum_schema,
    make_list_schema,
    make_mapping_schema,
)
from amdgpu_core.objects.metadata.yaml_writer import format_yaml


def _make_closed_schema(required_count: int, **fields: Schema) -> Schema:
    """Return a schema that allows only `fields`, in output order, and requires the first `required_count`."""
    schema = make_mapping_schema({}, fields)
    schema.required, schema.rejects_unknown_keys = tuple(fields)[:required_count], True
    return schema


_INTEGERS = make_list_schema(INTEGER)
_ACCESS = make_enum_schema("Default", "ReadOnly", "WriteOnly", "ReadWrite")
_ARGUMENT = _make_closed_schema(
    0,
    Name=RAW_STRING,
    TypeName=RAW_STRING,
    Size=INTEGER,
    Align=INTEGER,
    ValueKind=make_enum_schema(
        *("ByValue", "GlobalBuffer", "DynamicSharedPointer", "Sampler", "Image", "Pipe", "Queue", "HiddenNone"),
        *("HiddenGlobalOffsetX", "HiddenGlobalOffsetY", "HiddenGlobalOffsetZ", "HiddenPrintfBuffer"),
        *("HiddenHostcallBuffer", "HiddenDefaultQueue", "HiddenCompletionAction", "HiddenMultiGridSyncArg"),
    ),
    ValueType=make_enum_schema("Struct", "I8", "U8", "I16", "U16", "F16", "I32", "U32", "F32", "I64", "U64", "F64"),
    PointeeAlign=INTEGER,
    AddrSpaceQual=make_enum_schema("Private", "Global", "Constant", "Local", "Generic", "Region"),
    AccQual=_ACCESS,
    ActualAccQual=_ACCESS,
    IsConst=BOOLEAN,
    IsRestrict=BOOLEAN,
    IsVolatile=BOOLEAN,
    IsPipe=BOOLEAN,
)
_ARGUMENT.required = ("Size", "Align", "ValueKind")
_CODE_PROPERTIES = _make_closed_schema(
    5,
    KernargSegmentSize=INTEGER,
    GroupSegmentFixedSize=INTEGER,
    PrivateSegmentFixedSize=INTEGER,
    KernargSegmentAlign=INTEGER,
    WavefrontSize=INTEGER,
    NumSGPRs=INTEGER,
    NumVGPRs=INTEGER,
    MaxFlatWorkGroupSize=INTEGER,
    IsDynamicCallStack=BOOLEAN,
    IsXNACKEnabled=BOOLEAN,
    NumSpilledSGPRs=INTEGER,
    NumSpilledVGPRs=INTEGER,
)
_DEBUG_REGISTERS = ("ReservedFirstVGPR", "PrivateSegmentBufferSGPR", "WavefrontPrivateSegmentOffsetSGPR")
_KERNEL = _make_closed_schema(
    2,
    Name=RAW_STRING,
    SymbolName=RAW_STRING,
    Language=RAW_STRING,
    LanguageVersion=_INTEGERS,
    Attrs=_make_closed_schema(
        0, ReqdWorkGroupSize=_INTEGERS, WorkGroupSizeHint=_INTEGERS, VecTypeHint=RAW_STRING, RuntimeHandle=RAW_STRING
    ),
    Args=make_list_schema(_ARGUMENT),
    CodeProps=_CODE_PROPERTIES,
    DebugProps=_make_closed_schema(
        0, DebuggerABIVersion=_INTEGERS, ReservedNumVGPRs=INTEGER, **dict.fromkeys(_DEBUG_REGISTERS, INTEGER)
    ),
)
V2_METADATA = _make_closed_schema(
    1, Version=_INTEGERS, Printf=make_list_schema(RAW_STRING), Kernels=make_list_schema(_KERNEL)
)

_NO_REGISTER = 0xFFFF
_VALUE_COLUMN = 17
_ESCAPES = dict(zip('\0\a\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029', '0abtnvfre"\\N_LP', strict=True))
_NON_STRING_PATTERN = (
    r"null|Null|NULL|~|true|True|TRUE|false|False|FALSE|\.(?:nan|NaN|NAN)|0o[0-7]+|0x[0-9a-fA-F]+"
    r"|[-+]?(?:\.(?:inf|Inf|INF)|(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
)


def pack_v2(document: dict[str, Any]) -> bytes:
    """Return the note content for `document`, which must conform to V2_METADATA."""
    return "\n".join(["---", *_format_mapping(document, V2_METADATA), "...", ""]).encode()


def unpack_v2(content: bytes) -> Any:
    return parse_metadata(content.rstrip(b"\0").decode("utf-8", "surrogateescape"), V2_METADATA)


def unpack_v2_leniently(content: bytes) -> Any:
    """Parse `content`, without a schema if validation fails, as it does for the keys of the earliest compilers."""
    try:
        return unpack_v2(content)
    except Rejected:
        return parse_metadata(content.rstrip(b"\0").decode("utf-8", "surrogateescape"), Schema(dict))


def format_v2_metadata(content: bytes) -> str:
    """Return YAML for `.amd_amdgpu_hsa_metadata` that reassembles to `content`. Raise Rejected if no YAML does."""
    document = unpack_v2(content)
    if pack_v2(document) != content:
        raise Rejected("the metadata is not in canonical form, so reassembly would change it", code="metadata")
    return format_yaml(document)


def _format_mapping(node: dict[str, Any], schema: Schema) -> Iterator[str]:
    """Yield the lines of `node`. Omit optional keys with default values, and ValueType, which no runtime reads."""
    for key, field in schema.fields.items():
        value: Any = node.get(key, dict.fromkeys(field.required, 0) if field is _CODE_PROPERTIES else None)
        is_default = value in (None, _NO_REGISTER) if key in _DEBUG_REGISTERS else not value or key == "ValueType"
        if is_default and key not in schema.required:
            continue
        if field.kind is dict:
            nested_lines = list(_format_mapping(value, field))
        elif field.item and field is not _INTEGERS:
            entries = [
                list(_format_mapping(item, field.item)) if field.item.fields else [_format_value(item)]
                for item in value
            ]
            nested_lines = [("  " if index else "- ") + line for entry in entries for index, line in enumerate(entry)]
        else:
            yield f"{key}: ".ljust(_VALUE_COLUMN) + _format_value(value)
            continue
        if nested_lines:
            yield from (f"{key}:", *(f"  {line}" for line in nested_lines))


def _format_value(value: Any) -> str:
    if isinstance(value, list):
        return f"[ {', '.join(map(str, value))} ]"
    if not isinstance(value, str):
        return str(value).lower()
    if re.search("[^\t -~]", value):
        return '"' + "".join(map(_escape_character, value)) + '"'
    if re.fullmatch(r"[\w^.](?:[\w^.,\t -]*[\w^.,-])?", value) and not re.fullmatch(_NON_STRING_PATTERN, value):
        return value
    return "'" + value.replace("'", "''") + "'"


def _escape_character(character: str) -> str:
    if character in _ESCAPES:
        return f"\\{_ESCAPES[character]}"
    return f"\\x{ord(character):02X}" if character < " " or "\x7f" <= character < "\xa0" else character
