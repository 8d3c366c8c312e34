"""The flags of clang and the features of LLVM that have no effect on assembling and linking."""

from amdgpu_core.diagnostics import nearest

IGNORED_VALUE_FLAGS = frozenset(
    {
        *("-A", "-B", "-F", "-G", "--param", "--sysroot", "-isysroot", "-resource-dir", "-iframework", "-imultilib"),
        *("-cxx-isystem", "-stdlib++-isystem", "-Xanalyzer", "-Xarch_host", "-Xcuda-fatbinary", "-Xcuda-ptxas"),
        *("-Xoffload-linker", "-Xopenmp-target", "-mmlir", "-meabi", "-mthread-model", "-ftrapv-handler"),
        *("-fmodules-user-build-path", "-rpath", "-Xclang"),
    }
)
"""The flags whose value is the next argument."""

_IGNORED_FLAGS = frozenset(
    {
        *("-shared", "-static", "-static-pie", "-pie", "-rdynamic", "-pthread", "-pipe", "-integrated-as", "-ansi"),
        *("-MP", "-MV", "-Qn", "-Qy", "-p", "-pg", "-time", "-coverage", "-canonical-prefixes", "-gpulibc"),
        *("-ibuiltininc", "-via-file-asm", "-gcolumn-info", "-gdwarf-aranges", "-gembed-source"),
        *("-ggnu-pubnames", "-gpubnames", "-ginline-line-tables", "-gstrict-dwarf", "-gsimple-template-names"),
        *("-gcall-site-info", "-gkey-instructions", "-gtemplate-alias", "-gz=none", "-rsp-quoting=posix"),
        *("-start-no-unused-arguments", "-end-no-unused-arguments", "-offload-compress", "-offload-new-driver"),
    }
)
_IGNORED_PREFIXES = (
    *("-f", "-m", "-no", "-O", "-W", "-R", "-B", "-F", "-gno-", "-grecord-", "-std=", "-stdlib=", "-rtlib=", "-cl-"),
    *("-unwindlib=", "-pedantic", "-sysroot=", "-rocm-", "-hip-", "-hipstdpar", "-cuda-", "-gcc-", "-gpu-"),
    *("-libomptarget-", "-static-lib", "-shared-lib", "-cuid=", "-ld-path=", "-offload-compression-", "-param="),
    *("-system-header-prefix=", "-config-", "-Xclang=", "-offload-host", "-offload-inc", "-offloadlib"),
    *("-offload-jobs=", "-save-stats", "-save-temps", "-specs=", "-gcodeview", "-static-openmp"),
)
"""These families control code generation, diagnostics or other toolchains, except for `_SIGNIFICANT_PREFIXES`."""
_SIGNIFICANT_PREFIXES = (
    *("-fembed-bitcode", "-femit-dwarf-unwind", "-fno-integrated-as", "-no-integrated-as", "-filelist", "-fsycl"),
    *("-cuda-device-only", "-cuda-gpu-arch"),
    *("-march", "-mattr", "-mcpu", "-mcode-object", "-mno-code-object", "-mwave", "-mno-wave", "-mbig-endian"),
)
_SIGNIFICANT_MACHINE_FLAGS = ("cpu", "code-object-version", "wavefrontsize64", "xnack", "sramecc", "cumode", "tgsplit")

CODE_GENERATION_FEATURES = frozenset(
    {
        *("flat-for-global", "load-store-opt", "promote-alloca", "si-scheduler", "enable-ds128", "trap-handler"),
        *("enable-flat-scratch", "enable-prt-strict-null", "unsafe-ds-offset-folding", "precise-memory", "dumpcode"),
        *("DumpCode", "auto-waitcnt-before-barrier", "back-off-barrier", "block-vgpr-csr", "relaxed-buffer-oob-mode"),
        *("unaligned-access-mode", "unaligned-buffer-access", "unaligned-ds-access", "unaligned-scratch-access"),
        *("max-private-element-size-4", "max-private-element-size-8", "max-private-element-size-16", "fast-fmaf"),
        *("fast-denormal-f32", "half-rate-64-ops", "full-rate-64-ops", "safe-cu-prefetch", "safe-smem-prefetch"),
        *("max-hard-clause-length-32", "max-hard-clause-length-63", "ldsbankcount16", "ldsbankcount32"),
        *("default-component-broadcast", "default-component-zero", "trig-reduced-range", "no-data-dep-hazard"),
        *("agent-scope-fine-grained-remote-memory-atomics", "emulated-system-scope-atomics", "nsa-clause-bug"),
        *("memory-atomic-fadd-f32-denormal-support", "vmem-write-vgpr-in-order", "waits-before-system-scope-stores"),
        *("required-export-priority", "inst-fwd-prefetch-bug", "lds-branch-vmem-war-hazard", "lds-misaligned-bug"),
        *("nsa-to-vmem-bug", "smem-to-vector-write-hazard", "valu-trans-use-hazard", "vcmpx-exec-war-hazard"),
        *("vcmpx-permlane-hazard", "vmem-to-scalar-write-hazard", "negative-scratch-offset-bug"),
        *("negative-unaligned-scratch-offset-bug", "msaa-load-dst-sel-bug", "priv-enabled-trap2-nop-bug"),
    }
)
"""The names for `-mattr` that only LLVM's code generator reads."""


def is_ignored_flag(argument: str) -> bool:
    """Return whether `argument`, which is none of the supported flags, can be ignored."""
    flag = "-" + argument.lstrip("-")
    if flag in _IGNORED_FLAGS:
        return True
    if not flag.startswith(_IGNORED_PREFIXES) or flag.startswith(_SIGNIFICANT_PREFIXES):
        return False
    # Ignoring a misspelled target flag would silently change the output.
    name = flag[2:].removeprefix("no-").partition("=")[0]
    return flag[1] != "m" or not nearest(name, _SIGNIFICANT_MACHINE_FLAGS)
