"""A conformance kit for pytest, which any plugin can run on its targets.

Example:
    class TestMyGpu(Conformance):
        targets = ("mygpu",)
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from amdgpu_core.conformance.checks import ConformanceChecker
from amdgpu_core.registry.manager import get_registry

__all__ = ["Conformance", "ConformanceChecker"]

_MAX_REPORTED_FAILURES = 30
_get_cached_checker = lru_cache(maxsize=64)(ConformanceChecker)


class Conformance:
    """Each test runs for every one of `targets`, in each of its wave sizes."""

    targets: Sequence[str] = ()
    sample: int | None = None
    """The approximate number of rows to test for each target. None tests every row."""
    seed: int = 0

    def pytest_generate_tests(self, metafunc: Any) -> None:
        if not self.targets:
            raise TypeError(f"{type(self).__name__}.targets is empty; set it to the target IDs to test")
        cases = [(target, wave) for target in self.targets for wave in get_registry().get_target(target).wave_sizes]
        metafunc.parametrize(("target", "wave"), cases)

    def get_checker(self, target: str, wave: int) -> ConformanceChecker:
        return _get_cached_checker(target, wave, self.sample, self.seed)

    def test_no_fields_overlap(self, target: str, wave: int) -> None:
        _assert_no_failures(self.get_checker(target, wave).find_field_overlaps())

    def test_no_rows_collide(self, target: str, wave: int) -> None:
        _assert_no_failures(self.get_checker(target, wave).find_row_collisions())

    def test_no_encoding_is_ambiguous(self, target: str, wave: int) -> None:
        _assert_no_failures(self.get_checker(target, wave).find_ambiguous_encodings())

    def test_spans_are_truthful(self, target: str, wave: int) -> None:
        _assert_no_failures(self.get_checker(target, wave).find_invalid_spans())

    def test_text_survives_the_round_trip(self, target: str, wave: int) -> None:
        checker = self.get_checker(target, wave)
        _assert_no_failures(checker.find_round_trip_failures() if checker.forms else [f"{target} has no instructions"])

    def test_arguments_survive_the_round_trip(self, target: str, wave: int) -> None:
        _assert_no_failures(self.get_checker(target, wave).find_reencoding_failures())


def _assert_no_failures(failures: Iterable[str]) -> None:
    if messages := list(failures):
        raise AssertionError("\n".join([f"failures: {len(messages)}", *messages[:_MAX_REPORTED_FAILURES]]))
