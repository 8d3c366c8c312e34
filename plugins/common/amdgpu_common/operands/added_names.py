"""Adds symbolic names to the operand classes that a derived target inherits."""

import copy
from collections.abc import Callable, Mapping
from functools import cache

from amdgpu_common.operands.hwreg import HardwareRegister
from amdgpu_common.operands.sendmsg import Message
from amdgpu_core.plugin import Operand


def add_operand_names(
    *, hwreg: Mapping[str, int] = frozendict(), sendmsg: Mapping[str, int] = frozendict()
) -> Callable[[Operand], Operand | None]:
    """Return an `amdgpu_operands` function that adds hardware register names and message names, with their IDs.

    An added name replaces an inherited one that is equal, and is the one printed if an inherited name has its ID.
    """

    @cache  # forms share the core's caches only if they share the operand object
    def extend_operand(operand: Operand) -> Operand | None:
        if not isinstance(operand, HardwareRegister | Message):
            return None
        added_names = hwreg if isinstance(operand, HardwareRegister) else sendmsg
        extended = copy.copy(operand)
        extended.names = {**added_names, **operand.names, **added_names}  # first in order, and with precedence
        return extended

    return extend_operand
