; out[i] = a * x[i] + y[i] for i < n, on RDNA 4.
;
;   amdgpu asm examples/saxpy_gfx1200.s -o saxpy.hsaco
;
; Launch it in one dimension, in work-groups of GROUP_SIZE. `-f asm` prints the block as plain assembly.

.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"

GROUP_SIZE = 256

.kernel saxpy, workgroup_size=GROUP_SIZE
    .arg out, ptr
    .arg x, ptr
    .arg y, ptr
    .arg a, f32
    .arg n, u32

    .sreg s_out, 2
    .sreg s_x, 2
    .sreg s_y, 2
    .sreg s_a
    .sreg s_n
    s_load_b64 s_out, kernarg_ptr, out
    s_load_b64 s_x, kernarg_ptr, x
    s_load_b64 s_y, kernarg_ptr, y
    s_load_b32 s_a, kernarg_ptr, a
    s_load_b32 s_n, kernarg_ptr, n

    .sreg group_start
    .vreg index
    s_mul_i32 group_start, workgroup_id_x, GROUP_SIZE
    v_add_nc_u32 index, group_start, workitem_id_x

    ; Disable the work-items past the end.
    v_cmp_gt_u32 vcc_lo, s_n, index
    s_and_b32 exec_lo, exec_lo, vcc_lo
    s_cbranch_execz .Ldone

    .vreg byte_offset
    .vreg v_x
    .vreg v_y
    v_lshlrev_b32 byte_offset, 2, index
    global_load_b32 v_x, byte_offset, s_x
    global_load_b32 v_y, byte_offset, s_y
    v_fmac_f32 v_y, s_a, v_x
    global_store_b32 byte_offset, v_y, s_out
.Ldone:
    s_endpgm
.end_kernel
