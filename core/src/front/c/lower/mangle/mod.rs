//! A kernel's symbol, by the Itanium C++ ABI.
//!
//! A template's parameters are mangled as they are written, not as they turn out. Expressions and
//! nested names that depend on a template's parameters are not, and come out as their results.
//! Constraints are mangled as clang does from version 18, except for a clause with a call, a cast or a fold in it.

mod constraint;

use std::fmt::Write;

use super::types::{Style, Vector};
use super::*;

/// Nodes in one symbol. Past it the symbol is cut short, since templates can double it at each level.
const MOST_NODES: usize = 512;

#[derive(Clone, PartialEq)]
enum Node {
    /// Never abbreviated: a built-in type.
    Fixed(String),
    /// `P`, `K`, `A4_` and the like, then a type.
    Derived(String, Box<Node>),
    Param(usize),
    Name(Option<Box<Node>>, String),
    Instance(Box<Node>, Vec<Node>),
    Function(Vec<Node>),
    /// `J...E`, `L...E` or `X...E`.
    Bracketed(char, Vec<Node>),
    /// A name that is not itself abbreviated later, though its parts are.
    Concept(Box<Node>),
    Sequence(Vec<Node>),
}

impl<'a> Lowerer<'a> {
    pub(super) fn symbol(&mut self, instance: Id<'a, Instance<'a>>, c_linkage: bool) -> String {
        let (function, decl) = (instance.function, instance.function.decl);
        let word = self.word(decl.name.last.word);
        if c_linkage || self.setting.dialect != Dialect::Cpp {
            return word.to_owned();
        }
        let mut namer = Namer { lowerer: self, instance, nodes: 0, autos: 0 };
        let internal = if decl.specifiers.is_static { "L" } else { "" };
        let mut name = Node::Name(namer.owner(function.scope), format!("{internal}{}{word}", word.len()));
        let mut types = Vec::new();
        if function.generic {
            name = Node::Instance(name.into(), namer.own_arguments());
            types.push(fixed("v"));
            types.extend(decl.ty.params.iter().map(|param| namer.parameter(param)));
        } else {
            types.extend(instance.params.iter().map(|param| namer.ty(param.ty.unqualified())));
        }
        let mut writer = Writer { text: "_Z".to_owned(), seen: Vec::new() };
        writer.name(&name);
        writer.seen.pop();
        types.extend(decl.ty.params.is_empty().then(|| fixed("v")));
        types.extend(namer.clause(decl.ty.requires));
        types.iter().for_each(|ty| writer.node(ty));
        writer.text
    }
}

struct Namer<'n, 'a> {
    lowerer: &'n mut Lowerer<'a>,
    instance: Id<'a, Instance<'a>>,
    nodes: usize,
    /// How many `auto` parameters have been named.
    autos: usize,
}

fn fixed(text: &str) -> Node {
    Node::Fixed(text.to_owned())
}

fn derived(prefix: impl Into<String>, inner: Node) -> Node {
    Node::Derived(prefix.into(), inner.into())
}

fn qualified(quals: Quals, inner: Node) -> Node {
    let space = match quals.space {
        Some(Space::Global) => "U3AS1",
        Some(Space::Shared) => "U3AS3",
        Some(Space::Constant) => "U3AS4",
        Some(Space::Private) => "U3AS5",
        _ => "",
    };
    let letters =
        [(quals.restrict, 'r'), (quals.volatile, 'V'), (quals.constant, 'K')].into_iter().filter(|letter| letter.0);
    let prefix: String = space.chars().chain(letters.map(|letter| letter.1)).collect();
    if prefix.is_empty() { inner } else { derived(prefix, inner) }
}

fn scalar(scalar: Scalar) -> Node {
    let code = scalar.spellings().1.to_owned();
    if scalar.is_class() { Node::Name(None, code) } else { Node::Fixed(code) }
}

impl<'a> Namer<'_, 'a> {
    fn named(&mut self, scope: Scope, name: Option<Symbol>) -> Node {
        let word =
            name.map_or("$_0", |name| if name == sym::NAMESPACE { "_GLOBAL__N_1" } else { self.lowerer.word(name) });
        Node::Name(self.owner(scope), format!("{}{word}", word.len()))
    }

    fn owner(&mut self, scope: Scope) -> Option<Box<Node>> {
        let ScopeData { parent, kind, .. } = self.lowerer.scopes[scope];
        match kind {
            ScopeKind::Namespace(name) => Some(self.named(parent?, Some(name?)).into()),
            ScopeKind::Class(class) => Some(self.ty(Kind::Class(class).into()).into()),
            _ => self.owner(parent?),
        }
    }

    fn ty(&mut self, ty: Ty<'a>) -> Node {
        self.nodes += 1;
        let inner = match ty.kind {
            _ if self.nodes > MOST_NODES => return fixed("v"),
            Kind::Void => fixed("v"),
            Kind::Null => fixed("Dn"),
            Kind::Scalar(own) => scalar(own),
            Kind::Unknown(name, _) => self.named(Scope::GLOBAL, Some(name)),
            Kind::Enum(declared, _) => self.named(declared.parent, declared.decl.name.or(declared.decl.alias.get())),
            Kind::Pointer(pointee) => derived("P", self.ty(*pointee)),
            Kind::Reference { to, rvalue } => derived(if rvalue { "O" } else { "R" }, self.ty(*to)),
            Kind::Array(element, length) => {
                return derived(
                    format!("A{}_", length.map_or(String::new(), |length| length.to_string())),
                    self.ty(element.with(ty.quals)),
                );
            }
            Kind::Vector(vector) => self.vector(vector),
            Kind::Function(signature) => {
                let params = if signature.params.is_empty() { &[Ty::VOID] } else { signature.params };
                Node::Function(std::iter::once(&signature.returns).chain(params).map(|&ty| self.ty(ty)).collect())
            }
            Kind::Class(class) => match (self.named(class.parent, class.name), class.instance_of) {
                (name, Some((_, arguments))) => Node::Instance(name.into(), self.arguments(arguments)),
                (name, None) => name,
            },
        };
        qualified(ty.quals, inner)
    }

    fn vector(&mut self, Vector { element, length, style }: Vector) -> Node {
        match (style, element) {
            (Style::Extended, _) => derived(format!("Dv{length}_"), scalar(element)),
            (_, Scalar::Half) => Node::Name(None, "7__half2".to_owned()),
            (_, Scalar::BFloat) => Node::Name(None, "15__hip_bfloat162".to_owned()),
            _ if self.lowerer.setting.target.gpu.is_amd() => {
                let length = self.argument(Entity::Constant(Scalar::UInt.into(), Def::Const(length.into())));
                Node::Instance(Node::Name(None, "15HIP_vector_type".to_owned()).into(), vec![scalar(element), length])
            }
            _ => {
                let name = self.lowerer.spell_type(Kind::Vector(Vector { element, length, style }).into());
                Node::Name(None, format!("{}{name}", name.len()))
            }
        }
    }

    fn arguments(&mut self, arguments: &[Entity<'a>]) -> Vec<Node> {
        arguments.iter().map(|&argument| self.argument(argument)).collect()
    }

    fn argument(&mut self, argument: Entity<'a>) -> Node {
        match argument {
            Entity::Type(ty) => self.ty(ty),
            Entity::Template(template) => self.named(template.scope, Some(template.name)),
            Entity::Pack(members) => Node::Bracketed('J', self.arguments(members)),
            Entity::Constant(ty, Def::Const(bits)) => {
                let signed = ty.scalar().filter(|scalar| scalar.is_signed()).map(|scalar| scalar.ir().signed(bits));
                let digits = signed.map_or(bits.to_string(), |signed| signed.to_string().replace('-', "n"));
                Node::Bracketed('L', vec![self.ty(ty), Node::Fixed(digits)])
            }
            Entity::Constant(_, Def::Global(global)) if self.lowerer.known.objects.parts.contains_key(&global) => {
                Node::Bracketed('X', vec![self.object(argument)])
            }
            _ => Node::Bracketed('X', Vec::new()),
        }
    }

    /// A part of an object that is a template's argument. Zeros at its end are left out.
    fn object(&mut self, part: Entity<'a>) -> Node {
        let Entity::Constant(ty, Def::Global(global)) = part else { return self.argument(part) };
        let parts = self.lowerer.known.objects.parts.get(&global).copied().unwrap_or_default();
        let given =
            parts.iter().rposition(|it| !matches!(it, Entity::Constant(_, Def::Const(0)))).map_or(0, |last| last + 1);
        let mut nodes = vec![fixed("l"), self.ty(ty)];
        nodes.extend(parts[..given].iter().take(MOST_NODES.saturating_sub(self.nodes)).map(|&part| self.object(part)));
        Node::Bracketed('t', nodes)
    }

    fn parameter(&mut self, param: &Param<'a>) -> Node {
        let ty = match param.ty.kind {
            TypeKind::Array(element, _) => derived("P", self.written(element)),
            _ => self.written(&TypeExpr { quals: Quals::NONE, ..param.ty }),
        };
        if param.pack.is_some() { derived("Dp", ty) } else { ty }
    }

    fn param_number(&self, name: Option<Name>) -> Option<usize> {
        let word = name?.word()?;
        self.instance.function.template_params().iter().position(|param| param.name == Some(word))
    }

    fn written(&mut self, ty: &TypeExpr<'a>) -> Node {
        let scope = self.instance.scope;
        let inner = match ty.kind {
            TypeKind::Pointer(pointee) => derived("P", self.written(pointee)),
            TypeKind::Reference { to, rvalue } => derived(if rvalue { "O" } else { "R" }, self.written(to)),
            TypeKind::Auto(_) => {
                self.autos += 1;
                Node::Param(self.instance.function.template_params().len() + self.autos - 1)
            }
            TypeKind::Named(name) if let Some(number) = self.param_number(Some(*name)) => Node::Param(number),
            TypeKind::Named(name) if let Some(instance) = self.written_instance(name) => instance,
            _ => {
                return self.lowerer.within(scope, |lowerer| lowerer.resolve(ty)).map_or(fixed("v"), |ty| self.ty(ty));
            }
        };
        qualified(ty.quals, inner)
    }

    /// A class template with some of the function's parameters among its arguments.
    fn written_instance(&mut self, name: &Name<'a>) -> Option<Node> {
        let written = name.last.arguments?;
        let Entity::Type(ty) = self.lowerer.within(self.instance.scope, |lowerer| lowerer.lookup(name)).ok()?? else {
            return None;
        };
        let Node::Instance(template, mut arguments) = self.ty(ty) else { return None };
        ty.class().is_none_or(|class| class.name == Some(name.last.word)).then_some(())?;
        for (argument, written) in arguments.iter_mut().zip(written) {
            match (self.param_number(written.name()), written, &*argument) {
                (Some(number), _, Node::Bracketed('L', _)) => {
                    *argument = Node::Bracketed('X', vec![Node::Fixed(numbered('T', number, false))])
                }
                (_, Argument::Type(ty), node) if !matches!(node, Node::Bracketed(..)) => *argument = self.written(ty),
                _ => {}
            }
        }
        Some(Node::Instance(template, arguments))
    }
}

/// `S_`, `S0_`, `S1_`...
fn numbered(letter: char, number: usize, base_36: bool) -> String {
    let radix = if base_36 { 36 } else { 10 };
    let places = std::iter::successors(number.checked_sub(1), |&rest| (rest >= radix).then_some(rest / radix));
    let digits: Vec<_> = places.filter_map(|rest| char::from_digit((rest % radix) as u32, 36)).collect();
    format!("{letter}{}_", digits.iter().rev().collect::<String>().to_uppercase())
}

/// Writes nodes, and abbreviates each that it has written before.
struct Writer {
    text: String,
    seen: Vec<Node>,
}

impl Writer {
    fn abbreviate(&mut self, node: &Node) -> bool {
        let earlier = self.seen.iter().position(|seen| seen == node);
        earlier.inspect(|&number| self.text += &numbered('S', number, true)).is_some()
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Fixed(text) => return self.text += text,
            Node::Bracketed(letter, inner) => return self.list(*letter, inner),
            Node::Sequence(nodes) => return nodes.iter().for_each(|node| self.node(node)),
            Node::Concept(name) => {
                self.name(name);
                return drop(self.seen.pop());
            }
            _ if self.abbreviate(node) => return,
            Node::Name(..) | Node::Instance(..) => return self.name(node),
            Node::Param(number) => self.text += &numbered('T', *number, false),
            Node::Function(types) => self.list('F', types),
            Node::Derived(prefix, inner) => {
                self.text += prefix;
                self.node(inner);
            }
        }
        self.seen.push(node.clone());
    }

    fn list(&mut self, letter: char, nodes: &[Node]) {
        _ = self.text.write_char(letter);
        nodes.iter().for_each(|node| self.node(node));
        self.text += "E";
    }

    fn name(&mut self, node: &Node) {
        let own = if let Node::Instance(template, _) = node { template } else { node };
        let is_nested = matches!(own, Node::Name(Some(_), _));
        self.text += if is_nested { "N" } else { "" };
        self.prefix(node);
        self.text += if is_nested { "E" } else { "" };
    }

    fn prefix(&mut self, node: &Node) {
        match node {
            _ if self.abbreviate(node) => return,
            Node::Name(owner, name) => {
                owner.iter().for_each(|owner| self.prefix(owner));
                self.text += name;
            }
            Node::Instance(template, arguments) => {
                self.prefix(template);
                self.list('I', arguments);
            }
            _ => return self.node(node),
        }
        self.seen.push(node.clone());
    }
}
