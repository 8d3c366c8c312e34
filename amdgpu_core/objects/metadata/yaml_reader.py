"""Parses YAML as LLVM does: the type of a scalar depends only on its text, whether it is quoted or not.

There are two parsers. yaml-rs is 15 times as fast as PyYAML, but it applies YAML's type resolution and reports no
locations, so it parses only the output of `escape_scalars`. A parser on PyYAML's tokens handles other text and errors.
"""

from collections.abc import Iterator
from typing import Any
lazy import re

lazy import yaml
lazy from yaml_rs._yaml_rs import _loads as load_yaml  # its public wrapper takes a tenth of a run to import

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.metadata.yaml_escape import escape_scalars, unescape_scalars
from amdgpu_core.support import limits
from amdgpu_core.support.records import Record

type NodePath = tuple[Any, ...]
"""The keys and indices from the root of a document to a node."""

_INTEGER_PATTERN = r"(-?)(?:0[xX]([0-9a-fA-F]{1,99})|0[bB]([01]{1,99})|0o?([0-7]{1,99})|([1-9][0-9]{0,19}|0))"
_FLOAT_PATTERN = r"(?i)|\s*[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity|nan)"
_HEX_FLOAT_PATTERN = r"(?i)\s*[-+]?0x[0-9a-f]{1,40}(?:\.[0-9a-f]*)?(?:p[-+]?[0-9]{1,2})?"
_DIGITS, _FLOAT_WORDS = "0123456789", ("inf", "infinity", "nan")
_INTEGER_CHARS = _DIGITS + "abcdefoxABCDEFX"
_NUMBER_CHARS = _INTEGER_CHARS + "p+-. \t\n\r\f\v" + "".join(_FLOAT_WORDS)
_BOOLEANS = {"true": True, "false": False}


class MetadataError(Rejected):
    """An error in a metadata block. `line` and `column` are zero-based and relative to the block's text."""

    code = "metadata"

    def __init__(self, message: str, hint: str = "", line: int = 0, column: int = 0, length: int = 1) -> None:
        super().__init__(message, hint)
        self.line = line
        self.column = column
        self.length = length


class TaggedScalar(Record):
    """A scalar with an explicit type tag, such as `!str 12`."""

    value: object


class YamlLocation(Record):
    line: int
    column: int
    length: int


class LocatedDocument(Record):
    """A document with unconverted scalars, and the location of each value and key."""

    document: Any
    values: dict[NodePath, YamlLocation]
    keys: dict[NodePath, YamlLocation]


def parse_scalar(text: str) -> Any:
    """Convert `text` to an integer, boolean or float. Return `text` itself if it has the syntax of none of them."""
    if text.lstrip(" \t\n+-.")[:1] not in _DIGITS and text.lower().strip(" \t\n+-") not in _FLOAT_WORDS:
        return _BOOLEANS.get(text, text)
    if text.lower().strip(_NUMBER_CHARS):  # No number has this character, so the slow import of `re` is avoided.
        return text
    if match := re.fullmatch(_INTEGER_PATTERN, text):
        group_index = match.lastindex or 0
        value = int(match[1] + match[group_index], (16, 2, 8, 10)[group_index - 2])
        if -(1 << 63) <= value < 1 << 64:
            return value
    if re.fullmatch(_FLOAT_PATTERN, text, re.ASCII):
        return float(text or 0)
    return float.fromhex(text) if re.fullmatch(_HEX_FLOAT_PATTERN, text, re.ASCII) else text


def check_size_limit(text: str) -> None:
    if len(text) > limits.METADATA_BYTES or text.count("\n") + text.count(",") > limits.METADATA_VALUES:
        message = (
            f"the metadata exceeds the limit of {limits.METADATA_BYTES >> 20} MiB or {limits.METADATA_VALUES:,} values"
        )
        raise MetadataError(message, "split it into several blocks")


def parse_yaml_fast(text: str) -> Any:
    """Parse `text` with yaml-rs, or return None if that fails.

    Integers and booleans match LLVM's. Floats and nulls lose their source text, so `validate_document` rejects them.
    """
    text = text.rstrip(" \t")
    escaped_text = escape_scalars(text)
    if escaped_text is None:
        return None
    try:
        document = load_yaml(escaped_text, parse_datetime=False)
        return document if escaped_text is text else unescape_scalars(document)
    except ValueError, TypeError, RecursionError, ImportError:
        return None


def find_number_location(text: str, key: str) -> YamlLocation | None:
    """Return the location of the numeric value of `key` without parsing, or None unless `key` occurs exactly once."""
    key_offset = text.find(key)
    if key_offset < 0 or text.find(key, key_offset + 1) >= 0:  # unlike `count`, this stops at the second occurrence
        return None
    # Size warnings are common in published kernels, so this avoids the slow import of `re`.
    line = text[key_offset:].partition("\n")[0]
    value = line.removeprefix(f"{key}:").lstrip(" \t")
    start, length = key_offset + len(line) - len(value), len(value) - len(value.lstrip(_INTEGER_CHARS))
    return _compute_location(text, start, start + length) if length and value != line else None


def _compute_location(text: str, start: int, end: int) -> YamlLocation:
    return YamlLocation(text.count("\n", 0, start), start - text.rfind("\n", 0, start) - 1, end - start)


def parse_yaml_with_locations(text: str) -> LocatedDocument:
    # LLVM treats a tab in indentation as one space, and allows invalid UTF-8 in a comment.
    text = re.sub(r"(?m)^[ \t-]*\t", lambda indent: indent[0].replace("\t", " "), text)
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    if control_match := re.search("[\0-\b\v\f\x0e-\x1f\x7f-\x9f\ufffe\uffff]", text):
        location = _compute_location(text, *control_match.span())
        raise MetadataError(f"the metadata contains the control character {control_match[0]!r}", "", *location)
    try:
        return _YamlParser(yaml.scan(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))).parse_document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line, column = (mark.line, mark.column) if mark else (0, 0)
        last_line = text.rstrip().count("\n")
        if line > last_line and error.context_mark:  # Report the unclosed construct instead of the end of the block.
            line, column = error.context_mark.line, error.context_mark.column
        raise MetadataError(
            f"the metadata is not valid YAML: {error.problem}", error.context or "", line, column
        ) from None


class _YamlParser:
    """A recursive-descent parser for LLVM's YAML grammar, which published kernels rely on.

    Unlike in standard YAML, a flow mapping may omit the comma after a closing bracket, and may contain block sequences.
    """

    def __init__(self, tokens: Iterator[Any]) -> None:
        self._tokens = tokens
        self._values: dict[NodePath, YamlLocation] = {}
        self._keys: dict[NodePath, YamlLocation] = {}
        self._token = self._previous_token = next(tokens)

    def parse_document(self) -> LocatedDocument:
        while self._accept_token("<stream start>", "<directive>", "<document start>"):
            pass
        root = self._parse_node(())
        while self._accept_token("<document end>", "<document start>"):
            pass
        if self._token.id != "<stream end>":
            if self._previous_token.id.startswith("<document"):
                raise MetadataError(
                    "a metadata block can contain only one YAML document",
                    "start another block",
                    *self._get_token_location(),
                )
            raise self._make_expected_error("the end of the metadata")
        return LocatedDocument(root, self._values, self._keys)

    def _accept_token(self, *token_ids: str) -> Any:
        if self._token.id not in token_ids:
            return None
        self._previous_token, self._token = self._token, next(self._tokens)
        return self._previous_token

    def _get_token_location(self) -> YamlLocation:
        start, end = self._token.start_mark, self._token.end_mark
        return YamlLocation(
            start.line, start.column, max(end.column - start.column, 1) if end.line == start.line else 1
        )

    def _get_previous_token_end(self) -> YamlLocation:
        return YamlLocation(self._previous_token.end_mark.line, self._previous_token.end_mark.column, 1)

    def _make_expected_error(self, expected: str) -> MetadataError:
        is_misaligned = self._token.id.startswith("<block")
        hint = "check the indentation of this line" if is_misaligned else ""
        location = self._get_previous_token_end() if self._token.id == "<stream end>" else self._get_token_location()
        return MetadataError(f"the metadata is not valid YAML: expected {expected}", hint, *location)

    def _parse_node(self, path: NodePath, is_sequence_entry: bool = False) -> Any:
        tag = ""
        while token := self._accept_token("<anchor>", "<tag>"):
            tag = "".join(part or "" for part in token.value) if token.id == "<tag>" else tag
        location = self._values[path] = self._get_token_location()
        if token := self._accept_token("<scalar>"):
            return _convert_scalar_token(token, tag, location)
        if token := self._accept_token("<alias>"):
            raise MetadataError(f"the YAML alias *{token.value} is not supported", "repeat the value", *location)
        if len(path) >= limits.METADATA_DEPTH:
            raise MetadataError(f"the metadata is nested more than {limits.METADATA_DEPTH} deep", "", *location)
        if token := self._accept_token("<block mapping start>", "{"):
            return self._parse_mapping(path, "}" if token.id == "{" else "<block end>")
        if self._accept_token("["):
            return self._parse_flow_sequence(path)
        if self._accept_token("<block sequence start>"):
            items = self._parse_block_sequence(path)
            if not self._accept_token("<block end>"):
                raise self._make_expected_error("another entry that starts with -")
            return items
        if self._token.id == "-" and not is_sequence_entry:
            return self._parse_block_sequence(path)
        self._values[path] = self._get_previous_token_end()
        return []  # LLVM reads a missing value as an empty list.

    def _parse_block_sequence(self, path: NodePath) -> list[Any]:
        items: list[Any] = []
        while self._accept_token("-"):
            items.append(self._parse_node((*path, len(items)), is_sequence_entry=True))
        return items

    def _parse_flow_sequence(self, path: NodePath) -> list[Any]:
        items: list[Any] = []
        while not self._accept_token("]"):
            if self._accept_token(","):
                continue
            item_path = (*path, len(items))
            items.append(self._parse_pair({}, item_path) if self._token.id == "?" else self._parse_node(item_path))
            if self._token.id not in (",", "]"):
                raise self._make_expected_error("a comma or ]")
        return items

    def _parse_mapping(self, path: NodePath, end_token_id: str) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not self._accept_token(end_token_id):
            if self._token.id == "?" or (end_token_id == "}" and self._token.id == "<scalar>"):
                self._parse_pair(mapping, path)
            elif end_token_id != "}" or not self._accept_token(","):
                raise self._make_expected_error("a key or }" if end_token_id == "}" else "a key")
        return mapping

    def _parse_pair(self, mapping: dict[str, Any], path: NodePath) -> dict[str, Any]:
        self._accept_token("?")
        location = self._get_token_location()
        token = self._accept_token("<scalar>")
        if not token:
            raise MetadataError("a key must be a scalar", "", *location)
        key = _convert_scalar_token(token, "", location)
        if key in mapping:
            raise MetadataError(f"the key {key} is specified twice", "", *location)
        self._keys[*path, key] = self._values[*path, key] = location
        mapping[key] = self._parse_node((*path, key)) if self._accept_token(":") else []
        return mapping


def _convert_scalar_token(token: Any, tag: str, location: YamlLocation) -> Any:
    text: str = token.value
    if "\ufffd" in text and token.style != '"':
        raise MetadataError("this value is not UTF-8", "save the file as UTF-8", *location)
    if tag in ("", "!!str"):
        return text
    if tag == "!nil":
        return TaggedScalar(None)
    if tag not in ("!int", "!float", "!bool"):
        return TaggedScalar(text)
    value = parse_scalar(text)
    if tag == "!bool":
        lowercase_text = text.lower()
        value = (
            True
            if lowercase_text in ("true", "y", "yes", "on")
            else False
            if lowercase_text in ("false", "n", "no", "off")
            else value
        )
    elif tag == "!float" and type(value) is int:
        value = float(value)
    if f"!{type(value).__name__}" != tag:
        raise MetadataError(f"{text} is not a valid value for the tag {tag}", "", *location)
    return TaggedScalar(value)
