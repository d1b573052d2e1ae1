//! Passing over text: bodies that are not needed yet, and whatever did not parse.
//!
//! No skip goes past the start of a kernel, so an unclosed bracket hides no kernel after it.

use super::*;
use crate::front::c::token::marks_kernel;

impl<'a> Parser<'a> {
    pub(super) fn at_kernel(&self) -> bool {
        marks_kernel(self.rest())
    }

    /// Passes the bracket here and all up to its partner. False where there is none.
    pub(super) fn skip_brackets(&mut self) -> bool {
        let (open, start) = (self.peek(0), self.at);
        let close = match open {
            sym::L_PAREN => sym::R_PAREN,
            sym::L_BRACKET => sym::R_BRACKET,
            _ => sym::R_BRACE,
        };
        let (rest, mut depth) = (self.rest(), 0);
        let matters = |(_, token): &(usize, &Token)| [open, close, sym::KERNEL, sym::ATTRIBUTE].contains(&token.text);
        for (offset, token) in rest.iter().enumerate().filter(matters) {
            if marks_kernel(&rest[offset..]) {
                self.at = start + offset;
                self.back_to_declaration_start(start + 1);
                return false;
            }
            depth += i32::from(token.text == open) - i32::from(token.text == close);
            if depth <= 0 {
                self.at = start + offset + 1;
                return true;
            }
        }
        self.at = start + rest.len();
        false
    }

    pub(super) fn skip_closed_brackets(&mut self) -> Fallible<'a, ()> {
        let open = self.token(0);
        match self.skip_brackets() {
            true => Ok(()),
            false => self.fault(open.span, &format!("this `{}` is never closed", &self.symbols[open.text])),
        }
    }

    /// From a kernel's keyword back to what stands before it on its line, and to its `template`.
    fn back_to_declaration_start(&mut self, earliest: usize) {
        let (tokens, keyword) = (self.tokens, self.at);
        let ends = |at: &usize| matches!(tokens[*at].text, sym::SEMICOLON | sym::L_BRACE | sym::R_BRACE);
        let candidates = (earliest..keyword).rev().take_while(|at| !ends(at));
        let header = candidates.filter(|&at| matches!(tokens[at].text, sym::TEMPLATE | sym::EXTERN)).last();
        self.at = header.unwrap_or(keyword);
    }

    /// Goes to the end of the statement that starts at `start`.
    pub(super) fn skip_statement(&mut self, start: usize) {
        let (failed_at, first) = (self.at, self.tokens[start].text);
        let controls = matches!(first, sym::IF | sym::FOR | sym::WHILE | sym::SWITCH | sym::L_BRACE | sym::TRY);
        let mut parentheses = 0;
        (self.at, self.too_deep) = (start, None);
        loop {
            match self.peek(0) {
                sym::END => return,
                sym::R_BRACE if self.at > start => return,
                sym::L_BRACE => {
                    self.skip_brackets();
                    let goes_on = self.at(sym::ELSE) || !controls && !self.token(0).has(Token::LINE_START);
                    if parentheses <= 0 && self.at > failed_at && !goes_on {
                        return;
                    }
                    continue;
                }
                sym::L_PAREN => parentheses += 1,
                sym::R_PAREN => parentheses -= 1,
                sym::SEMICOLON if !(controls && parentheses > 0) && self.peek(1) != sym::ELSE => {
                    self.bump();
                    return;
                }
                _ => {}
            }
            self.bump();
        }
    }

    /// Goes to the end of the declaration that starts at `start`, or to where the next clearly begins.
    pub(super) fn skip_declaration(&mut self, start: usize) {
        let failed_at = self.at.max(start + 1);
        (self.at, self.too_deep) = (start, None);
        loop {
            let token = self.token(0);
            let begins = matches!(token.text, sym::TEMPLATE | sym::NAMESPACE | sym::TYPEDEF | sym::EXTERN);
            match token.text {
                sym::END => return,
                sym::R_BRACE if self.at > start => return,
                _ if self.at >= failed_at && self.at_kernel() => return self.back_to_declaration_start(failed_at),
                _ if self.at >= failed_at && begins && token.has(Token::LINE_START) => return,
                sym::L_BRACE => {
                    self.skip_brackets();
                    if self.token(0).has(Token::LINE_START) {
                        return;
                    }
                }
                sym::SEMICOLON => {
                    self.bump();
                    return;
                }
                _ => _ = self.bump(),
            }
        }
    }
}
