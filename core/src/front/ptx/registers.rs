//! Names and operands: reading and writing PTX's registers as variables.
//!
//! A PTX register is only bits. Its variable takes the type of the first value that is written to it, so
//! floats stay floats and addresses stay pointers, which the optimiser and the alias analysis need.
//! Any other use converts the bits.

use std::rc::Rc;

use smallvec::SmallVec;

use super::body::{Lowered, Lowerer};
use super::syntax::{Operand, Variable};
use super::types::int_like;
use crate::ir::*;

/// What a declared name stands for.
#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    /// A register, or a family of them, and the statement that declares it.
    Registers(&'a Variable<'a>, Option<Stmt>),
    /// A variable in memory, by its address.
    Address(Value),
    Label(Block),
    Targets(&'a [Operand<'a>]),
}

/// One register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RegisterKey {
    declared_at: u32,
    /// In its family.
    number: u32,
    lane: u8,
}

impl RegisterKey {
    /// The first that `declaration` makes.
    pub fn first(declaration: &Variable) -> RegisterKey {
        RegisterKey { declared_at: declaration.span.start, number: 0, lane: 0 }
    }
}

/// One scalar of an operand.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub operand: &'a Operand<'a>,
    /// For a vector register that is named whole.
    lane: Option<u8>,
}

impl<'a> From<&'a Operand<'a>> for Element<'a> {
    fn from(operand: &'a Operand<'a>) -> Element<'a> {
        Element { operand, lane: None }
    }
}

struct Register<'a> {
    key: RegisterKey,
    name: &'a str,
    declaration: &'a Variable<'a>,
    statement: Option<Stmt>,
}

const LANES: [&str; 8] = ["x", "y", "z", "w", "r", "g", "b", "a"];

impl<'a> Lowerer<'a, '_> {
    pub fn meaning(&self, name: &str) -> Option<Meaning<'a>> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(name).copied())
    }

    fn register(&self, Element { operand, lane }: Element<'a>) -> Option<Register<'a>> {
        let (Operand::Name(text, _) | Operand::Not(text)) = *operand else { return None };
        self.register_named(text, lane)
    }

    fn register_named(&self, text: &'a str, lane: Option<u8>) -> Option<Register<'a>> {
        let (name, suffix) = text.split_once('.').map_or((text, None), |(name, suffix)| (name, Some(suffix)));
        let suffix = match suffix {
            Some(suffix) => Some(LANES.iter().position(|known| *known == suffix)? as u8 % 4),
            None => lane,
        };
        let family = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[family.len()..].parse::<u32>().ok();
        let (meaning, number) = self.scopes.iter().rev().find_map(|scope| {
            let in_family = || {
                let (meaning, number) = (scope.families.get(family)?, number?);
                matches!(meaning, Meaning::Registers(it, _) if number < it.numbered?).then_some((meaning, number))
            };
            scope.names.get(name).map(|meaning| (meaning, 0)).or_else(in_family)
        })?;
        // Any other meaning hides the registers further out.
        let &Meaning::Registers(declaration, statement) = meaning else { return None };
        let key = RegisterKey { number, lane: suffix.unwrap_or(0), ..RegisterKey::first(declaration) };
        Some(Register { key, name, declaration, statement })
    }

    /// The type that a register is declared with.
    pub fn declared_type(&self, element: Element<'a>) -> Option<Type> {
        self.register(element).map(|register| register.declaration.element().0)
    }

    /// The scalars of an operand: itself, or the members of a group or of a vector register.
    pub fn elements(&self, operand: &'a Operand<'a>) -> SmallVec<[Element<'a>; 4]> {
        let lanes = |register: Register| register.declaration.element().1 as u8;
        match (operand, self.register(operand.into()).map(lanes)) {
            (Operand::Group(members), _) => members.iter().flat_map(|member| self.elements(member)).collect(),
            (Operand::Name(name, _), Some(lanes @ 2..)) if !name.contains('.') => {
                (0..lanes).map(|lane| Element { operand, lane: Some(lane) }).collect()
            }
            _ => SmallVec::from_elem(operand.into(), 1),
        }
    }

    /// The address and the type of a register's variable, made on first use to hold a `first`.
    fn variable(&mut self, register: &Register, first: Option<Type>) -> (Value, Type) {
        if let Some(&known) = self.registers.get(&register.key) {
            return known;
        }
        let (declared, lanes) = register.declaration.element();
        // A 64-bit register may hold the 32 bits of a shared or local address.
        let short = |ty: Type| ty.space().is_some() && ty.bits() < declared.bits() && self.may_shorten(register.key);
        let ty = first.filter(|&ty| ty.bits() == declared.bits() || short(ty)).unwrap_or(declared);
        let name = match lanes {
            1 => register.name.into(),
            _ => format!("{}.{}", register.name, LANES[usize::from(register.key.lane)]).into(),
        };
        let (shape, span) = (Rc::new(Shape::Scalar(ty)), register.declaration.span);
        let address = self.builder.function.add_slot(SlotData { name: Some(name), shape, span, depth: 0 });
        let symbol = self.module.symbols.intern(register.name);
        self.builder.outline.declarations.extend(register.statement.map(|statement| (statement, symbol)));
        *self.registers.entry(register.key).or_insert((address, ty))
    }

    /// An operand as it is kept. A literal becomes a `ty`, or a float of that width if it is written as one.
    pub fn read_raw(&mut self, element: impl Into<Element<'a>>, ty: Type) -> Lowered<Value> {
        let element = element.into();
        let float = |natural: Type| if ty.is_int() && ty.bits() == natural.bits() { natural } else { ty };
        let (name, offset) = match *element.operand {
            Operand::Integer(value) if ty == Type::Bool => return Ok(self.constant(ty, (value != 0).into())),
            Operand::Integer(value) if matches!(ty, Type::F32 | Type::F64) => return Ok(self.float(ty, value as f64)),
            Operand::Integer(value) => return Ok(self.constant(ty, value as u64)),
            Operand::Single(bits) if ty.bits() == 32 => return Ok(self.constant(float(Type::F32), bits.into())),
            Operand::Single(bits) => return Ok(self.float(ty, f32::from_bits(bits).into())),
            Operand::Double(value) => return Ok(self.float(float(Type::F64), value)),
            Operand::Group(ref members) if members.len() == 1 => return self.read_raw(&members[0], ty),
            Operand::Group(_) | Operand::Address(_) => return Err("expected a register or a number".to_owned()),
            Operand::Name(name, offset) => (name, offset),
            Operand::Not(name) => (name, 0),
        };
        let value = self.read_name(name, element.lane, ty)?;
        Ok(match element.operand {
            Operand::Not(_) => {
                let value = self.coerce(value, Type::Bool);
                self.not(value)
            }
            _ if offset == 0 => value,
            _ => {
                let offset = self.constant(Type::I64, offset as u64);
                self.add(value, offset, int_like(self.ty(value)))
            }
        })
    }

    /// A register's value, a variable's address, or a special register as a `ty`.
    pub fn read_name(&mut self, name: &'a str, lane: Option<u8>, ty: Type) -> Lowered<Value> {
        let Some(register) = self.register_named(name, lane) else {
            return self
                .symbol(name)
                .or_else(|| self.special(name, ty))
                .ok_or_else(|| format!("`{name}` is not declared"));
        };
        let (address, ty) = self.variable(&register, None);
        Ok(self.builder.value(Op::Load(Access::default()), &[address], ty))
    }

    pub fn read(&mut self, element: impl Into<Element<'a>>, ty: Type) -> Lowered<Value> {
        self.read_raw(element, ty).map(|value| self.coerce(value, ty))
    }

    /// The address of a variable or a function.
    fn symbol(&mut self, name: &str) -> Option<Value> {
        match self.meaning(name) {
            Some(Meaning::Address(address)) => Some(address),
            _ => self.outer.address(name, self.module).map(|(ty, def)| self.builder.function.pooled(ty, def)),
        }
    }

    /// A value that is narrower than its register is extended, with its sign if `signed`.
    pub fn write(&mut self, element: impl Into<Element<'a>>, value: Value, signed: bool) -> Lowered<()> {
        let mut element = element.into();
        match element.operand {
            Operand::Name("_", _) => return Ok(()),
            Operand::Group(members) if members.len() == 1 => element = (&members[0]).into(),
            _ => {}
        }
        let register = self.register(element).ok_or_else(|| match element.operand {
            Operand::Name(name, _) => format!("`{name}` is not a declared register"),
            _ => "the result must go to a register".to_owned(),
        })?;
        let declared = register.declaration.element().0;
        let extends = signed && self.ty(value).is_int() && self.ty(value).bits() < declared.bits();
        let value = if extends { self.convert(Convert::SignExtend, value, int_like(declared)) } else { value };
        let (address, ty) = self.variable(&register, Some(self.ty(value)));
        if ty.bits() < declared.bits() && self.ty(value) != ty && self.builder.function.as_constant(value) != Some(0) {
            self.too_short.push(register.key);
        }
        let value = self.coerce(value, ty);
        self.builder.effect(Op::Store(Access::default()), &[address, value]);
        Ok(())
    }

    /// The same bits as a `to`: cut off, or extended with zeros, if the widths differ.
    pub fn coerce(&mut self, value: Value, to: Type) -> Value {
        let from = self.ty(value);
        let flat = |ty: Type| matches!(ty, Type::Ptr(Space::Generic | Space::Global));
        match self.builder.function.as_constant(value) {
            _ if from == to => value,
            Some(bits) => self.constant(to, bits),
            None if flat(from) && flat(to) => self.convert(Convert::Space, value, to),
            None if from.bits() == to.bits() => self.convert(Convert::Bits, value, to),
            None => {
                let how = if from.bits() > to.bits() { Convert::Truncate } else { Convert::ZeroExtend };
                let bits = self.coerce(value, int_like(from));
                let resized = self.convert(how, bits, int_like(to));
                self.coerce(resized, to)
            }
        }
    }

    /// `%tid.x` and the other read-only registers.
    fn special(&mut self, name: &str, ty: Type) -> Option<Value> {
        const WARP: u64 = 32;
        const CHANGING: [&str; 5] = ["%clock", "%globaltimer", "%pm", "%warpid", "%smid"];
        const FIXED: &str = "%nwarpid %nsmid %gridid %envreg %clusterid %nclusterid %cluster_ %is_explicit_cluster \
            %dynamic_smem_size %total_smem_size %aggr_smem_size %reserved_smem_offset %current_graph_exec";
        let (base, axis) = name.split_once('.').unwrap_or((name, "x"));
        let axis = LANES[..3].iter().position(|known| *known == axis)? as u8;
        let id = match base {
            "%tid" => Id::Thread,
            "%ntid" => Id::GroupSize,
            "%ctaid" => Id::Group,
            "%nctaid" => Id::GroupCount,
            "%laneid" => Id::Lane,
            "WARP_SZ" => return Some(self.constant(ty, WARP)),
            _ => {
                let (effects, spread) = match base {
                    _ if CHANGING.iter().any(|known| base.starts_with(known)) => {
                        (Effects { volatile: true, ..Effects::NONE }, Spread::Uniform)
                    }
                    _ if FIXED.split(' ').any(|known| base.starts_with(known)) => (Effects::NONE, Spread::Uniform),
                    _ => base.starts_with("%lanemask_").then_some((Effects::NONE, Spread::Divergent))?,
                };
                let op = self.opaque(name, OpaqueKind::Intrinsic, effects, spread);
                return Some(self.builder.value(op, &[], ty));
            }
        };
        Some(self.builder.value(Op::Id(id, axis), &[], Type::I32))
    }
}
