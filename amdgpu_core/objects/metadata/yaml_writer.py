"""Converts MessagePack to YAML that both yaml_reader.py and LLVM can parse.

The kernels of a file repeat most entries, so the writer builds no document: it looks each entry up by its bytes.
"""

from collections.abc import Iterable
from typing import Any, Final, final

import msgpack

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.metadata.schema import ANY_VALUE, Schema
from amdgpu_core.objects.metadata.yaml_reader import parse_scalar
from amdgpu_core.support import limits
from amdgpu_core.support.native import Chars, has_bytes_at, i64, load_dword, no_gc, slice_bytes

_UNESCAPED_CHARACTERS = frozenset(map(chr, range(ord(" "), ord("~") + 1))) - set('"\\;/')
"""A semicolon would start an assembler comment or a macro substitution."""
_MAX_SIMPLE_KEY_LENGTH: Final = 128
_RECENT_ENTRY_COUNT: Final = 1021
"""A prime, since the hash is a remainder."""

# The first bytes of MessagePack's formats. One that has several sizes is followed by the larger ones.
_FIXMAP: Final = 0x80
_FIXARRAY: Final = 0x90
_FIXSTR: Final = 0xA0
_NIL: Final = 0xC0
_TRUE: Final = 0xC3
_FLOAT32: Final = 0xCA
_INT64: Final = 0xD3
_STR8: Final = 0xD9
_ARRAY16: Final = 0xDC
_MAP16: Final = 0xDE
_NEGATIVE_FIXINT: Final = 0xE0


def format_yaml(document: Any) -> str:
    """Return the YAML of the mapping `document`. Raises Rejected."""
    return format_yaml_documents([document])[0]


def format_yaml_documents(documents: Iterable[Any]) -> list[str]:
    """Apply `format_yaml` to each of `documents`, converting the entries that they share only once."""
    contents = [msgpack.packb(document, unicode_errors="surrogatepass") for document in documents]
    writer: _YamlWriter = _YamlWriter(b"".join(contents))
    return [writer.format_document(ANY_VALUE) for _ in contents]


def convert_to_yaml(content: bytes, schema: Schema) -> tuple[str, bool]:
    """Return the YAML of the MessagePack mapping `content`, and whether the YAML is simple. Raises Rejected.

    Simple YAML conforms to `schema`, and parses back to `content`. It has only short string keys in ascending order,
    and only integers, booleans and strings without tags or escapes, which `content` has in their shortest formats.
    """
    writer: _YamlWriter = _YamlWriter(content)
    text: str = writer.format_document(schema)
    return text, writer.is_simple and writer.document_end == len(content)


@final
@no_gc
class _Entry:
    """A key with its value, or an item of a list."""

    encoding: bytes
    parent_schema: Schema
    key: str
    """Empty unless the key is a string."""
    key_size: i64
    """In bytes; 0 in a list."""
    text: str
    """Without the value if that is a collection with entries of its own."""
    schema: Schema
    """The value's schema."""
    is_required: bool


@final
class _YamlWriter:
    content: bytes
    size: i64
    document_end: i64
    chunks: list[str]
    recent_entries: list[_Entry | None]
    """By a hash of their last bytes. Looking here first saves creating the key for `entry_caches`."""
    entry_caches: dict[Schema, dict[bytes, _Entry]]
    """For each schema of a collection, the entries by their bytes. A key alone stands for an entry without a value."""
    value_cache: dict[bytes, tuple[Any, str]]
    packer: Any
    max_indent_length: i64
    is_simple: bool

    def __init__(self, content: bytes) -> None:
        self.content, self.size, self.is_simple = content, len(content), True
        self.chunks, self.entry_caches, self.value_cache = [], {}, {}
        self.document_end, self.recent_entries = 0, [None] * _RECENT_ENTRY_COUNT
        self.packer, self.max_indent_length = msgpack.Packer(unicode_errors="surrogatepass"), 2 * limits.METADATA_DEPTH

    def format_document(self, schema: Schema) -> str:
        """Return the YAML of the next document, which must be a mapping with entries."""
        start: i64 = self.document_end
        if not _is_mapping_format(self._read_integer(start, 1)) or self._skip_scalar(start) != start:
            raise Rejected("the metadata is not a mapping", code="metadata")
        self.chunks = []
        self.document_end = self.write_collection(start, schema, "---\n", "\n")
        self.chunks.append("\n...\n")
        return "".join(self.chunks)

    def write_collection(self, offset: i64, schema: Schema, prefix: str, indent: str) -> i64:
        """Write the collection at `offset`. Its first line starts with `prefix`, and the others with `indent`.

        Return the offset of its end.
        """
        if len(indent) > self.max_indent_length:
            raise Rejected(f"the metadata is nested more than {limits.METADATA_DEPTH} deep", code="metadata")
        if len(indent) + 2 > self.max_indent_length:  # An empty collection in this one would be too deep to parse.
            self.is_simple = False
        first_byte: i64 = self._read_integer(offset, 1)
        is_mapping: bool = _is_mapping_format(first_byte)
        count_size: i64 = 0 if first_byte < _FIXSTR else 2 << (first_byte & 1)
        count: i64 = self._read_integer(offset + 1, count_size) if count_size else first_byte & 15
        offset += 1 + count_size
        nested_indent: str = ""
        previous_key: str = ""
        required_count: i64 = 0
        _: i64
        for _ in range(count):
            value_offset: i64 = self._skip_scalar(offset) if is_mapping else offset
            end: i64 = self._skip_scalar(value_offset)
            if is_mapping and value_offset == offset:
                raise Rejected("the metadata has a collection as a key", code="metadata")
            entry: _Entry = self._get_entry(schema, offset, value_offset, end)
            self.chunks.append(prefix)
            self.chunks.append(entry.text)
            if end == value_offset:
                nested_indent = nested_indent or indent + "  "
                end = self.write_collection(end, entry.schema, nested_indent if is_mapping else " ", nested_indent)
            if is_mapping and not previous_key < entry.key:
                self.is_simple = False
            offset, prefix, previous_key = end, indent, entry.key
            required_count += entry.is_required
        is_shortest: bool = not count_size or count > (15 if count_size == 2 else 0xFFFF)
        if not (is_shortest and _accepts_collection(schema, is_mapping, count, required_count)):
            self.is_simple = False
        return offset

    def _read_integer(self, offset: i64, size: i64) -> i64:
        """Return the big-endian unsigned integer at `offset`."""
        self._require_size(offset + size)
        chars: Chars = self.content
        value: i64 = 0
        index: i64
        for index in range(offset, offset + size):
            value = value << 8 | chars[index]
        return value

    def _require_size(self, size: i64) -> None:
        if size > self.size:
            raise Rejected(f"the metadata is truncated at offset {self.size:#x}", code="metadata")

    def _skip_scalar(self, offset: i64) -> i64:
        """Return the end of the scalar or empty collection at `offset`, or `offset` for any other collection."""
        first_byte: i64 = self._read_integer(offset, 1)
        size: i64 = 0
        if _FIXSTR <= first_byte < _NIL:
            size = first_byte - _FIXSTR
        elif _FIXMAP <= first_byte < _FIXSTR:
            if first_byte & 15:
                return offset
        elif _FLOAT32 <= first_byte <= _INT64:
            size = 1 << (first_byte & 3)
        elif _STR8 <= first_byte < _ARRAY16:
            size = 1 << first_byte - _STR8
            size += self._read_integer(offset + 1, size)
        elif _ARRAY16 <= first_byte < _NEGATIVE_FIXINT:
            size = 2 << (first_byte & 1)
            if self._read_integer(offset + 1, size):
                return offset
        elif _TRUE < first_byte < _NEGATIVE_FIXINT:
            raise Rejected("the metadata contains binary data, which has no YAML representation", code="metadata")
        self._require_size(offset + 1 + size)
        return offset + 1 + size

    def _get_entry(self, schema: Schema, start: i64, value_offset: i64, end: i64) -> _Entry:
        """The key extends from `start` to `value_offset`, and the value from there to `end`. Either may be empty."""
        index: i64 = (load_dword(self.content, end - 4) + end - start) % _RECENT_ENTRY_COUNT if end - start >= 4 else 0
        entry: _Entry | None = self.recent_entries[index]
        if (
            entry is None
            or entry.parent_schema is not schema
            or entry.key_size != value_offset - start
            or len(entry.encoding) != end - start
            or not has_bytes_at(self.content, start, entry.encoding, end - start)
        ):
            entry = self.recent_entries[index] = self._convert_entry(schema, start, value_offset, end)
        return entry

    def _convert_entry(self, schema: Schema, start: i64, value_offset: i64, end: i64) -> _Entry:
        entries: dict[bytes, _Entry] = self.entry_caches.get(schema) or self.entry_caches.setdefault(schema, {})
        # In a list, a scalar has the bytes that a key alone has in a mapping, so the key's size tells them apart.
        encoding: bytes = slice_bytes(self.content, start, end)
        entry: _Entry | None = entries.get(encoding)
        if entry is not None and entry.key_size == value_offset - start:
            return entry
        entry = _Entry.__new__(_Entry)
        entry.encoding, entry.parent_schema, entry.key_size = encoding, schema, value_offset - start
        if value_offset < end:
            key_entry: _Entry = self._get_entry(schema, start, value_offset, value_offset)
            value, text = self._convert_scalar(value_offset, end)
            entry.key, entry.text, entry.schema = key_entry.key, f"{key_entry.text} {text}", key_entry.schema
            entry.is_required = key_entry.is_required
            self.is_simple = self.is_simple and _accepts_scalar(entry.schema, value)
        elif start < end:
            key, text = self._convert_scalar(start, end)
            entry.key, entry.text = key if type(key) is str else "", f"{text}:"
            entry.schema = schema.fields.get(entry.key, ANY_VALUE)
            entry.is_required = entry.key in schema.required
            if len(entry.key) > _MAX_SIMPLE_KEY_LENGTH or (schema.rejects_unknown_keys and key not in schema.fields):
                self.is_simple = False
        else:
            entry.key, entry.text, entry.schema, entry.is_required = "", "-", schema.item or ANY_VALUE, False
        entries[encoding] = entry
        return entry

    def _convert_scalar(self, start: i64, end: i64) -> tuple[Any, str]:
        """Return the value of the scalar from `start` to `end`, and its text."""
        encoding: bytes = slice_bytes(self.content, start, end)
        converted = self.value_cache.get(encoding)
        if converted is None:
            try:
                value = msgpack.unpackb(encoding, unicode_errors="surrogatepass")
            except ValueError:
                raise Rejected(f"the metadata has an invalid value at offset {start:#x}", code="metadata") from None
            converted = self.value_cache[encoding] = value, self._format_scalar(value)
            self.is_simple = self.is_simple and self.packer.pack(value) == encoding
        return converted

    def _format_scalar(self, value: Any) -> str:
        if isinstance(value, str):
            return self._format_string(value)
        if isinstance(value, bool):
            return "true" if value else "false"
        self.is_simple = self.is_simple and isinstance(value, (int, dict, list))
        return '!nil ""' if value is None else repr(value)

    def _format_string(self, text: str) -> str:
        is_plain = _is_plain_scalar(text)
        # Most distinct strings are names, and no boolean or number that starts with a letter is as long.
        is_name = is_plain and len(text) > len("infinity") and text[0] != "."
        tag = "" if is_name or parse_scalar(text) is text else "!str "
        escaped = text if is_plain else _escape_string(text)
        self.is_simple = self.is_simple and not tag and escaped == text
        return tag + text if is_plain else f'{tag}"{escaped}"'


def _is_mapping_format(first_byte: i64) -> bool:
    return _FIXMAP <= first_byte < _FIXARRAY or _MAP16 <= first_byte < _NEGATIVE_FIXINT


def _accepts_collection(schema: Schema, is_mapping: bool, count: i64, required_count: i64) -> bool:
    if schema.kind is not None and schema.kind is not (dict if is_mapping else list):
        return False
    return required_count == len(schema.required) and (not schema.length or count == schema.length)


def _accepts_scalar(schema: Schema, value: Any) -> bool:
    if type(value) is dict or type(value) is list:
        return _accepts_collection(schema, type(value) is dict, 0, 0)
    return (schema.kind is None or schema.kind is type(value)) and (not schema.choices or value in schema.choices)


def _is_plain_scalar(text: str) -> bool:
    """Return whether `text` matches `[A-Za-z_.][\\w.-]*( \\w+)*` in ASCII, and starts with neither `..` nor `.end_`."""
    if not text.isascii() or text.startswith(("-", "..", ".end_")):
        return False
    words: list[str] = text.split(" ")
    for word in words[1:]:
        if not (word and f"_{word}".isidentifier()):
            return False
    return words[0].replace(".", "_").replace("-", "_").isidentifier()


def _escape_string(text: str) -> str:
    """A slash is escaped only where it would start an assembler comment."""
    if _UNESCAPED_CHARACTERS.issuperset(text):
        return text
    return "".join(
        [
            char
            if char in _UNESCAPED_CHARACTERS or (char == "/" and not text.startswith(("/", "*"), next_index))
            else _escape_character(char)
            for next_index, char in enumerate(text, 1)
        ]
    )


def _escape_character(char: str) -> str:
    code = ord(char)
    return f"\\x{code:02x}" if code < 0x100 else f"\\U{code:08x}"
