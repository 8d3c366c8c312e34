"""The modules that Cython compiles, by qualified name. amdgpu_core/support/native.py has the rules for their source.

A module is listed after the compiled modules that it imports. The build fails if one is missing or out of order.
"""

from build_support.translate import Mode

CHECKED, UNCHECKED = Mode.CHECKED, Mode.UNCHECKED

# A key is either a module, which becomes an extension of the same name, or a unity extension with its members. The C
# compiler can inline calls between those, and each leaves under its own name a stub that re-exports its definitions.
COMPILED_MODULES: dict[str, Mode | dict[str, Mode]] = {
    "amdgpu_core.objects.elf.model": CHECKED,
    # These run for every line of a source.
    "amdgpu_core._engine": {
        "amdgpu_core.support.hash_map": UNCHECKED,
        "amdgpu_core.syntax.identifiers": UNCHECKED,
        "amdgpu_core.syntax.expression_tree": CHECKED,
        "amdgpu_core.syntax.lexer": UNCHECKED,
        "amdgpu_core.syntax.expressions": UNCHECKED,
        "amdgpu_core.syntax.macros": UNCHECKED,
        "amdgpu_core.asm.sections": CHECKED,
        "amdgpu_core.mc.operand_interner": CHECKED,
        "amdgpu_core.mc.match_table": UNCHECKED,
        "amdgpu_core.mc.parsed_operand": CHECKED,
        "amdgpu_core.mc.matcher": UNCHECKED,
        "amdgpu_core.asm.operand_cache": UNCHECKED,
        "amdgpu_core.asm.operand_parser": UNCHECKED,
        "amdgpu_core.asm.diagnostic_engine": CHECKED,
        "amdgpu_core.asm.streamer": UNCHECKED,
        "amdgpu_core.asm.register_usage": UNCHECKED,
        "amdgpu_core.asm.context": CHECKED,
        "amdgpu_core.asm.parser": CHECKED,
        "amdgpu_core.asm.fixups": CHECKED,
        "amdgpu_core.asm.instructions": UNCHECKED,
        "amdgpu_core.asm.edits": CHECKED,
        "amdgpu_core.asm.directives.control": CHECKED,
        "amdgpu_core.asm.directives.data": CHECKED,
        "amdgpu_core.asm.directives.symbols": CHECKED,
        "amdgpu_core.asm.directives.sections": CHECKED,
        "amdgpu_core.asm.directives.blocks": CHECKED,
        "amdgpu_core.asm.statements": CHECKED,
        "amdgpu_core.asm.symbol_table": CHECKED,
    },
    "amdgpu_core.objects.metadata.yaml_escape": CHECKED,
    "amdgpu_core.objects.metadata.schema": CHECKED,
    "amdgpu_core.objects.elf.tables": CHECKED,
    "amdgpu_core.objects.elf.reader": CHECKED,
    "amdgpu_core.objects.metadata.yaml_writer": CHECKED,
    # Every kernel needs these. The extension has the name of the member that is imported first, which needs no stub.
    "amdgpu_core.asm.directives.kernels": {
        "amdgpu_core.asm.call_graph": CHECKED,
        "amdgpu_core.asm.kernel_checks": CHECKED,
        "amdgpu_core.asm.directives.kernels": CHECKED,
    },
    "amdgpu_core.asm.metadata_checks": CHECKED,
    "amdgpu_core.asm.dwarf.line_program": CHECKED,
    "amdgpu_core.mc._decoding": {
        "amdgpu_core.mc.operand_decoder": UNCHECKED,
        "amdgpu_core.mc.instruction": CHECKED,
        "amdgpu_core.mc.decoder": UNCHECKED,
        "amdgpu_core.mc.scanned_code": UNCHECKED,
        "amdgpu_core.mc.pattern_table": UNCHECKED,
    },
    "amdgpu_core.disasm.formatting": CHECKED,
    "amdgpu_core.disasm._native": {
        "amdgpu_core.disasm.pc_sequences": CHECKED,
        "amdgpu_core.disasm.line_templates": UNCHECKED,
        "amdgpu_core.disasm.effects": CHECKED,
        "amdgpu_core.disasm.symbolic_operands": CHECKED,
        "amdgpu_core.disasm.verifier": CHECKED,
        "amdgpu_core.disasm.printer": UNCHECKED,
        "amdgpu_core.disasm.section_map": CHECKED,
        "amdgpu_core.disasm.image": CHECKED,
        "amdgpu_core.disasm.label_pointers": CHECKED,
        "amdgpu_core.disasm.pc_references": CHECKED,
        "amdgpu_core.disasm.symbolizer": CHECKED,
        "amdgpu_core.disasm.writer": CHECKED,
    },
    "amdgpu_core.analysis._native": {
        "amdgpu_core.analysis.register_units": CHECKED,
        "amdgpu_core.analysis.machine_instruction": UNCHECKED,
        "amdgpu_core.analysis.hazard_model": CHECKED,
        "amdgpu_core.analysis.instruction_cache": UNCHECKED,
        "amdgpu_core.analysis.code_discovery": UNCHECKED,
        "amdgpu_core.analysis.cfg": CHECKED,
        "amdgpu_core.analysis.dataflow": UNCHECKED,
        "amdgpu_core.analysis.reaching_definitions": CHECKED,
        "amdgpu_core.analysis.summaries": CHECKED,
        "amdgpu_core.analysis.register_modes": CHECKED,
        "amdgpu_core.analysis.block_usage": CHECKED,
        "amdgpu_core.analysis.scoreboard": UNCHECKED,
        "amdgpu_core.analysis.path_feasibility": CHECKED,
        "amdgpu_core.analysis.uncertainty": CHECKED,
        "amdgpu_core.analysis.wait_counters": UNCHECKED,
        "amdgpu_core.analysis.shared_memory": CHECKED,
        "amdgpu_core.analysis.priming": UNCHECKED,
        "amdgpu_core.analysis.hazard_search": UNCHECKED,
    },
    "amdgpu_core.analysis.liveness": CHECKED,
    "amdgpu_core.checker.statements": UNCHECKED,
    "amdgpu_core.transforms.graph_editing": CHECKED,
    "amdgpu_core.transforms.latencies": CHECKED,
}
