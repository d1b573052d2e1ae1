//! The statements of a function as they were written: what a rewrite needs in order to move text.
//!
//! The instructions say what a statement computes. The outline adds what they cannot: where its
//! text lies, which instructions are its own, and which names it declares and mentions.

use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};

use super::{Block, Inst};
use crate::source::{Span, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Stmt(u32);
entity_impl!(Stmt, "stmt");

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// In source order, each before those inside it. The first is the function's body.
    pub statements: PrimaryMap<Stmt, Statement>,
    /// Every identifier in the body after macro expansion, in order, but for members after `.` or `->`.
    pub mentions: Vec<Symbol>,
    /// Every name declared in the body (variables, constants, types), with the statement that does it.
    pub declarations: Vec<(Stmt, Symbol)>,
    /// The condition of each `if`, and of each loop that has one.
    pub conditions: Vec<(Stmt, Phrase)>,
    /// Each call, and each value read through `[]`, `*` or `->` (with any members after it).
    pub reads: Vec<Read>,
    /// Each operand of `?:`, `&&` and `||` that is evaluated only sometimes.
    pub operands: Vec<ConditionalOperand>,
}

/// A part of a statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    pub span: Span,
    pub insts: Range<Inst>,
    pub mentions: Range<u32>,
    /// The span expands to this phrase and nothing more, and a constant can stand in for it. Not so for part of a
    /// macro's body or arguments, nor for a temporary that is changed, moved from or destroyed.
    pub exact: bool,
}

#[derive(Clone, Debug)]
pub struct Read {
    pub phrase: Phrase,
    /// Its type as the language spells it, without qualifiers. A variable of this type can stand in for it.
    pub ty: Rc<str>,
}

#[derive(Clone, Debug)]
pub struct ConditionalOperand {
    pub insts: Range<Inst>,
    pub condition: Phrase,
    /// The value of the condition for which the operand is evaluated.
    pub when: bool,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub parent: Option<Stmt>,
    /// From its first token to its last, with macro invocations taken whole. Statements that come
    /// from one invocation therefore overlap.
    pub span: Span,
    /// Instructions are numbered as they are made, so a statement's own (those of the statements
    /// inside it included) are a run of numbers.
    pub insts: Range<Inst>,
    /// Its part of [`Outline::mentions`].
    pub mentions: Range<u32>,
    /// The blocks made for it, which tells what a `break` or `continue` belongs to.
    pub blocks: Range<Block>,
    /// The block that is running when it starts, and the one when it has ended in the ordinary way.
    pub entry: Block,
    pub exit: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    /// An expression, an asm or a lone `;`.
    Simple,
    Declaration,
    /// `{ ... }`
    Block,
    /// Holds the statement of each arm.
    If,
    Loop,
    Switch,
    /// `name:`, `case 1:` or `default:` alone. The statement that it marks is its next sibling.
    Label,
    /// `goto`, `break`, `continue` or `return`.
    Jump,
    /// Text whose effect is not in the instructions: it did not parse, or `if constexpr` discarded it.
    Unread,
    /// Changes the meaning of what follows without declaring a name: `using namespace`.
    Context,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    pub kind: DirectiveKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    /// `#define` or `#undef` of this name.
    Macro(Symbol),
    /// `#if`, `#else`, `#endif` and their kin, and whether the arm that it opens was read.
    Conditional {
        taken: bool,
    },
    /// `#pragma unroll` and the like, which belong to the loop after them.
    LoopHint,
    Other,
}
