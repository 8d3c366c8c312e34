"""The operand of s_sendmsg."""

from collections.abc import Mapping

from amdgpu_common.operands.immediates import SymbolicImmediate, find_name, resolve_name
from amdgpu_core.plugin import Argument, Call, Field, Lossy, Rejected, Word, as_integer, bits

_OPERATION, _STREAM = bits(6, 4), bits(9, 8)


class Message(SymbolicImmediate):
    """`sendmsg(MESSAGE, OPERATION, stream)`. A message that is written by name requires exactly its arguments.

    `operations` has the operation names of each message ID that requires one. The operations of `stream_messages`,
    except operation 0, accept a stream. `default_operations` are the names that any other message ID accepts.
    """

    def __init__(
        self,
        field: Field,
        id_field: Field,
        names: Mapping[str, int],
        operations: Mapping[int, Mapping[str, int]],
        default_operations: Mapping[str, int],
        stream_messages: tuple[int, ...] = (),
    ) -> None:
        super().__init__("sendmsg", field)
        self.id_field, self.names, self.operations = id_field, names, operations
        self.default_operations, self.stream_messages = default_operations, stream_messages

    def pack_arguments(self, *values: Argument) -> int:
        if not 1 <= len(values) <= 3:
            raise Rejected("sendmsg takes a message, then its operation and stream if it has them")
        message = resolve_name(values[0], self.names, "message")
        operations, has_streams = self.operations.get(message, {}), message in self.stream_messages
        operation_names = operations if operations and not has_streams else self.default_operations
        operation = resolve_name(values[1], operation_names, "message operation") if values[1:] else 0
        stream = as_integer(values[2], "stream") if values[2:] else 0
        message_bits, operation_bits = self.id_field.place(message, "message"), _OPERATION.place(operation, "operation")
        if isinstance(values[0], Word) and values[0].text in self.names:
            if not operations and values[1:]:
                raise Rejected(f"{values[0]} takes no operation")
            if operations and not (values[1:] and operation in operations.values()):
                raise Rejected(f"{values[0]} needs one of its operations", f"they are {', '.join(operations)}")
            if values[2:] and not (has_streams and operation):
                raise Rejected(f"{values[1]} takes no stream")
        if message_bits & _OPERATION.mask and operation_bits:
            raise Lossy(f"message {message} leaves no bits for an operation")
        return message_bits | operation_bits | _STREAM.place(stream, "stream")

    def decode(self, instruction: int, literal: int) -> Argument | None:
        value = self.field.extract(instruction)
        message = self.id_field.extract(value)
        # If the message ID overlaps the operation field, the operation and the stream are printed as 0.
        overlaps = self.id_field.mask & _OPERATION.mask
        operation, stream = (0 if overlaps else field.extract(value) for field in (_OPERATION, _STREAM))
        symbolic = (find_name(message, self.names), find_name(operation, self.operations.get(message, {})), stream)
        for values in (symbolic, symbolic[:2], symbolic[:1]) if isinstance(symbolic[0], Word) else ():
            try:
                if self.pack_arguments(*values) == value:
                    return Call(self.name, values)
            except Rejected:
                continue
        numeric = (message, operation, stream)
        return Call(self.name, numeric) if self.pack_arguments(*numeric) == value else value
