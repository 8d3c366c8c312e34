"""The cache policy that consists of a temporal hint (`th`) and a scope."""

from collections.abc import Mapping, Sequence

from amdgpu_common.operands.cache_policy import (
    NO_DESTINATION_HINT,
    NO_DESTINATION_MESSAGE,
    CachePolicy,
    MemoryOperation,
)
from amdgpu_common.operands.modifiers import NumberedChoice
from amdgpu_core.plugin import (
    Argument,
    Choice,
    Encoding,
    Field,
    Flag,
    Form,
    Format,
    Lossy,
    Named,
    Operand,
    Option,
    Rejected,
    Rule,
    Word,
)

_SYSTEM_SCOPE = 3
_BYPASS = 3
"""The value of `th` that bypasses the caches at system scope. It has another meaning at every other scope."""


class TemporalHintPolicy(CachePolicy):
    """For formats with the fields `th` and `scope`, which `flag_names` follow. Such a format needs BypassScopeRule."""

    def __init__(
        self, hints: Mapping[MemoryOperation, Mapping[str, int]], scopes: Sequence[str], *flag_names: str
    ) -> None:
        super().__init__(*flag_names)
        self.hints, self.scopes = hints, scopes

    def create_modifiers(self, layout: Format, operation: MemoryOperation, missing_flag: str = "") -> list[Operand]:
        return [
            TemporalHint(layout.th, layout.scope, operation, self),
            Option(NumberedChoice("scope", layout.scope, self.scopes), Word(self.scopes[0])),
            *(Flag(name, layout.fields[name]) for name in self.flag_names if name in layout.fields),
        ]


class TemporalHint(Option):
    """`th:NAME`. Each memory operation has its own names."""

    def __init__(self, field: Field, scope: Field, operation: MemoryOperation, policy: TemporalHintPolicy) -> None:
        self.field, self.scope, self.context, self.operation = field, scope, scope.mask, operation
        self.names, self.returning_names = policy.hints[operation], policy.hints[MemoryOperation.RETURNING_ATOMIC]
        default = next((Word(name) for name, value in self.names.items() if value == 0), None)
        super().__init__(Choice("th", field, self.names), default)

    def encode(self, argument: Argument) -> Encoding:
        returns_value = isinstance(argument, Named) and str(argument.value) in self.returning_names
        if returns_value and self.operation is MemoryOperation.ATOMIC:
            raise Lossy(NO_DESTINATION_MESSAGE.format(argument), NO_DESTINATION_HINT.format("it"))
        return super().encode(argument)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        if (self.field.extract(instruction), self.scope.extract(instruction)) != (_BYPASS, _SYSTEM_SCOPE):
            return super().decode(instruction, literal)
        for name in self.names:
            if name.endswith("BYPASS"):
                return Named(self.name, Word(name))
        raise Rejected("an atomic cannot bypass the caches")


class BypassScopeRule(Rule):
    """The name that `th` gives to the bypass value must agree with the scope."""

    watches = ("th", "scope")

    def __init__(self, th: Field, scope: Field) -> None:
        self.hint, self.scope = th, scope

    def applies(self, form: Form) -> bool:
        return form.format.fields.get("th") is self.hint and super().applies(form)

    def check(self, bits: int, *arguments: Argument | None) -> None:
        if self.hint.extract(bits) != _BYPASS:
            return
        bypasses = str(arguments[0]).endswith("BYPASS")
        if bypasses != (self.scope.extract(bits) == _SYSTEM_SCOPE):
            message = f"{arguments[0]} {'needs' if bypasses else 'cannot be used with'} scope:SCOPE_SYS"
            raise Rejected(message, "this value of th means bypass at system scope, and at no other", subject="th")
