from amdgpu_core import assemble
from amdgpu_core.conformance import Conformance


class TestConformance(Conformance):
    targets = ("tiny1", "tiny2")


def test_add_has_its_bytes():
    assert assemble("add r2, r0, r1 clamp", target="tiny1").code == (0x81102040).to_bytes(4, "little")
