//! The IR as text, for tests and for debugging.

use std::fmt::{self, Display, Formatter};

use super::{Cfg, Def, Edge, Exit, Function, Loops, Op, Type, Value};

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Display for Op {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let text = match self {
            Op::Unary(op) => format!("{op:?}"),
            Op::Binary(op) => format!("{op:?}"),
            Op::Compare(op) => format!("{op:?}"),
            Op::Convert(op) => format!("{op:?}"),
            Op::Math(op) => format!("{op:?}"),
            Op::Lane(op) => format!("{op:?}"),
            Op::Id(id, axis) => format!("{id:?}.{axis}"),
            Op::Load(access) | Op::Store(access) => {
                let verb = if matches!(self, Op::Load(_)) { "load" } else { "store" };
                format!("{verb}{}{:+}", if access.volatile { ".volatile" } else { "" }, access.offset)
            }
            Op::Image { kind, .. } => format!("image.{kind:?}"),
            _ => format!("{self:?}"),
        };
        out.write_str(&text.to_lowercase())
    }
}

impl Function {
    fn operand(&self, value: Value) -> String {
        match (self.def(value), self.ty(value)) {
            (Def::Result(_) | Def::Param(_), _) => value.to_string(),
            (Def::Const(bits), Type::F32) => format!("{:?}", f32::from_bits(bits as u32)),
            (Def::Const(bits), Type::F64) => format!("{:?}", f64::from_bits(bits)),
            (Def::Const(bits), Type::Bool) => (bits != 0).to_string(),
            (Def::Const(bits), ty) => ty.signed(bits).to_string(),
            (Def::Undef, _) => "undef".to_owned(),
            (Def::Slot(slot), _) => format!("&{}", self.slots[slot].name.as_deref().unwrap_or(&slot.to_string())),
            (Def::Global(global), _) => format!("&{global}"),
            (Def::Function(function), _) => format!("&{function}"),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.operand(value)).collect::<Vec<_>>().join(", ")
    }

    fn definitions(&self, values: &[Value]) -> String {
        let define = |&value: &Value| match &self.names[value] {
            Some(name) => format!("{value} `{name}`: {}", self.ty(value)),
            None => format!("{value}: {}", self.ty(value)),
        };
        values.iter().map(define).collect::<Vec<_>>().join(", ")
    }

    fn edge(&self, edge: &Edge) -> String {
        format!("{}({})", edge.to, self.list(&edge.args))
    }
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "function {}", self.name)?;
        for block in Loops::new(&Cfg::of(self)).layout {
            let data = &self.blocks[block];
            writeln!(out, "{block}({}):", self.definitions(&data.params))?;
            for inst in data.insts.iter().map(|&inst| &self.insts[inst]) {
                let equals = if inst.results.is_empty() { "" } else { " = " };
                let text = format!("{}{equals}{} {}", self.definitions(&inst.results), inst.op, self.list(&inst.args));
                writeln!(out, "    {}", text.trim_end())?;
            }
            let exit = match &data.exit {
                Exit::Jump(edge) => format!("jump {}", self.edge(edge)),
                Exit::Branch(on, [yes, no]) => {
                    format!("branch {}, {}, {}", self.operand(*on), self.edge(yes), self.edge(no))
                }
                Exit::Return(values) => format!("return {}", self.list(values)),
                Exit::Unreachable => "unreachable".to_owned(),
            };
            writeln!(out, "    {}", exit.trim_end())?;
        }
        Ok(())
    }
}
