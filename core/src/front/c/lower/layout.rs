//! Where the parts of an object lie, as in the Itanium ABI. A base's tail padding is not reused,
//! and a virtual base is laid out as an ordinary one.

use super::class::as_field;
use super::operand::Bits;
use super::types::{Style, Vector};
use super::*;

/// An object of more scalars than this is copied and passed in memory.
const MOST_LEAVES: usize = 128;

/// One scalar of an object: its offset and its type.
pub type Leaf = (u32, Type);

pub struct Layout<'a> {
    pub size: u32,
    pub align: u32,
    pub is_union: bool,
    /// The bases, then the fields.
    pub parts: &'a [Subobject<'a>],
    pub bases: usize,
    /// Making one takes more than leaving its memory as it is.
    pub needs_construction: bool,
    pub needs_destruction: bool,
    /// Classes and arrays inside each other.
    depth: usize,
}

#[derive(Clone, Copy)]
pub struct Subobject<'a> {
    pub name: Option<Symbol>,
    pub ty: Ty<'a>,
    pub offset: u32,
    pub bits: Option<Bits>,
    /// What the class initialises it with.
    pub init: Init<'a>,
    pub is_public: bool,
}

impl<'a> Subobject<'a> {
    pub fn new(name: Option<Symbol>, ty: Ty<'a>) -> Subobject<'a> {
        Subobject { name, ty, offset: 0, bits: None, init: Init::None, is_public: true }
    }

    fn is_open(&self) -> bool {
        let innermost = std::iter::successors(Some(self.ty), |ty| ty.element()).last().unwrap_or(self.ty);
        self.is_public
            && self.name.is_some()
            && self.bits.is_none()
            && !self.ty.quals.constant
            && !self.ty.quals.volatile
            && !matches!(innermost.kind, Kind::Enum(..) | Kind::Reference { .. })
    }

    /// The type of what lies at its offset.
    fn unit(&self) -> Ty<'a> {
        if self.bits.is_some() { bit_field::unit_type(self.ty) } else { self.ty }
    }
}

/// Hands out places in a class, counting in bits.
#[derive(Default)]
pub struct Packer<'a> {
    parts: Vec<Subobject<'a>>,
    is_union: bool,
    end: u64,
    align: u32,
}

impl<'a> Packer<'a> {
    pub fn add(&mut self, mut part: Subobject<'a>, (size, align): (u32, u32), width: Option<u32>) {
        let unit = 8 * u64::from(size);
        let free = if self.is_union { 0 } else { self.end };
        let (start, length) = match width.map(|width| u64::from(width).min(unit)) {
            Some(width @ 1..) if free % unit + width <= unit => (free, width),
            width => (free.next_multiple_of(8 * u64::from(align)), width.unwrap_or(unit)),
        };
        let shift = if width.is_some() { start % unit.max(1) } else { 0 };
        part.offset = ((start - shift) / 8) as u32;
        part.bits = width.map(|_| Bits { shift: shift as u8, width: length as u8 });
        (self.end, self.align) = (self.end.max(start + length), self.align.max(align));
        self.parts.push(part);
    }
}

impl Vector {
    /// The type of the values that hold it, and how many there are. Halves go in pairs.
    pub fn registers(self) -> (Type, u32) {
        match (self.element.ir(), u32::from(self.length)) {
            (Type::F16, length) if length % 2 == 0 => (Type::F16x2, length / 2),
            (Type::Bf16, length) if length % 2 == 0 => (Type::Bf16x2, length / 2),
            other => other,
        }
    }

    /// What follows a shader's `vec3` in a struct may lie in its fourth element.
    fn unpadded_bytes(self) -> Option<u32> {
        (self.style == Style::Shader).then(|| self.element.ir().bytes() * u32::from(self.length))
    }

    fn size_and_align(self, dialect: Dialect) -> (u32, u32) {
        let (element, length) = (self.element.ir().bytes(), u32::from(self.length));
        match self.style {
            Style::Class if length == 3 => (3 * element, element),
            _ if dialect == Dialect::Hlsl => (length * element, element),
            Style::Matrix { minor } => {
                let align = element * u32::from(minor).next_power_of_two();
                (length / u32::from(minor) * align, align)
            }
            _ => (element * length.next_power_of_two(), element * length.next_power_of_two()),
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn size_of(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, u32> {
        Ok(self.size_and_align(ty, span)?.0)
    }

    pub(super) fn size_and_align(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, (u32, u32)> {
        Ok(match ty.kind {
            Kind::Vector(vector) => vector.size_and_align(self.setting.dialect),
            Kind::Class(class) => self.layout(class, span).map(|layout| (layout.size, layout.align))?,
            Kind::Array(element, length) => {
                let (size, align) = self.nested(span, |this| this.size_and_align(*element, span))?;
                (self.checked_size(u64::from(size) * u64::from(length.unwrap_or(0)), span)?, align)
            }
            _ => ty.single().map_or((1, 1), |single| (single.bytes(), single.bytes())),
        })
    }

    fn checked_size(&self, bytes: u64, span: Span) -> Fallible<'a, u32> {
        match bytes <= limits::OBJECT_BYTES {
            true => Ok(bytes as u32),
            false => self.fail(span, format!("this is larger than the limit of {} bytes", limits::OBJECT_BYTES)),
        }
    }

    /// The alignment that attributes ask for, or 1.
    pub(super) fn stated_alignment(&mut self, attributes: &[Attribute<'a>]) -> Fallible<'a, u32> {
        const LARGEST_NATURAL: u32 = 16;
        attributes.iter().filter(|attribute| attribute.name == "aligned").try_fold(1, |most, attribute| {
            Ok(most.max(attribute.arguments.first().map_or(Ok(LARGEST_NATURAL), |bytes| self.count(bytes))?))
        })
    }

    pub(super) fn layout(&mut self, class: Id<'a, Class<'a>>, span: Span) -> Fallible<'a, &'a Layout<'a>> {
        self.once(&class.0.layout, span, |this| {
            let (scope, (decl, _)) = (this.members(class, span)?, this.class_definition(class, span)?);
            this.within(scope, |this| this.lay_out(class, decl))
        })
    }

    fn lay_out(&mut self, class: Id<'a, Class<'a>>, decl: &'a ClassDecl<'a>) -> Fallible<'a, &'a Layout<'a>> {
        const TABLE_POINTER: u32 = 8;
        let (members, span) = (decl.members.unwrap_or_default(), decl.span);
        let is_packed = decl.attributes.iter().any(|attribute| attribute.name == "packed");
        let loosest = decl.packing.unwrap_or(u32::MAX);
        let align = self.stated_alignment(decl.attributes)?;
        let mut packer = Packer { is_union: decl.is_union, align, ..Packer::default() };
        let is_virtual = |member: &Decl| matches!(member, Decl::Function(method) if method.specifiers.is_virtual);
        if class.bases.get().is_empty() && members.iter().any(is_virtual) {
            (packer.end, packer.align) = (8 * u64::from(TABLE_POINTER), align.max(TABLE_POINTER));
        }
        for &base in class.bases.get() {
            let (size, align) = self.size_and_align(base, span)?;
            let is_empty = size == 1 && self.leaves(base, span)?.is_some_and(<[Leaf]>::is_empty);
            packer.add(Subobject::new(None, base), (if is_empty { 0 } else { size }, align.min(loosest)), None);
        }
        for field in members.iter().filter_map(as_field) {
            let ty = self.resolve(&field.ty)?;
            let (size, align) = self.size_and_align(ty, field.span())?;
            let size = ty.vector().and_then(Vector::unpadded_bytes).unwrap_or(size);
            let align = if is_packed || field.specifiers.has("packed") { 1 } else { align };
            let align = align.max(self.stated_alignment(field.specifiers.attributes)?).min(loosest);
            let width = field.bits.filter(|_| ty.scalar().is_some_and(|ty| !ty.is_float()));
            let width = width.map(|width| self.count(width)).transpose()?;
            packer.add(
                Subobject { init: field.init, is_public: field.is_public, ..Subobject::new(field.word(), ty) },
                (size, align),
                width,
            );
        }
        self.note_layout(decl, &packer.parts, class.bases.get().len())?;
        self.finish_layout(class, packer, span)
    }

    pub(super) fn finish_layout(
        &mut self,
        class: Id<'a, Class<'a>>,
        packer: Packer<'a>,
        span: Span,
    ) -> Fallible<'a, &'a Layout<'a>> {
        let mut bodies = |word| Ok(self.methods(class, word, span)?.iter().map(|method| method.decl.body));
        let mut needs_construction = bodies(sym::CONSTRUCTOR)?.any(|body| body != Body::Defaulted);
        let mut needs_destruction = bodies(sym::DESTRUCTOR)?.any(|body| body != Body::Defaulted && !body.is_empty());
        let mut depth = 0;
        for part in &packer.parts {
            let inside = self.class_layout(part.ty, span)?.map_or(0, |inner| inner.depth);
            depth = depth.max(inside + std::iter::successors(Some(part.ty), |ty| ty.element()).count());
            let inner = self.class_layout(part.ty, span)?.filter(|_| !packer.is_union);
            needs_construction |=
                !matches!(part.init, Init::None) || inner.is_some_and(|inner| inner.needs_construction);
            needs_destruction |= inner.is_some_and(|inner| inner.needs_destruction);
        }
        if depth > limits::NESTING {
            return self.nests_too_deep(span);
        }
        let align = packer.align.max(1);
        let size = self.checked_size(packer.end.div_ceil(8).max(1).next_multiple_of(align.into()), span)?;
        let (parts, bases, is_union) = (self.slice(&packer.parts), class.bases.get().len(), packer.is_union);
        Ok(self.alloc(Layout { size, align, is_union, parts, bases, needs_construction, needs_destruction, depth }))
    }

    /// The layout of a class, or of the class that an array holds.
    pub(super) fn class_layout(&mut self, mut ty: Ty<'a>, span: Span) -> Fallible<'a, Option<&'a Layout<'a>>> {
        while let Some(element) = ty.element() {
            ty = element;
        }
        ty.class().map(|class| self.layout(class, span)).transpose()
    }

    /// The scalars that a value of this type is spread into. `None` if it has too many.
    pub(super) fn leaves(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, Option<&'a [Leaf]>> {
        if let Some(single) = ty.single() {
            return Ok(Some(self.slice(&[(0, single)])));
        }
        self.class_layout(ty, span)?;
        if let Some(&known) = self.known.leaves.get(&ty.kind) {
            return Ok(known);
        }
        let leaves = self.nested(span, |this| this.gather_leaves(ty, span))?;
        let leaves = leaves.filter(|leaves| leaves.len() <= MOST_LEAVES || ty.vector().is_some());
        let leaves = leaves.map(|leaves| self.slice(&leaves));
        self.known.leaves.insert(ty.kind, leaves);
        Ok(leaves)
    }

    fn gather_leaves(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, Option<Vec<Leaf>>> {
        let shifted = |leaves: &'a [Leaf], by: u32| leaves.iter().map(move |&(offset, ty)| (offset + by, ty));
        Ok(match ty.kind {
            Kind::Vector(vector) => {
                let (register, count) = vector.registers();
                Some((0..count).map(|index| (index * register.bytes(), register)).collect())
            }
            Kind::Array(element, length) => {
                let (size, stride) = (self.size_of(ty, span)?, self.size_of(*element, span)?.max(1));
                let each = self.leaves(*element, span)?.filter(|_| length.unwrap_or(0) as usize <= MOST_LEAVES);
                each.map(|each| (0..size / stride).flat_map(|index| shifted(each, index * stride)).collect())
            }
            Kind::Class(class) => {
                let (layout, mut all) = (self.layout(class, span)?, Vec::new());
                for part in layout.parts {
                    let Some(leaves) = self.leaves(part.unit(), span)? else { return Ok(None) };
                    all.push(shifted(leaves, part.offset).collect::<Vec<_>>());
                }
                without_overlap(all, layout)
            }
            _ => Some(Vec::new()),
        })
    }

    pub(super) fn shape(&mut self, ty: Ty<'a>, span: Span) -> Fallible<'a, Rc<Shape>> {
        let bytes = self.size_of(ty, span)?;
        if let Some(known) = self.known.shapes.get(&ty.kind) {
            return Ok(known.clone());
        }
        let mut inner = |ty| self.nested(span, |this| this.shape(ty, span));
        let shape = Rc::new(match ty.kind {
            Kind::Array(element, length) => Shape::Array { element: inner(*element)?, length: length.unwrap_or(0) },
            Kind::Vector(vector) => vector_shape(vector, bytes),
            Kind::Class(class) => {
                let is_union = class.definition.get().is_some_and(|(decl, _)| decl.is_union);
                let field = |part: &Subobject<'a>| {
                    let name = part.name.map_or_else(|| "".into(), |name| self.symbols.share(name));
                    Ok(ir::Field {
                        name,
                        offset: part.offset,
                        shape: match part.ty.vector().and_then(|it| Some(vector_shape(it, it.unpadded_bytes()?))) {
                            Some(unpadded) => unpadded.into(),
                            None => self.nested(span, |this| this.shape(part.unit(), span))?,
                        },
                        is_open: part.is_open() && !is_union,
                    })
                };
                let parts = class.layout_parts();
                Shape::Record { bytes, fields: parts.iter().map(field).collect::<Fallible<_>>()? }
            }
            _ => Shape::Scalar(ty.single().unwrap_or(Type::I8)),
        });
        self.known.shapes.insert(ty.kind, shape.clone());
        Ok(shape)
    }
}

impl<'a> Class<'a> {
    /// Empty until it has been laid out.
    fn layout_parts(&self) -> &'a [Subobject<'a>] {
        if let Progress::Done(layout, _) = self.layout.0.get() { layout.parts } else { &[] }
    }
}

/// The scalars of all the parts, where they do not overlap; else those of a part that fills the whole; else words.
fn without_overlap(parts: Vec<Vec<Leaf>>, layout: &Layout) -> Option<Vec<Leaf>> {
    let mut all = parts.concat();
    all.dedup();
    if all.windows(2).all(|pair| pair[0].0 + pair[0].1.bytes() <= pair[1].0) {
        return Some(all);
    }
    let fills = |part: &Vec<Leaf>| part.iter().map(|(_, ty)| ty.bytes()).sum::<u32>() == layout.size;
    let word = [Type::I32, Type::I16, Type::I8].into_iter().find(|word| layout.size.is_multiple_of(word.bytes()))?;
    let words = (0..layout.size).step_by(word.bytes() as usize).take(MOST_LEAVES + 1).map(|offset| (offset, word));
    Some(parts.into_iter().filter(fills).min_by_key(Vec::len).unwrap_or_else(|| words.collect()))
}

fn vector_shape(vector: Vector, bytes: u32) -> Shape {
    let (register, count) = vector.registers();
    let element = Rc::new(Shape::Scalar(register));
    let field = |(index, name): (u32, &str)| ir::Field {
        name: name.into(),
        offset: index * register.bytes(),
        shape: element.clone(),
        is_open: true,
    };
    if let Some([major, minor]) = vector.matrix().filter(|_| count == u32::from(vector.length)) {
        let each =
            vector_shape(Vector { length: minor, style: Style::Shader, ..vector }, register.bytes() * u32::from(minor));
        let shape = Shape::Array { element: each.into(), length: major.into() }.into();
        return Shape::Record { bytes, fields: vec![ir::Field { name: "".into(), offset: 0, shape, is_open: false }] };
    }
    match count {
        1 if vector.length == 2 => Shape::Scalar(register),
        ..=4 if count == u32::from(vector.length) => {
            Shape::Record { bytes, fields: (0..count).zip(["x", "y", "z", "w"]).map(field).collect() }
        }
        _ => Shape::Array { element, length: bytes / register.bytes() },
    }
}
