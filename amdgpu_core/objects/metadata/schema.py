"""Metadata schemas, and the traversal that converts the scalars of a document, validates it and sorts its keys."""

from collections.abc import Mapping
from typing import Any, final

from amdgpu_core.diagnostics import nearest
from amdgpu_core.objects.metadata.yaml_reader import NodePath, TaggedScalar, parse_scalar
from amdgpu_core.support import limits
from amdgpu_core.support.native import i64, python_class, python_function

_TYPE_DESCRIPTIONS = {
    dict: "a mapping",
    list: "a list",
    int: "an integer",
    bool: "true or false",
    str: "a string",
    float: "a number",
}
_KEY_ORDER = (int, type(None), bool, float, str)
_FLOAT32_MIN, _FLOAT32_MAX = 2.0**-126, (2 - 2.0**-23) * 2.0**127
_INT64_MIN, _UINT64_MAX = -(2**63), 2**64 - 1


@final
class Schema:
    """The constraints on one node."""

    kind: Any
    """The node's Python type, or None for any type."""
    choices: Any
    fields: dict[Any, Schema]
    required: tuple[str, ...]
    rejects_unknown_keys: bool
    """Whether a key that is not in `fields` is an error."""
    item: Schema | None
    length: i64
    """The required length of a list, or 0 for any length."""

    def __init__(self, kind: type | None) -> None:
        self.kind = kind
        self.choices = self.item = None
        self.fields, self.required = {}, ()
        self.rejects_unknown_keys, self.length = False, 0


@python_function
def make_enum_schema(*choices: str) -> Schema:
    schema = Schema(str)
    schema.choices = frozenset(choices)
    return schema


def make_list_schema(item: Schema, length: int = 0) -> Schema:
    schema = Schema(list)
    schema.item, schema.length = item, length
    return schema


def make_mapping_schema(required: Mapping[str, Schema], optional: Mapping[str, Schema]) -> Schema:
    schema = Schema(dict)
    schema.fields, schema.required = {**required, **optional}, tuple(required)
    return schema


ANY_VALUE, INTEGER, BOOLEAN, STRING = Schema(None), Schema(int), Schema(bool), Schema(str)
RAW_STRING = Schema(str)
"""A string that is not converted, even if it has the syntax of a number or boolean."""


class Float32(float):
    """A float that LLVM would pack in 32 bits. msgpack's own option applies to the whole document."""


@python_class
class SchemaError(Exception):
    def __init__(self, message: str, hint: str = "", path: NodePath = (), is_key_error: bool = False) -> None:
        self.message = message
        self.hint = hint
        self.path = path
        self.is_key_error = is_key_error


def validate_document(node: Any, schema: Schema, scalar_cache: dict[str, Any], depth: i64) -> Any:
    """Validate and convert `node`, modifying its lists and mappings in place. Raise SchemaError if it is invalid.

    `scalar_cache` maps the text of a scalar to its converted value.
    """
    node_type = type(node)
    if node_type is dict or node_type is list:
        if depth >= limits.METADATA_DEPTH:
            raise SchemaError(f"is nested more than {limits.METADATA_DEPTH} deep")
        if schema.kind is node_type or schema.kind is None:
            if node_type is dict:
                return _validate_mapping(node, schema, scalar_cache, depth + 1)
            return _validate_list(node, schema, scalar_cache, depth + 1)
        raise SchemaError(
            f"must be {_TYPE_DESCRIPTIONS[schema.kind]}, but it is {_TYPE_DESCRIPTIONS[node_type] if node else 'empty'}"
        )
    if node_type is str and (schema is RAW_STRING or (schema.choices and node in schema.choices)):
        return node
    value = _convert_scalar(node, scalar_cache)
    if schema.kind is None:
        return value
    if type(value) is str and schema.kind is not str:
        value = parse_scalar(value)
    if type(value) is not schema.kind:
        scalar = node.value if node_type is TaggedScalar else node
        hint = f"write !str {scalar} to keep it a string" if schema.kind is str else ""
        raise SchemaError(f"must be {_TYPE_DESCRIPTIONS[schema.kind]}, not {scalar}", hint)
    if schema.choices and value not in schema.choices:
        hint = nearest(str(value), schema.choices) or f"the valid values are {', '.join(sorted(schema.choices))}"
        raise SchemaError(f"cannot be {value}", hint)
    return value


def _convert_scalar(node: Any, scalar_cache: dict[str, Any]) -> Any:
    node_type = type(node)
    if node_type is str:
        value = scalar_cache.get(node)
        if value is None:
            value = scalar_cache[node] = _narrow_float(parse_scalar(node))
        return value
    if node_type is bool or (node_type is int and _INT64_MIN <= node <= _UINT64_MAX):
        return node
    if node_type is TaggedScalar:
        return _narrow_float(node.value)
    raise SchemaError("must be parsed by parse_yaml_with_locations")  # `parse_metadata` retries with that parser


def _narrow_float(value: Any) -> Any:
    return Float32(value) if type(value) is float and _FLOAT32_MIN <= abs(value) <= _FLOAT32_MAX else value


def _validate_list(node: list[Any], schema: Schema, scalar_cache: dict[str, Any], depth: i64) -> list[Any]:
    if schema.length and len(node) != schema.length:
        raise SchemaError(f"must have {schema.length} entries, not {len(node)}")
    index: i64 = 0
    try:
        for index in range(len(node)):
            node[index] = validate_document(node[index], schema.item or ANY_VALUE, scalar_cache, depth)
    except SchemaError as error:
        error.path = (index, *error.path)
        raise
    return node


def _validate_mapping(node: dict[Any, Any], schema: Schema, scalar_cache: dict[str, Any], depth: i64) -> dict[Any, Any]:
    fields = schema.fields
    previous_key: Any = ""
    has_string_keys: bool = True
    is_sorted: bool = True
    for key, value in node.items():
        field: Schema | None = fields.get(key)
        if field is None and schema.rejects_unknown_keys:
            raise SchemaError("is not a known key", nearest(str(key), fields), (key,), True)
        is_string_key: bool = field is not None or type(_convert_scalar(key, scalar_cache)) is str
        has_string_keys = has_string_keys and is_string_key and type(key) is str
        is_sorted = is_sorted and has_string_keys and previous_key < key
        previous_key = key
        try:
            typed_value = validate_document(value, ANY_VALUE if field is None else field, scalar_cache, depth)
        except SchemaError as error:
            error.path = (key, *error.path)
            raise
        if typed_value is not value:
            node[key] = typed_value
    if has_string_keys:
        result = node if is_sorted else {key: node[key] for key in sorted(node)}
    else:
        result = sort_mapping({key if key in fields else _convert_scalar(key, scalar_cache): node[key] for key in node})
    if len(result) < len(node):
        raise SchemaError("has two keys with the same value")
    for required_key in schema.required:
        if required_key not in result:
            for key in node:
                if key not in fields and nearest(str(key), [required_key]):
                    message = f"is not a known key, and {required_key} is missing"
                    raise SchemaError(message, f"did you mean {required_key}?", (key,), True)
            raise SchemaError(f"is missing the required key {required_key}")
    return result


def sort_mapping(mapping: dict[Any, Any]) -> dict[Any, Any]:
    """Return a copy of `mapping` with its keys in LLVM's order: by type, then by value."""
    return {key: mapping[key] for key in sorted(mapping, key=_get_sort_key)}


def _get_sort_key(key: Any) -> tuple[int, Any]:
    return _KEY_ORDER.index(float if type(key) is Float32 else type(key)), key
