"""Static analyses of machine code. They work on bytes, return data and format no text.

int_heap             the priority queue of the worklists
register_units       sets of registers as bit masks
machine_instruction  an instruction at an offset, and the properties that it shares with others
hazard_model         the plugins' declarations, and the classification of an instruction by them
instruction_cache    decodes bytes into instructions
code_image           a file's code sections as one byte string, and the values of its relocations
code_discovery       finds the instructions by recursive traversal
cfg                  the control-flow graph
control_flow         builds a complete graph, with the next five modules
reaching_definitions the instructions that may have written a register
register_values      the addresses that a scalar register may hold
indirect_jumps       the destinations of jumps and calls through registers
summaries            a subroutine's effect on its caller's state
register_modes       the registers that operands access under an index or with high bits
block_usage          the registers that a block reads and defines
kernel_usage         the registers, memory and arguments that a kernel needs
exits                the hazards that are open where control leaves the analysis
dataflow             the forward and backward fixpoint solver
lane_masks           the instructions that may run with some lanes disabled
liveness             the live registers at each instruction
loops                the loop nest of a kernel
violations           the results of `wait_counters` and `wait_states`
scoreboard           the pending events of a wait counter
path_feasibility     prunes paths whose branch conditions contradict each other
wait_counters        finds uses of registers that a pending event holds
priming              the earlier register uses that are a precondition of some hazards
hazard_search        searches forward from each producer of a hazard
wait_states          finds consumers that are too close to their producers
"""
