"""Creates a printer's decoder and verifier on first use, since both load the plugins."""

from typing import final

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.disasm.verifier import RoundTripVerifier
from amdgpu_core.mc.decoder import Decoder
from amdgpu_core.support.native import i64


@final
class LazyCodec:
    _options: AssemblerOptions
    _verifier: RoundTripVerifier | None
    _decoder: Decoder | None

    def __init__(self, options: AssemblerOptions) -> None:
        self._options, self._verifier, self._decoder = options, None, None

    def get_verifier(self) -> RoundTripVerifier:
        if self._verifier is None:
            self._verifier = RoundTripVerifier(self._options)
        return self._verifier

    def get_decoder(self) -> Decoder:
        if self._decoder is None:
            self._decoder = Decoder(self.get_verifier().parser.context.instruction_set)
        return self._decoder

    def count_cache_entries(self) -> i64:
        return 0 if self._decoder is None else self._decoder.count_cache_entries()

    def is_stale(self) -> bool:
        return self._verifier is not None and self._verifier.is_stale()
