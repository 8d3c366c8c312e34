; C = A * transpose(B) on RDNA 3, with tiles in LDS and WMMA instructions.
;
;   amdgpu asm examples/gemm_gfx1100.s -o gemm.hsaco
;
; All matrices are row-major. A is m by k and B is n by k, in f16; C is m by n, in f32. m, n and k are positive
; multiples of TILE, and each matrix is smaller than 4 GiB.
; Launch n / TILE by m / TILE work-groups of 128 work-items.
; A work-group computes one tile of C, and each of its four waves a quarter of that tile.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"

TILE = 32
PITCH = 2 * TILE + 16           ; bytes per row in LDS; the padding spreads the rows over the banks

.kernel gemm, workgroup_size=128
    .arg a_matrix, ptr
    .arg b_matrix, ptr
    .arg c_matrix, ptr
    .arg n, u32
    .arg k, u32
    .lds a_tile, TILE * PITCH
    .lds b_tile, TILE * PITCH

    .sreg a_base, 2
    .sreg b_base, 2
    .sreg c_base, 2
    .sreg column_count
    .sreg remaining_k
    s_load_b64 a_base, kernarg_ptr, a_matrix
    s_load_b64 b_base, kernarg_ptr, b_matrix
    s_load_b64 c_base, kernarg_ptr, c_matrix
    s_load_b32 column_count, kernarg_ptr, n
    s_load_b32 remaining_k, kernarg_ptr, k

    ; Each work-item copies 16 bytes of one row of each input tile.
    .vreg a_offset
    .vreg b_offset
    .vreg write_address
    .scope
        .vreg row
        .vreg byte_in_row
        .sreg row_size
        v_lshrrev_b32 row, 2, workitem_id_x
        v_and_b32 byte_in_row, 3, workitem_id_x
        v_lshlrev_b32 byte_in_row, 4, byte_in_row
        v_mad_u32_u24 write_address, PITCH, row, byte_in_row
        s_lshl_b32 row_size, remaining_k, 1
        v_lshl_add_u32 a_offset, workgroup_id_y, 5, row
        v_lshl_add_u32 b_offset, workgroup_id_x, 5, row
        v_mul_lo_u32 a_offset, a_offset, row_size
        v_mul_lo_u32 b_offset, b_offset, row_size
        v_add_nc_u32 a_offset, a_offset, byte_in_row
        v_add_nc_u32 b_offset, b_offset, byte_in_row
    .end_scope

    ; Lane l of a wave supplies 16 elements of row l % 16 of each operand, so both halves of the wave read the same.
    .vreg lane_group
    .vreg wave_row
    .vreg column
    .vreg a_read_address
    .vreg b_read_address
    .scope
        .vreg lane_in_group
        v_and_b32 lane_in_group, 15, workitem_id_x
        v_bfe_u32 lane_group, workitem_id_x, 4, 1
        v_bfe_u32 wave_row, workitem_id_x, 6, 1
        v_bfe_u32 column, workitem_id_x, 5, 1
        v_lshlrev_b32 wave_row, 4, wave_row
        v_lshl_add_u32 column, column, 4, lane_in_group
        v_add_nc_u32 a_read_address, wave_row, lane_in_group
        v_mul_u32_u24 a_read_address, PITCH, a_read_address
        v_mul_u32_u24 b_read_address, PITCH, column
    .end_scope

    .vreg sums, 8
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7
        v_mov_b32 sums[\index], 0
    .endr

.Lnext_tile:
    .scope
        .vreg a_chunk, 4
        .vreg b_chunk, 4
        global_load_b128 a_chunk, a_offset, a_base
        global_load_b128 b_chunk, b_offset, b_base
        v_add_nc_u32 a_offset, 2 * TILE, a_offset
        v_add_nc_u32 b_offset, 2 * TILE, b_offset
        ds_store_b128 write_address, a_chunk offset:a_tile
        ds_store_b128 write_address, b_chunk offset:b_tile
    .end_scope
    s_waitcnt lgkmcnt(0)            ; This wait orders memory between waves, so the source must state it.
    s_barrier

    .scope
        .vreg a_fragments, 16
        .vreg b_fragments, 16
        .irp part, 0, 1, 2, 3
            ds_load_b128 a_fragments[4 * \part : 4 * \part + 3], a_read_address offset:a_tile + 16 * \part
            ds_load_b128 b_fragments[4 * \part : 4 * \part + 3], b_read_address offset:b_tile + 16 * \part
        .endr
        v_wmma_f32_16x16x16_f16 sums, a_fragments[0:7], b_fragments[0:7], sums
        v_wmma_f32_16x16x16_f16 sums, a_fragments[8:15], b_fragments[8:15], sums
    .end_scope
    s_barrier                       ; Every wave has read the tiles, so they can be overwritten.
    s_sub_i32 remaining_k, remaining_k, TILE
    s_cmp_gt_i32 remaining_k, 0
    s_cbranch_scc1 .Lnext_tile

    ; In lane l, sums[i] belongs to row 2 * i + l / 16 and column l % 16 of the wave's quarter.
    .vreg c_offset
    .sreg c_stride
    v_add_nc_u32 c_offset, lane_group, wave_row
    v_lshl_add_u32 c_offset, workgroup_id_y, 5, c_offset
    v_mul_lo_u32 c_offset, c_offset, column_count
    v_lshl_add_u32 column, workgroup_id_x, 5, column
    v_add_lshl_u32 c_offset, c_offset, column, 2
    s_lshl_b32 c_stride, column_count, 3
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7
        global_store_b32 c_offset, sums[\index], c_base
        v_add_nc_u32 c_offset, c_stride, c_offset
    .endr
    s_endpgm
.end_kernel
