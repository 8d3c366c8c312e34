"""Reads a MessagePack note, without importing the YAML parser and the schemas."""

from typing import Any

import msgpack

from amdgpu_core.diagnostics import Rejected


def unpack_document(content: bytes) -> Any:
    try:
        return msgpack.unpackb(content, strict_map_key=False)
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        reason = str(error) or "invalid MessagePack"
        raise Rejected(f"the metadata note is malformed: {reason}", code="metadata") from None
