; out[i] = a * x[i] + y[i] for i < n, on GCN 2.
;
;   amdgpu asm examples/saxpy_gfx700.s -o saxpy.hsaco
;
; Launch it in one dimension, in work-groups of GROUP_SIZE. `-f asm` prints the block as plain assembly.

.amdgcn_target "amdgcn-amd-amdhsa--gfx700"

GROUP_SIZE = 256

; A flat instruction takes a whole 64-bit address in VGPRs.
.macro compute_address result, base, offset
    v_mov_b32 \result[1], \base[1]
    v_add_i32 \result[0], vcc, \base[0], \offset
    v_addc_u32 \result[1], vcc, 0, \result[1], vcc
.endm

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
    s_load_dwordx2 s_out, kernarg_ptr, out / 4      ; the offset counts dwords
    s_load_dwordx2 s_x, kernarg_ptr, x / 4
    s_load_dwordx2 s_y, kernarg_ptr, y / 4
    s_load_dword s_a, kernarg_ptr, a / 4
    s_load_dword s_n, kernarg_ptr, n / 4

    .sreg group_start
    .vreg index
    s_mul_i32 group_start, workgroup_id_x, GROUP_SIZE
    v_add_i32 index, vcc, group_start, workitem_id_x

    ; Disable the work-items past the end.
    v_cmp_gt_u32 vcc, s_n, index
    s_and_b64 exec, exec, vcc
    s_cbranch_execz .Ldone

    .vreg byte_offset
    .vreg v_x
    .vreg v_y
    v_lshlrev_b32 byte_offset, 2, index
    .vreg address, 2
    compute_address address, s_x, byte_offset
    flat_load_dword v_x, address
    compute_address address, s_y, byte_offset
    flat_load_dword v_y, address
    compute_address address, s_out, byte_offset
    v_fma_f32 v_y, s_a, v_x, v_y
    flat_store_dword address, v_y
.Ldone:
    s_endpgm
.end_kernel
