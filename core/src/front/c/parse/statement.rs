//! Statements.

use super::declaration::Context;
use super::specifier::{is_scalar_keyword, is_storage_keyword, is_type_keyword};
use super::*;
use crate::front::c::token::looks_like_macro;

impl<'a> Parser<'a> {
    /// One statement or one label. Never fails, and always moves on unless the text has ended.
    pub(super) fn statement(&mut self) -> Stmt<'a> {
        let (lead, mut unroll) = (self.at as u32, None);
        while self.eat(sym::UNROLL) {
            unroll = self.attempt(Self::call_arguments).or_else(|| self.skip_brackets().then_some(&[]));
        }
        let start = self.at;
        let kind = self.nested(|parser| parser.statement_kind(unroll)).unwrap_or_else(|fault| {
            self.skip_statement(start);
            StmtKind::Unread(fault)
        });
        Stmt { kind, tokens: self.tokens_since(start), lead }
    }

    fn statement_kind(&mut self, mut unroll: Option<&'a [Expr<'a>]>) -> Fallible<'a, StmtKind<'a>> {
        if self.dialect.is_shader() && self.at(sym::L_BRACKET) {
            unroll = self.control_flow_hints()?.or(unroll);
        } else if self.at_attribute() && self.at_statement_attributes() {
            let mut attributes = Vec::new();
            self.attributes(&mut attributes)?;
            if attributes.iter().any(|attribute| attribute.name == "fallthrough") {
                return self.expect(sym::SEMICOLON).map(|_| StmtKind::Fallthrough);
            }
            let hint = attributes.iter().find(|attribute| attribute.name == "opencl_unroll_hint");
            unroll = hint.map(|hint| hint.arguments).or(unroll);
        } else if self.at_macro_before_loop() {
            self.skip_decoration();
        }
        let kind = match self.peek(0) {
            sym::L_BRACE => return self.block().map(StmtKind::Block),
            sym::IF => return self.in_region(Self::if_ladder),
            sym::FOR | sym::WHILE | sym::DO => return self.in_region(|parser| parser.any_loop(unroll)),
            sym::SWITCH => return self.in_region(Self::arm).map(|arm| StmtKind::Switch(self.alloc(arm))),
            sym::CASE | sym::DEFAULT => return self.case(),
            sym::SEMICOLON => StmtKind::Empty,
            sym::BREAK | sym::CONTINUE | sym::GOTO | sym::RETURN => self.jump()?,
            sym::ASM => self.asm()?,
            sym::TRY | sym::THROW => return self.fault(self.token(0).span, "device code has no exceptions"),
            label if self.token(0).is_name() && self.peek(1) == sym::COLON => {
                self.at += 2;
                return Ok(StmtKind::Label(label));
            }
            _ if let Some(kind) = self.macro_statement(unroll)? => return Ok(kind),
            _ if self.at_declaration() => return self.declaration_statement(),
            _ => StmtKind::Expr(self.expression()?),
        };
        self.expect(sym::SEMICOLON).map(|_| kind)
    }

    /// Whether the attributes here belong to a statement, not to a declaration.
    fn at_statement_attributes(&mut self) -> bool {
        self.look_ahead(|parser| {
            let is_standard = parser.at(sym::L_BRACKET);
            parser.attributes(&mut Vec::new()).is_ok()
                && (matches!(parser.peek(0), sym::FOR | sym::WHILE | sym::DO | sym::SEMICOLON)
                    || is_standard && !parser.at_declaration())
        })
    }

    /// At an undefined `UNROLL` or `UNROLL(4)`.
    fn at_macro_before_loop(&mut self) -> bool {
        self.token(0).is_name()
            && self.role(self.peek(0)) == Role::UNKNOWN
            && self.look_ahead(|parser| {
                parser.skip_decoration();
                matches!(parser.peek(0), sym::FOR | sym::WHILE)
            })
    }

    /// A statement that only a macro could make sense of, where that macro is not defined: `FOR_EACH(i, n) {...}`,
    /// or `CHECK(x)` with no semicolon or with arguments that are no expressions.
    fn macro_statement(&mut self, unroll: Option<&'a [Expr<'a>]>) -> Fallible<'a, Option<StmtKind<'a>>> {
        let (start, name) = (self.at, self.token(0));
        if self.peek(1) != sym::L_PAREN || !name.is_name() || self.role(name.text) != Role::UNKNOWN {
            return Ok(None);
        }
        let callee = self.primary()?;
        let arguments = self.attempt(Self::call_arguments);
        let is_closed = arguments.is_some() || looks_like_macro(&self.symbols[name.text]) && self.skip_brackets();
        let call = self.node(ExprKind::Call(self.alloc(callee), arguments.unwrap_or_default()), start);
        let (next, spelling) = (self.token(0), self.symbols[name.text].to_lowercase());
        let controls = next.kind == Kind::Word && ["loop", "for"].iter().any(|part| spelling.contains(part));
        Ok(match next.text {
            _ if is_closed && (controls || next.text == sym::L_BRACE) => {
                let body = self.substatement()?;
                Some(StmtKind::Loop(self.alloc(Loop {
                    kind: LoopKind::Unknown(name.text, arguments.unwrap_or_default()),
                    body,
                    unroll,
                })))
            }
            sym::SEMICOLON if is_closed => {
                self.bump();
                Some(StmtKind::Expr(call))
            }
            _ if is_closed
                && looks_like_macro(&self.symbols[name.text])
                && (next.kind == Kind::Word || next.text == sym::R_BRACE) =>
            {
                Some(StmtKind::Expr(call))
            }
            _ => {
                self.at = start;
                None
            }
        })
    }

    pub(super) fn block(&mut self) -> Fallible<'a, &'a [Stmt<'a>]> {
        let open = self.bump();
        self.in_region(|parser| {
            let mut statements = Vec::new();
            while !parser.eat(sym::R_BRACE) {
                if parser.at(sym::END) {
                    let unclosed = parser.fault::<()>(open.span, "this `{` is never closed").err();
                    let tokens = parser.tokens_since(parser.at - 1);
                    statements.extend(unclosed.map(|fault| Stmt::new(StmtKind::Unread(fault), tokens)));
                    break;
                }
                statements.push(parser.statement());
            }
            Ok(parser.slice(&statements))
        })
    }

    /// The one statement that a branch or a loop controls, with its labels.
    fn substatement(&mut self) -> Fallible<'a, Stmt<'a>> {
        let (start, mut statements) = (self.at, Vec::new());
        loop {
            if matches!(self.peek(0), sym::END | sym::R_BRACE) {
                return self.expected("a statement");
            }
            let statement = self.statement();
            let is_label = matches!(statement.kind, StmtKind::Label(_) | StmtKind::Case(_));
            if !is_label && statements.is_empty() {
                return Ok(statement);
            }
            statements.push(statement);
            if !is_label {
                return Ok(Stmt::new(StmtKind::Labelled(self.slice(&statements)), self.tokens_since(start)));
            }
        }
    }

    fn at_declaration(&mut self) -> bool {
        let (first, second) = (self.token(0), self.token(1));
        if !self.at_name() {
            let constructs = is_scalar_keyword(first.text) && matches!(second.text, sym::L_PAREN | sym::L_BRACE);
            return match constructs {
                true => self.look_ahead(|parser| parser.bump().kind == Kind::Word && parser.at_pointer_declarator()),
                false if self.at_decltype_name() => self.at_named_declaration(),
                false if first.text == sym::TYPENAME => self.look_ahead(|parser| {
                    parser.bump();
                    parser.name(true).is_ok()
                        && (!matches!(parser.peek(0), sym::L_PAREN | sym::L_BRACE) || parser.at_pointer_declarator())
                }),
                false => {
                    is_type_keyword(first.text)
                        || is_storage_keyword(first.text)
                        || self.at_attribute()
                        || matches!(first.text, sym::USING | sym::STATIC_ASSERT | sym::NAMESPACE)
                }
            };
        }
        self.at_array_type()
            || !matches!(second.text, sym::ASSIGN | sym::L_BRACKET | sym::DOT) && self.at_named_declaration()
    }

    fn at_named_declaration(&mut self) -> bool {
        self.look_ahead(|parser| {
            let Ok(name) = parser.name(false) else { return false };
            let role = parser.role_of(&name);
            match parser.peek(0) {
                _ if parser.token(0).kind == Kind::Word => !role.is_value() || !parser.token(0).has(Token::LINE_START),
                sym::L_PAREN => role.is_type() && parser.at_pointer_declarator(),
                sym::STAR | sym::AMP | sym::AND_AND if role.is_type() => true,
                sym::STAR | sym::AMP if !role.is_value() => {
                    while matches!(parser.peek(0), sym::STAR | sym::AMP | sym::CONST | sym::RESTRICT) {
                        parser.bump();
                    }
                    let ends = [sym::ASSIGN, sym::SEMICOLON, sym::COMMA, sym::L_BRACKET, sym::COLON];
                    parser.token(0).is_name() && ends.contains(&parser.peek(1))
                }
                _ => false,
            }
        })
    }

    /// At `(*name)[` or `(*name)(`, or the same with `&`.
    fn at_pointer_declarator(&mut self) -> bool {
        self.at(sym::L_PAREN)
            && matches!(self.peek(1), sym::STAR | sym::AMP)
            && self.skip_brackets()
            && matches!(self.peek(0), sym::L_PAREN | sym::L_BRACKET | sym::ASSIGN)
    }

    fn declaration_statement(&mut self) -> Fallible<'a, StmtKind<'a>> {
        let mut declarations = Vec::new();
        self.declaration(Context::Block, &[], self.at, &mut declarations)?;
        Ok(StmtKind::Declaration(self.slice(&declarations)))
    }

    /// One variable and no semicolon, as in a condition or before the `:` of a range.
    fn lone_variable(&mut self) -> Fallible<'a, &'a VariableDecl<'a>> {
        let (start, prefix) = (self.at, self.prefix(Context::Block, &[])?);
        let Some(ty) = prefix.ty else { return self.expected("a type") };
        let common = VariableDecl::common(ty, self.alloc(prefix.specifiers), self.tokens_since(start));
        let declarator = self.declarator(ty, Context::Block)?;
        self.variable(declarator, common, Context::Block)
    }

    /// An expression to test, and the declaration that it reads if it is written as one.
    fn condition(&mut self) -> Fallible<'a, (Option<Stmt<'a>>, Expr<'a>)> {
        let start = self.at;
        let declared = self.at_declaration().then(|| {
            self.attempt(|parser| match parser.lone_variable()? {
                variable @ VariableDecl { name: Some(name), init: Init::Value(_), .. } => Ok((variable, name)),
                _ => Err(&Fault::ANOTHER_READING),
            })
        });
        let Some((variable, name)) = declared.flatten() else { return Ok((None, self.expression()?)) };
        let kind = StmtKind::Declaration(self.slice(&[Decl::Variable(variable)]));
        Ok((
            Some(Stmt::new(kind, self.tokens_since(start))),
            Expr { kind: ExprKind::Name(name), span: name.span, tokens: Tokens::default() },
        ))
    }

    /// Whether a semicolon comes before the `)` that closes the parentheses we are in.
    fn semicolon_ahead(&mut self) -> bool {
        self.look_ahead(|parser| {
            loop {
                match parser.peek(0) {
                    sym::L_PAREN | sym::L_BRACE | sym::L_BRACKET if parser.skip_brackets() => {}
                    sym::SEMICOLON => return true,
                    sym::R_PAREN | sym::END | sym::R_BRACE => return false,
                    _ => _ = parser.bump(),
                }
            }
        })
    }

    /// `if (...) statement`, or the same with `switch`.
    fn arm(&mut self) -> Fallible<'a, Arm<'a>> {
        let start = self.at as u32;
        self.bump();
        let constexpr = self.eat(sym::CONSTEXPR);
        self.expect(sym::L_PAREN)?;
        let init = self.semicolon_ahead().then(|| self.statement());
        if let Some(Stmt { kind: StmtKind::Unread(fault), .. }) = init {
            return Err(fault);
        }
        let (declaration, test) = self.condition()?;
        self.expect(sym::R_PAREN)?;
        let setup = self.slice(&init.into_iter().chain(declaration).collect::<Vec<_>>());
        Ok(Arm { start, constexpr, setup, test, body: self.substatement()? })
    }

    fn if_ladder(&mut self) -> Fallible<'a, StmtKind<'a>> {
        let mut arms = vec![self.arm()?];
        while self.at(sym::ELSE) && self.peek(1) == sym::IF {
            self.bump();
            arms.push(self.arm()?);
        }
        let otherwise = if self.eat(sym::ELSE) { Some(self.substatement()?) } else { None };
        Ok(StmtKind::If(self.slice(&arms), otherwise.map(|statement| self.alloc(statement))))
    }

    fn any_loop(&mut self, unroll: Option<&'a [Expr<'a>]>) -> Fallible<'a, StmtKind<'a>> {
        let keyword = self.bump().text;
        let (kind, body) = if keyword == sym::DO {
            let body = self.substatement()?;
            self.expect(sym::WHILE)?;
            let test = self.parenthesised()?;
            self.expect(sym::SEMICOLON)?;
            (LoopKind::DoWhile(test), body)
        } else {
            self.expect(sym::L_PAREN)?;
            let kind = match keyword {
                sym::FOR => self.for_header()?,
                _ => self.condition().map(|(each, test)| LoopKind::For {
                    init: None,
                    each: each.map(|each| self.alloc(each)),
                    test: Some(test),
                    step: None,
                })?,
            };
            self.expect(sym::R_PAREN)?;
            (kind, self.substatement()?)
        };
        Ok(StmtKind::Loop(self.alloc(Loop { kind, body, unroll })))
    }

    fn for_header(&mut self) -> Fallible<'a, LoopKind<'a>> {
        if !self.semicolon_ahead() {
            let variable = self.lone_variable()?;
            self.expect(sym::COLON)?;
            return Ok(LoopKind::Range(variable, self.initializer()?));
        }
        let init = self.statement();
        let (each, test) = if self.at(sym::SEMICOLON) {
            (None, None)
        } else {
            self.condition().map(|(each, test)| (each, Some(test)))?
        };
        self.expect(sym::SEMICOLON)?;
        let step = if self.at(sym::R_PAREN) { None } else { Some(self.expression()?) };
        Ok(LoopKind::For { init: Some(self.alloc(init)), each: each.map(|each| self.alloc(each)), test, step })
    }

    fn case(&mut self) -> Fallible<'a, StmtKind<'a>> {
        let mut values = Vec::new();
        if self.bump().text == sym::CASE {
            values.push(self.assignment()?);
            if self.eat(sym::ELLIPSIS) {
                values.push(self.assignment()?);
            }
        }
        self.expect(sym::COLON).map(|_| StmtKind::Case(self.slice(&values)))
    }

    fn jump(&mut self) -> Fallible<'a, StmtKind<'a>> {
        Ok(match self.bump().text {
            sym::BREAK => StmtKind::Break,
            sym::CONTINUE => StmtKind::Continue,
            sym::GOTO => StmtKind::Goto(self.word()?),
            _ if self.at(sym::SEMICOLON) => StmtKind::Return(None),
            _ if self.at(sym::L_BRACE) => StmtKind::Return(Some(self.initializer()?)),
            _ => StmtKind::Return(Some(self.expression()?)),
        })
    }

    fn asm(&mut self) -> Fallible<'a, StmtKind<'a>> {
        self.bump();
        let volatile = self.eat(sym::VOLATILE);
        self.eat(sym::INLINE);
        self.expect(sym::L_PAREN)?;
        let text = self.string_text()?;
        let (mut operands, mut clobbers, mut section) = ([Vec::new(), Vec::new()], Vec::new(), 0);
        while !self.eat(sym::R_PAREN) {
            match self.peek(0) {
                sym::COLON | sym::SCOPE => section += if self.bump().text == sym::COLON { 1 } else { 2 },
                sym::COMMA => _ = self.bump(),
                sym::L_BRACKET => self.skip_closed_brackets()?,
                _ if section == 1 || section == 2 => {
                    operands[section - 1].push((self.string_text()?, self.parenthesised()?));
                }
                _ if section == 3 => clobbers.push(self.string_text()?),
                _ => return self.expected("`:` or `)`"),
            }
        }
        let [outputs, inputs] = operands.map(|operands| self.slice(&operands));
        let volatile = volatile || outputs.is_empty();
        Ok(StmtKind::Asm(self.alloc(Asm { text, volatile, outputs, inputs, clobbers: self.slice(&clobbers) })))
    }
}
