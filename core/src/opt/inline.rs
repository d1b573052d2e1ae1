//! Inlining. The AMDGPU back end multiplies LLVM's threshold by eleven, so whatever can be inlined is.

use std::rc::Rc;

use super::body::Body;
use super::copy::Importer;
use crate::ir::*;
use crate::source::Span;

/// A callee of this many instructions is about the size of its call, and does not count as growth.
pub const FREE: usize = 8;

/// `callee` gives a function's compacted body, or `None` to keep the call. Says whether any call went.
pub fn run(body: &mut Body, mut callee: impl FnMut(FuncId, Span) -> Option<Rc<Function>>) -> bool {
    let mut changed = false;
    for mut block in Cfg::of(body).order {
        let written = std::mem::take(&mut body.blocks[block].insts);
        let mut insts = Vec::with_capacity(written.len());
        for inst in written {
            body.resolve_inst(inst);
            let InstData { op, origin, .. } = body.insts[inst];
            if let Op::Call(id) = op
                && let Some(callee) = callee(id, body.origins[origin].span)
                && fits(body, &body.insts[inst], &callee)
            {
                block = expand(body, inst, &callee, block, &mut insts);
                changed = true;
            } else {
                insts.push(inst);
            }
        }
        body.blocks[block].insts = insts;
        body.resolve_exit(block);
    }
    body.verify("inlining");
    changed
}

/// A call through a pointer of the wrong type does not fit.
fn fits(body: &Body, call: &InstData, callee: &Function) -> bool {
    let (given, taken) = (call.args.iter().map(|&arg| body.ty(arg)), callee.params().iter().map(|&it| callee.ty(it)));
    given.eq(taken) && call.results.iter().map(|&result| body.ty(result)).eq(callee.returns.iter().copied())
}

/// `insts` is `block` so far. Gives the block that goes on after the call, and leaves its start in `insts`.
fn expand(body: &mut Body, call: Inst, callee: &Function, block: Block, insts: &mut Vec<Inst>) -> Block {
    let InstData { ref args, ref results, origin, .. } = body.insts[call];
    let (args, results) = (args_of(args), args_of(results));
    let mut importer = Importer::new(callee, Some(origin));
    for (&param, &arg) in callee.params().iter().zip(&args) {
        importer.bind(body, param, arg);
    }
    if let Exit::Return(returned) = &callee.blocks[Block::ENTRY].exit {
        importer.insts(body, Block::ENTRY, insts);
        for (&result, &value) in results.iter().zip(returned) {
            let value = importer.value(body, value);
            body.replace(result, value);
        }
        return block;
    }
    let exit_origin = body.blocks[block].origin;
    let after = body.add_block(exit_origin);
    body.blocks[after].exit = std::mem::take(&mut body.blocks[block].exit);
    for (&result, &ty) in results.iter().zip(&callee.returns) {
        let param = body.add_param(after, ty);
        body.replace(result, param);
    }
    body.blocks[block].insts = std::mem::take(insts);
    importer.blocks(body, &callee.blocks.keys().collect::<Vec<_>>(), block, Some(after));
    after
}
