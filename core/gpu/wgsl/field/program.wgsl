// The CPU has listed, for each box, the operations that act in it. `run_base_step` and its like are generated.

struct Step { opcode: i32, params: i32, data: i32, pages: i32, channel: i32, kinds: i32 }

fn step_at(number: i32) -> Step {
    let selected = Selected_at(header().steps + number * SELECTED_WORDS);
    let found = Operation_at(selected.operation);
    return Step(found.opcode, found.params, found.data, found.pages, found.channel, i32(selected.kinds.x));
}

fn has_kind(op: Step, kind: i32) -> bool { return ((op.kinds >> u32(kind)) & 1) != 0; }
