//! The syntax that only GLSL and HLSL have: qualifiers, layouts, semantics and blocks.
//!
//! Their qualifiers are keywords only in front of a declaration, so `sample` and `linear` stay free as names.

use std::cell::Cell;

use super::declaration::Context;
use super::specifier::{Prefix, is_scalar_keyword};
use super::*;
use crate::front::c::scalar::Scalar;

#[rustfmt::skip]
const GLSL_QUALIFIERS: &[&str] = &[
    "in", "out", "inout", "uniform", "buffer", "shared", "attribute", "varying", "flat", "smooth", "noperspective",
    "centroid", "sample", "patch", "invariant", "precise", "highp", "mediump", "lowp", "readonly", "writeonly",
    "restrict", "coherent", "devicecoherent", "queuefamilycoherent", "workgroupcoherent", "subgroupcoherent",
    "nonprivate", "nonuniformEXT", "pervertexEXT", "perprimitiveEXT",
];

#[rustfmt::skip]
const HLSL_QUALIFIERS: &[&str] = &[
    "in", "out", "inout", "uniform", "groupshared", "nointerpolation", "linear", "noperspective", "centroid", "sample",
    "precise", "row_major", "column_major", "globallycoherent", "unorm", "snorm", "export",
    "point", "line", "triangle", "lineadj", "triangleadj", "vertices", "indices", "primitives", "payload",
];

/// LLVM's number for global memory, which is where a buffer reference points.
const GLOBAL_ADDRESS_SPACE: u64 = 1;

impl<'a> Parser<'a> {
    fn spelling(&self, ahead: usize) -> &'a str {
        &self.symbols[self.peek(ahead)]
    }

    fn integer_literal(&self, value: u64) -> Expr<'a> {
        Expr { kind: ExprKind::Literal(Scalar::Int, value), span: self.token(0).span, tokens: Tokens::default() }
    }

    pub(super) fn at_shader_qualifier(&self) -> bool {
        let qualifiers = match self.dialect {
            Dialect::Cpp | Dialect::OpenCl => return false,
            Dialect::Glsl if self.spelling(0) == "layout" => return self.peek(1) == sym::L_PAREN,
            Dialect::Glsl => GLSL_QUALIFIERS,
            Dialect::Hlsl if self.at(sym::L_BRACKET) => return true,
            Dialect::Hlsl => HLSL_QUALIFIERS,
        };
        (self.token(1).kind == Kind::Word || self.peek(1) == sym::SEMICOLON)
            && qualifiers.contains(&self.spelling(0))
            && !self.role(self.peek(0)).has(Role::TYPE)
    }

    /// Both languages' words for one thing give one attribute.
    pub(super) fn shader_qualifier(&mut self, quals: &mut Quals, found: &mut Vec<Attribute<'a>>) -> Fallible<'a, ()> {
        let name = match &self.symbols[self.bump().text] {
            "[" => return self.list(sym::R_BRACKET, Self::shader_attribute).map(|all| found.extend(all)),
            "layout" => {
                self.bump();
                return self.list(sym::R_PAREN, Self::shader_attribute).map(|all| found.extend(all));
            }
            "groupshared" => "shared",
            "nointerpolation" => "flat",
            "attribute" => "in",
            name => name,
        };
        // Another thread may change it at any time.
        quals.volatile |= name.ends_with("coherent");
        found.push(Attribute { name, arguments: &[] });
        Ok(())
    }

    /// `binding = 2`, `numthreads(8, 8, 1)` or `vk::location(0)`, in any case of letters.
    fn shader_attribute(&mut self) -> Fallible<'a, Attribute<'a>> {
        if self.peek(1) == sym::SCOPE {
            self.at += 2;
        }
        if self.token(0).kind != Kind::Word {
            return self.expected("an attribute");
        }
        let name = match &*self.symbols[self.bump().text].to_ascii_lowercase() {
            // The layout of a block, and no place in LDS.
            "shared" => "std140",
            name => self.arena.alloc_str(name),
        };
        let arguments = match self.peek(0) {
            sym::L_PAREN => self.call_arguments()?,
            _ if self.eat(sym::ASSIGN) => self.assignment().map(|value| self.slice(&[value]))?,
            _ => &[],
        };
        Ok(Attribute { name, arguments })
    }

    /// Any number of `: SV_Position`, `: register(t0)` and `: packoffset(c1.x)`.
    pub(super) fn semantics(&mut self, found: &mut Vec<Attribute<'a>>) -> Fallible<'a, ()> {
        while self.at(sym::COLON) && self.token(1).kind == Kind::Word {
            self.bump();
            let (start, word) = (self.at, self.bump().text);
            if self.at(sym::L_PAREN) {
                self.skip_closed_brackets()?;
            } else {
                let arguments = self.slice(&[self.node(ExprKind::Word(word), start)]);
                found.push(Attribute { name: Attribute::SEMANTIC, arguments });
            }
        }
        Ok(())
    }

    /// The attributes in front of a statement. Gives what they say of unrolling, as `#pragma unroll` would.
    pub(super) fn control_flow_hints(&mut self) -> Fallible<'a, Option<&'a [Expr<'a>]>> {
        let mut hints = Vec::new();
        while self.eat(sym::L_BRACKET) {
            let is_doubled = self.eat(sym::L_BRACKET);
            hints.extend(self.list(sym::R_BRACKET, Self::shader_attribute)?.iter().map(|hint| hint.name));
            is_doubled.then(|| self.expect(sym::R_BRACKET)).transpose()?;
        }
        Ok(hints.iter().find_map(|&hint| match hint {
            "unroll" => Some(&[][..]),
            "loop" | "dont_unroll" => Some(self.slice(&[self.integer_literal(1)])),
            _ => None,
        }))
    }

    /// Reads a declaration that starts with a word of its own, if one stands here.
    pub(super) fn shader_declaration(&mut self, output: &mut Vec<Decl<'a>>) -> Fallible<'a, bool> {
        match (self.dialect, self.spelling(0)) {
            (Dialect::Glsl, "precision") | (Dialect::Hlsl, "technique" | "technique10" | "technique11") => {
                self.skip_declaration(self.at)
            }
            (Dialect::Hlsl, _) if self.look_ahead(Self::constant_buffer_head) => {
                self.constant_buffer_head();
                self.expect(sym::L_BRACE)?;
                self.members(Context::Namespace, output);
                self.expect(sym::R_BRACE)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Passes `cbuffer Name : register(b0)`. Its members are uniforms, as any other global is.
    fn constant_buffer_head(&mut self) -> bool {
        while self.at(sym::L_BRACKET) && self.skip_brackets() {}
        matches!(&self.symbols[self.bump().text], "cbuffer" | "tbuffer")
            && self.eat_word().is_some()
            && self.semantics(&mut Vec::new()).is_ok()
    }

    /// What follows `prefix` at the top of a GLSL file, where that is a block or nothing. Gives the type of any
    /// declarators that are still to come.
    pub(super) fn interface(
        &mut self,
        prefix: &Prefix<'a>,
        common: VariableDecl<'a>,
        output: &mut Vec<Decl<'a>>,
    ) -> Fallible<'a, Option<TypeExpr<'a>>> {
        let (start, is_reference) = (self.at, prefix.specifiers.has("buffer_reference"));
        let name = match (prefix.ty.map(|ty| ty.kind), self.peek(0)) {
            (None, sym::SEMICOLON) => {
                // `layout(local_size_x = 64) in;`
                self.bump();
                output.push(Decl::Variable(self.alloc(common)));
                return Ok(None);
            }
            (Some(TypeKind::Named(name)), next) if next == sym::L_BRACE || is_reference => name,
            _ => return Ok(Some(common.ty)),
        };
        if is_reference {
            self.declare(name.last.word, Role::TYPE);
            if self.eat(sym::SEMICOLON) {
                return Ok(None);
            }
        }
        let members = self.class_body(sym::STRUCT, None)?;
        let class = self.alloc(ClassDecl {
            name: None,
            alias: Cell::new(Some(name.last.word)),
            is_union: false,
            is_final: false,
            packing: None,
            headers: &[],
            attributes: &[],
            bases: &[],
            has_virtual_base: false,
            members: Some(members),
            span: name.span,
            text: name.span.to(self.span_since(start)),
        });
        let ty = TypeExpr { kind: TypeKind::Class(class), ..common.ty };
        if is_reference {
            output.push(self.buffer_reference(name.last.word, ty));
        } else if self.at(sym::SEMICOLON) {
            output.extend(members.iter().map(|&member| self.member_as_global(member, &common)).collect::<Vec<_>>());
        } else {
            return Ok(Some(ty));
        }
        self.expect(sym::SEMICOLON).map(|_| None)
    }

    /// The name of such a block is the type of a pointer to it.
    fn buffer_reference(&self, name: Symbol, block: TypeExpr<'a>) -> Decl<'a> {
        let arguments = self.slice(&[self.integer_literal(GLOBAL_ADDRESS_SPACE)]);
        let in_memory = self.attributed(block, self.slice(&[Attribute { name: "address_space", arguments }]));
        let ty = TypeExpr::new(TypeKind::Pointer(self.alloc(in_memory)), block.span);
        Decl::Alias(self.alloc(AliasDecl { name, ty, attributes: &[], headers: &[], text: block.span }))
    }

    /// A member of a block that has no name is a global, with the block's qualifiers.
    fn member_as_global(&mut self, member: Decl<'a>, block: &VariableDecl<'a>) -> Decl<'a> {
        let Decl::Variable(&own @ VariableDecl { name: Some(name), .. }) = member else { return member };
        self.declare(name.last.word, Role::VALUE);
        let attributes = self.slice(&[own.specifiers.attributes, block.specifiers.attributes].concat());
        let specifiers = self.alloc(Specifiers { attributes, ..*own.specifiers });
        let ty = TypeExpr { quals: own.ty.quals.union(block.ty.quals), ..own.ty };
        Decl::Variable(self.alloc(VariableDecl { specifiers, ty, ..own }))
    }

    /// At GLSL's `vec3[4]`.
    pub(super) fn at_array_type(&self) -> bool {
        self.dialect == Dialect::Glsl
            && self.peek(1) == sym::L_BRACKET
            && (is_scalar_keyword(self.peek(0)) || self.role(self.peek(0)).is_type())
    }

    /// `float[](1, 2)`
    pub(super) fn array_constructor(&mut self) -> Fallible<'a, Expr<'a>> {
        let (start, ty) = (self.at, self.nested(Self::type_name)?);
        let kind = ExprKind::Construct(self.alloc(ty), self.call_arguments()?);
        Ok(self.node(kind, start))
    }

    /// At GLSL's `^^`.
    pub(super) fn at_logical_xor(&self) -> bool {
        self.dialect == Dialect::Glsl && self.at(sym::CARET) && self.peek(1) == sym::CARET
    }
}
