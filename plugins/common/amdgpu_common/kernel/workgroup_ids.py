"""The prologue sequences that read the work-group IDs from trap registers. Each writes the SGPR `{0}`."""

# A kernel cannot write a trap register, so the ID in x is copied too.
TRAP_REGISTER_IDS = (
    ("s_mov_b32 {0}, ttmp9",),
    ("s_and_b32 {0}, ttmp7, 0xffff",),
    ("s_lshr_b32 {0}, ttmp7, 16",),
)


def create_cluster_sequences(cluster_state: str) -> list[tuple[str, ...]]:
    """Return the sequences for a processor on which the trap registers hold the ID of the work-group's cluster.

    The hardware register field `cluster_state` is 0 in a launch without clusters. Otherwise ttmp6 has six 4-bit fields:
    the work-group's ID within its cluster for each dimension, and then the highest such IDs. VCC is free at entry.
    """
    return [
        (
            *read_cluster_id,
            f"s_bfe_u32 vcc_lo, ttmp6, {4 << 16 | 12 + 4 * dimension:#x}",
            "s_add_co_i32 vcc_lo, vcc_lo, 1",
            "s_mul_i32 vcc_lo, vcc_lo, {0}",
            f"s_bfe_u32 vcc_hi, ttmp6, {4 << 16 | 4 * dimension:#x}",
            "s_add_co_i32 vcc_lo, vcc_lo, vcc_hi",
            f"s_getreg_b32 vcc_hi, {cluster_state}",
            "s_cmp_eq_u32 vcc_hi, 0",
            "s_cselect_b32 {0}, {0}, vcc_lo",
        )
        for dimension, read_cluster_id in enumerate(TRAP_REGISTER_IDS)
    ]
