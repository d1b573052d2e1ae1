//! The syntax tree. It knows no types: a template's tree serves every instantiation.
//!
//! Nodes live in an arena and own nothing, so a tree of any depth is dropped at once. Chains that
//! grow long in generated code (`a + b + ...`, `else if`) are lists, not nests.

use std::cell::Cell;

use cranelift_entity::entity_impl;

use super::scalar::Scalar;
use super::token::{Tokens, sym};
use crate::ir::Space;
use crate::source::{FileId, Span, Symbol};

/// Why some text could not be read.
#[derive(Debug)]
pub struct Fault<'a> {
    pub span: Span,
    pub message: &'a str,
}

impl Fault<'_> {
    /// Ends an attempt at one reading of some text, where another will be tried.
    pub const ANOTHER_READING: Fault<'static> =
        Fault { span: Span { file: FileId::MAIN, start: 0, end: 0 }, message: "no declaration fits this" };

    pub fn is_another_reading(&self) -> bool {
        self.message == Fault::ANOTHER_READING.message
    }
}

pub type Fallible<'a, T> = Result<T, &'a Fault<'a>>;

/// `x`, `::ns::Tile<4>::size`, `decltype(a)::type`
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub root: Root<'a>,
    pub qualifiers: &'a [Part<'a>],
    pub last: Part<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Root<'a> {
    Here,
    Global,
    TypeOf(&'a Expr<'a>),
}

#[derive(Clone, Copy)]
pub struct Part<'a> {
    /// An operator is named by its first token, and a conversion by `operator`.
    pub word: Symbol,
    pub arguments: Option<&'a [Argument<'a>]>,
}

impl<'a> Name<'a> {
    pub fn plain(word: Symbol, span: Span) -> Name<'a> {
        Name { root: Root::Here, qualifiers: &[], last: Part { word, arguments: None }, span }
    }

    pub fn is_qualified(&self) -> bool {
        !matches!(self.root, Root::Here) || !self.qualifiers.is_empty()
    }

    /// The identifier, if that is all there is.
    pub fn word(&self) -> Option<Symbol> {
        (!self.is_qualified() && self.last.arguments.is_none()).then_some(self.last.word)
    }
}

/// An argument of a template or a query. A bare name may turn out to be of the other kind.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Type(TypeExpr<'a>),
    Value(Expr<'a>),
    /// `pattern...`
    Expansion(&'a Argument<'a>, Tokens),
}

impl<'a> Argument<'a> {
    pub fn span(&self) -> Span {
        match self {
            Argument::Type(ty) => ty.span,
            Argument::Value(value) => value.span,
            Argument::Expansion(pattern, _) => pattern.span(),
        }
    }

    pub fn name(&self) -> Option<Name<'a>> {
        match self {
            Argument::Type(TypeExpr { kind: TypeKind::Named(name), quals: Quals::NONE, .. }) => Some(**name),
            Argument::Value(value) => value.name(),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Quals {
    pub constant: bool,
    pub volatile: bool,
    pub restrict: bool,
    pub space: Option<Space>,
}

impl Quals {
    pub const NONE: Quals = Quals { constant: false, volatile: false, restrict: false, space: None };
    pub const CONST: Quals = Quals { constant: true, ..Quals::NONE };

    pub fn union(self, other: Quals) -> Quals {
        Quals {
            constant: self.constant | other.constant,
            volatile: self.volatile | other.volatile,
            restrict: self.restrict | other.restrict,
            space: self.space.or(other.space),
        }
    }
}

#[derive(Clone, Copy)]
pub struct TypeExpr<'a> {
    pub kind: TypeKind<'a>,
    pub quals: Quals,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum TypeKind<'a> {
    Void,
    Scalar(Scalar),
    Named(&'a Name<'a>),
    /// `struct Node`
    Tagged(&'a Name<'a>),
    /// With the `Number` of `Number auto`.
    Auto(Option<&'a Expr<'a>>),
    /// `decltype(auto)`
    AutoExactly(Option<&'a Expr<'a>>),
    Decltype(&'a Expr<'a>),
    Typeof(&'a Argument<'a>),
    Pointer(&'a TypeExpr<'a>),
    Reference {
        to: &'a TypeExpr<'a>,
        rvalue: bool,
    },
    Array(&'a TypeExpr<'a>, Option<&'a Expr<'a>>),
    Function(&'a FunctionType<'a>),
    /// With `address_space`, `ext_vector_type` or `vector_size`.
    Attributed(&'a TypeExpr<'a>, &'a Attribute<'a>),
    Class(&'a ClassDecl<'a>),
    Enum(&'a EnumDecl<'a>),
}

impl<'a> TypeExpr<'a> {
    pub fn new(kind: TypeKind<'a>, span: Span) -> TypeExpr<'a> {
        TypeExpr { kind, quals: Quals::NONE, span }
    }

    /// The type that its pointers, references and arrays are built on.
    pub fn core(&self) -> &TypeExpr<'a> {
        let mut ty = self;
        while let TypeKind::Pointer(inner)
        | TypeKind::Reference { to: inner, .. }
        | TypeKind::Array(inner, _)
        | TypeKind::Attributed(inner, _) = ty.kind
        {
            ty = inner;
        }
        ty
    }

    pub fn is_deduced(&self) -> bool {
        matches!(self.core().kind, TypeKind::Auto(_) | TypeKind::AutoExactly(_))
    }

    /// What its `auto` must satisfy.
    pub fn constraint(&self) -> Option<&'a Expr<'a>> {
        if let TypeKind::Auto(it) | TypeKind::AutoExactly(it) = self.core().kind { it } else { None }
    }
}

#[derive(Clone, Copy)]
pub struct FunctionType<'a> {
    pub returns: TypeExpr<'a>,
    pub params: &'a [Param<'a>],
    /// Ends in C's `...`.
    pub variadic: bool,
    /// Of `this`.
    pub quals: Quals,
    /// The clause after the parameters.
    pub requires: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub struct Param<'a> {
    pub name: Option<Symbol>,
    pub ty: TypeExpr<'a>,
    pub default: Option<Expr<'a>>,
    /// For a pack, the tokens of its type.
    pub pack: Option<Tokens>,
    pub span: Span,
    pub written: Written,
    pub attributes: &'a [Attribute<'a>],
}

impl Param<'_> {
    /// Whether a shader's function is given the argument's value.
    pub fn is_input(&self) -> bool {
        !self.is_output() || self.attributes.iter().any(|it| matches!(it.name, "in" | "inout"))
    }

    /// Whether its value is copied back to the argument.
    pub fn is_output(&self) -> bool {
        self.attributes.iter().any(|it| matches!(it.name, "out" | "inout"))
    }
}

/// The tokens that declare a variable: `const float` and `*b[4]` in `const float a, *b[4] = {}`.
#[derive(Clone, Copy, Default)]
pub struct Written {
    pub specifiers: Tokens,
    pub declarator: Tokens,
}

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    /// Without the underscores around it. A shader's qualifiers, and each entry of a `layout`, are attributes too.
    pub name: &'a str,
    pub arguments: &'a [Expr<'a>],
}

impl Attribute<'_> {
    /// The name of HLSL's `: SV_Target`, which has that word as its argument.
    pub const SEMANTIC: &'static str = "semantic";
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    pub tokens: Tokens,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Literal(Scalar, u64),
    String(&'a [u8]),
    Null,
    This,
    Word(Symbol),
    Name(&'a Name<'a>),
    Prefix(Symbol, &'a Expr<'a>),
    Postfix(Symbol, &'a Expr<'a>),
    /// Binary operators, the comma among them, applied from left to right.
    Chain(&'a Expr<'a>, &'a [(Symbol, Expr<'a>)]),
    Assign(Symbol, &'a [Expr<'a>; 2]),
    Conditional(&'a [Expr<'a>; 3]),
    Call(&'a Expr<'a>, &'a [Expr<'a>]),
    Index(&'a [Expr<'a>; 2]),
    /// `a->b` is `Member(Prefix(->, a), b)`.
    Member(&'a Expr<'a>, &'a Name<'a>),
    /// Every named cast, `(T)x`, `T{x}` and `(T){x}`.
    Cast(&'a TypeExpr<'a>, &'a Expr<'a>),
    Reinterpret(&'a TypeExpr<'a>, &'a Expr<'a>),
    /// `float(x)`. With a type's name it is a `Call`.
    Construct(&'a TypeExpr<'a>, &'a [Expr<'a>]),
    List(&'a [Expr<'a>]),
    /// `.x = 1` or `[2] = 1`, in a list.
    Designated(&'a Designator<'a>, &'a Expr<'a>),
    /// `sizeof`, `alignof`, or `__query(name, ...)`: what takes types as arguments.
    Query(Symbol, &'a [Argument<'a>]),
    PackSize(Symbol),
    Expansion(&'a Expr<'a>, Tokens),
    Fold(&'a Fold<'a>),
    Lambda(&'a Lambda<'a>),
    /// `({ ... })`
    Block(&'a [Stmt<'a>]),
    /// `kernel<<<configuration>>>(arguments)`, as a `Call` and the configuration.
    Launch(&'a Expr<'a>, &'a [Expr<'a>]),
    New(&'a New<'a>),
    Requires(&'a Requires<'a>),
}

impl<'a> Expr<'a> {
    pub fn name(&self) -> Option<Name<'a>> {
        match self.kind {
            ExprKind::Word(word) => Some(Name::plain(word, self.span)),
            ExprKind::Name(name) => Some(*name),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Designator<'a> {
    Field(Symbol),
    Element(Expr<'a>),
}

pub struct Fold<'a> {
    pub operator: Symbol,
    /// The operands on each side of the `...`, with their tokens.
    pub left: Option<(Expr<'a>, Tokens)>,
    pub right: Option<(Expr<'a>, Tokens)>,
}

pub struct New<'a> {
    pub placement: Option<Expr<'a>>,
    pub ty: TypeExpr<'a>,
    pub init: Init<'a>,
}

/// `requires (T a) { ... }`
pub struct Requires<'a> {
    pub params: &'a [Param<'a>],
    pub requirements: &'a [Requirement<'a>],
}

#[derive(Clone, Copy)]
pub enum Requirement<'a> {
    /// `a + a;` or `{ a + a } -> Number;`
    Expr(Expr<'a>, Option<&'a Expr<'a>>),
    /// `typename T::Element;`
    Type(TypeExpr<'a>),
    /// `requires Number<T>;`
    Nested(Expr<'a>),
}

pub struct Lambda<'a> {
    /// `[&]` is `Some(true)` and `[=]` is `Some(false)`.
    pub by_reference: Option<bool>,
    pub captures: &'a [Capture<'a>],
    pub function: FunctionDecl<'a>,
}

#[derive(Clone, Copy)]
pub struct Capture<'a> {
    pub name: Symbol,
    pub by_reference: bool,
    pub value: Option<Expr<'a>>,
}

#[derive(Clone, Copy)]
pub enum Init<'a> {
    None,
    /// `= value`, or a list in braces.
    Value(Expr<'a>),
    Arguments(&'a [Expr<'a>]),
}

#[derive(Clone, Copy)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub tokens: Tokens,
    /// Where the hints before a loop start; otherwise the same as the start of `tokens`.
    pub lead: u32,
}

impl<'a> Stmt<'a> {
    pub fn new(kind: StmtKind<'a>, tokens: Tokens) -> Stmt<'a> {
        Stmt { kind, tokens, lead: tokens.start }
    }
}

#[derive(Clone, Copy)]
pub enum StmtKind<'a> {
    Empty,
    Fallthrough,
    Expr(Expr<'a>),
    Declaration(&'a [Decl<'a>]),
    Block(&'a [Stmt<'a>]),
    /// Labels and the statement that they mark, where the grammar takes one statement.
    Labelled(&'a [Stmt<'a>]),
    /// `if`, each `else if`, and the last `else`.
    If(&'a [Arm<'a>], Option<&'a Stmt<'a>>),
    Loop(&'a Loop<'a>),
    Switch(&'a Arm<'a>),
    Label(Symbol),
    /// `case 1:`, or GNU's `case 1 ... 3:`; no values for `default:`.
    Case(&'a [Expr<'a>]),
    Goto(Symbol),
    Break,
    Continue,
    Return(Option<Expr<'a>>),
    Asm(&'a Asm<'a>),
    Unread(&'a Fault<'a>),
}

#[derive(Clone, Copy)]
pub struct Arm<'a> {
    /// Where its `if` is among the tokens.
    pub start: u32,
    pub constexpr: bool,
    /// What runs before the test. A declaration that is itself the test comes last.
    pub setup: &'a [Stmt<'a>],
    pub test: Expr<'a>,
    pub body: Stmt<'a>,
}

pub struct Loop<'a> {
    pub kind: LoopKind<'a>,
    pub body: Stmt<'a>,
    /// `#pragma unroll`, with its count if it has one.
    pub unroll: Option<&'a [Expr<'a>]>,
}

pub enum LoopKind<'a> {
    /// `for` and `while`. `each` declares what the test reads.
    For {
        init: Option<&'a Stmt<'a>>,
        each: Option<&'a Stmt<'a>>,
        test: Option<Expr<'a>>,
        step: Option<Expr<'a>>,
    },
    DoWhile(Expr<'a>),
    Range(&'a VariableDecl<'a>, Expr<'a>),
    /// `FOR_EACH(i, n)`, from a macro that is not defined.
    Unknown(Symbol, &'a [Expr<'a>]),
}

pub struct Asm<'a> {
    pub text: &'a str,
    pub volatile: bool,
    /// Each with its constraint.
    pub outputs: &'a [(&'a str, Expr<'a>)],
    pub inputs: &'a [(&'a str, Expr<'a>)],
    pub clobbers: &'a [&'a str],
}

#[derive(Clone, Copy)]
pub enum Decl<'a> {
    /// The names of an unnamed or inline namespace are `transparent`: seen from the one around it.
    Namespace {
        name: Option<Symbol>,
        transparent: bool,
        members: &'a [Decl<'a>],
    },
    NamespaceAlias(Symbol, &'a Name<'a>),
    /// Also `using enum`.
    UsingNamespace(&'a Name<'a>),
    Using(&'a Name<'a>),
    Alias(&'a AliasDecl<'a>),
    Class(&'a ClassDecl<'a>),
    Enum(&'a EnumDecl<'a>),
    Function(&'a FunctionDecl<'a>),
    /// `template void kernel<float>(float*);`
    Instantiation(&'a FunctionDecl<'a>),
    Variable(&'a VariableDecl<'a>),
    Concept(&'a ConceptDecl<'a>),
    Assertion(&'a Assertion<'a>),
    Unread(&'a Fault<'a>, Tokens),
}

/// Each `template <...>` in front of a declaration, outermost first.
pub type Headers<'a> = &'a [Header<'a>];

#[derive(Clone, Copy, Default)]
pub struct Header<'a> {
    pub params: &'a [TemplateParam<'a>],
    pub requires: Option<&'a Expr<'a>>,
}

impl<'a> Header<'a> {
    pub fn constraints(self) -> impl Iterator<Item = &'a Expr<'a>> {
        self.params.iter().filter_map(|param| param.constraint).chain(self.requires)
    }
}

#[derive(Clone, Copy)]
pub struct TemplateParam<'a> {
    pub name: Option<Symbol>,
    pub kind: TemplateParamKind<'a>,
    pub pack: bool,
    pub default: Option<Argument<'a>>,
    /// The `Number` of `Number T`.
    pub constraint: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub enum TemplateParamKind<'a> {
    Type,
    Value(TypeExpr<'a>),
    Template,
}

#[derive(Clone, Copy, Default)]
pub struct Specifiers<'a> {
    pub is_static: bool,
    pub is_extern: bool,
    pub is_virtual: bool,
    pub constexpr: bool,
    pub typedef: bool,
    pub friend: bool,
    pub explicit: bool,
    /// The condition of `explicit(...)`.
    pub explicit_if: Option<&'a Expr<'a>>,
    pub kernel: bool,
    pub attributes: &'a [Attribute<'a>],
    /// `asm("name")` after the declarator.
    pub label: Option<&'a str>,
}

impl<'a> Specifiers<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a Attribute<'a>> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attribute(attribute).is_some()
    }
}

pub struct ConceptDecl<'a> {
    pub name: Name<'a>,
    pub header: Header<'a>,
    pub value: Expr<'a>,
}

/// `static_assert`
pub struct Assertion<'a> {
    pub condition: Expr<'a>,
    pub message: Option<&'a str>,
}

pub struct AliasDecl<'a> {
    pub name: Symbol,
    pub ty: TypeExpr<'a>,
    pub attributes: &'a [Attribute<'a>],
    pub headers: Headers<'a>,
    pub text: Span,
}

pub struct ClassDecl<'a> {
    pub name: Option<Name<'a>>,
    /// The `typedef` that stands for an unnamed class in symbols.
    pub alias: Cell<Option<Symbol>>,
    pub is_union: bool,
    pub is_final: bool,
    /// The most that `#pragma pack` lets its members be aligned to.
    pub packing: Option<u32>,
    pub headers: Headers<'a>,
    pub attributes: &'a [Attribute<'a>],
    pub bases: &'a [Argument<'a>],
    pub has_virtual_base: bool,
    /// `None` for a forward declaration.
    pub members: Option<&'a [Decl<'a>]>,
    /// Its name, and all of it.
    pub span: Span,
    pub text: Span,
}

pub struct EnumDecl<'a> {
    pub name: Option<Symbol>,
    pub alias: Cell<Option<Symbol>>,
    pub scoped: bool,
    pub underlying: Option<TypeExpr<'a>>,
    pub enumerators: &'a [(Symbol, Option<Expr<'a>>)],
}

#[derive(Clone, Copy)]
pub struct FunctionDecl<'a> {
    pub name: Name<'a>,
    pub ty: &'a FunctionType<'a>,
    pub specifiers: Specifiers<'a>,
    pub headers: Headers<'a>,
    pub c_linkage: bool,
    pub body: Body,
    /// From its first specifier to the end of its body.
    pub tokens: Tokens,
}

impl<'a> FunctionDecl<'a> {
    /// The innermost, which is its own if it is a template.
    pub fn header(&self) -> Header<'a> {
        self.headers.last().copied().unwrap_or_default()
    }

    pub fn constraints(&self) -> impl Iterator<Item = &'a Expr<'a>> + use<'a> {
        self.header().constraints().chain(self.later_constraints())
    }

    pub fn is_constrained(&self) -> bool {
        self.constraints().next().is_some()
    }

    /// Those after its `template <...>`.
    pub fn later_constraints(&self) -> impl Iterator<Item = &'a Expr<'a>> + use<'a> {
        self.ty.params.iter().filter_map(|param| param.ty.constraint()).chain(self.ty.requires)
    }

    pub fn is_kernel(&self) -> bool {
        self.specifiers.kernel || self.specifiers.has("global")
    }

    pub fn is_constructor(&self) -> bool {
        self.name.last.word == sym::CONSTRUCTOR
    }

    /// Declared under `template <>`.
    pub fn is_specialisation(&self) -> bool {
        self.headers.iter().any(|header| header.params.is_empty())
    }

    pub fn has_body(&self) -> bool {
        matches!(self.body, Body::Skipped(..))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    Absent,
    Defaulted,
    Deleted,
    /// A body is parsed when it is first needed, which for host code is never.
    Skipped(Tokens, Region),
}

impl Body {
    /// `{}`
    pub fn is_empty(self) -> bool {
        matches!(self, Body::Skipped(tokens, _) if tokens.range().len() == 2)
    }
}

/// A scope as the parser sees it: which of its names are types and templates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region(u32);
entity_impl!(Region);

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    /// A constructor's `: member(value), ...`
    pub initializers: &'a [(Name<'a>, Init<'a>)],
    pub block: Stmt<'a>,
}

#[derive(Clone, Copy)]
pub struct VariableDecl<'a> {
    /// An anonymous union, an unnamed bit-field and a structured binding have none.
    pub name: Option<Name<'a>>,
    /// `auto [a, b]`
    pub bindings: &'a [Symbol],
    pub ty: TypeExpr<'a>,
    pub specifiers: &'a Specifiers<'a>,
    pub headers: Headers<'a>,
    pub bits: Option<&'a Expr<'a>>,
    pub init: Init<'a>,
    pub written: Written,
    /// False for a private or protected member.
    pub is_public: bool,
}

impl<'a> VariableDecl<'a> {
    /// All that the declarators of one declaration have in common.
    pub fn common(ty: TypeExpr<'a>, specifiers: &'a Specifiers<'a>, tokens: Tokens) -> VariableDecl<'a> {
        let written = Written { specifiers: tokens, declarator: Tokens::default() };
        let (name, bits, init) = (None, None, Init::None);
        VariableDecl { name, bindings: &[], ty, specifiers, headers: &[], bits, init, written, is_public: true }
    }

    pub fn word(&self) -> Option<Symbol> {
        self.name.map(|name| name.last.word)
    }

    pub fn span(&self) -> Span {
        self.name.map_or(self.ty.span, |name| name.span)
    }
}
