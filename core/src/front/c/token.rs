//! Tokens, and the spellings that the parser knows by number.

use super::dialect::Dialect;
use crate::source::{Span, Symbol, Symbols};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub text: Symbol,
    /// For a token that a macro gave, the whole of the outermost invocation.
    pub span: Span,
    pub kind: Kind,
    pub flags: u8,
    /// How far into `span` the text spells it, which is not 0 for a macro's argument; or [`Token::UNSPELLED`].
    pub offset: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword.
    Word,
    Punctuation,
    Number,
    Character,
    String,
    /// A character that the language has no use for, or a quote that is never closed.
    Stray,
    /// Inside the preprocessor only: a macro's replacement ends here.
    MacroEnd,
    End,
}

impl Token {
    pub const LINE_START: u8 = 1;
    pub const SPACE_BEFORE: u8 = 2;
    /// Named a macro inside that macro's own replacement, so it never expands.
    pub const PAINTED: u8 = 4;
    /// The first half of `>>`, which the parser gets as two tokens since it may close two templates.
    pub const HALF_SHIFT: u8 = 8;
    /// A pragma has turned contraction off here.
    pub const NO_CONTRACTION: u8 = 16;
    /// The bits from this one up hold the [packing](Token::packing).
    const PACKING_SHIFT: u32 = 5;
    pub const LOOSEST_PACKING: u32 = 16;

    /// The offset of a token that a macro supplies.
    pub const UNSPELLED: u16 = u16::MAX;

    /// One that no text spells.
    pub fn made_up(text: Symbol, kind: Kind, span: Span) -> Token {
        Token { text, span, kind, flags: 0, offset: Token::UNSPELLED }
    }

    pub fn end(span: Span) -> Token {
        Token { flags: Token::LINE_START, ..Token::made_up(sym::END, Kind::End, span) }
    }

    /// Where in its file the text spells it.
    pub fn spelled_at(self) -> Option<u32> {
        (self.offset != Token::UNSPELLED).then(|| self.span.start + u32::from(self.offset))
    }

    /// The same token, as a part of what the invocation at `span` gives.
    pub fn given_by(self, span: Span) -> Token {
        let offset = self.spelled_at().filter(|_| span.contains(self.span)).map(|at| at - span.start);
        let offset = offset.and_then(|offset| u16::try_from(offset).ok()).unwrap_or(Token::UNSPELLED);
        Token { span, flags: self.flags & !Token::LINE_START, offset, ..self }
    }

    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// On the keyword of a class: the most that `#pragma pack` lets its members be aligned to.
    pub fn packing(self) -> Option<u32> {
        (self.flags >> Token::PACKING_SHIFT).checked_sub(1).map(|exponent| 1 << exponent)
    }

    pub fn set_packing(&mut self, bytes: u32) {
        self.flags |= (bytes.ilog2() as u8 + 1) << Token::PACKING_SHIFT;
    }

    /// An identifier that is no keyword.
    pub fn is_name(self) -> bool {
        self.kind == Kind::Word && self.text > sym::WHILE
    }
}

/// A run of the preprocessed tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    pub start: u32,
    pub end: u32,
}

impl Tokens {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Whether the word is, or is part of, the name of a number's type.
pub fn is_arithmetic(word: Symbol) -> bool {
    (sym::INT..=sym::UNSIGNED).contains(&word)
}

/// Whether the second token is a name that is looked up where it stands, and so no member of what comes before it.
pub fn is_free_name(pair: &[Token]) -> bool {
    pair[1].is_name() && !matches!(pair[0].text, sym::DOT | sym::ARROW | sym::SCOPE)
}

/// Whether `tokens` start with `__kernel` or `__attribute__((global`.
pub fn marks_kernel(tokens: &[Token]) -> bool {
    match tokens.first().map(|first| first.text) {
        Some(sym::ATTRIBUTE) => tokens.get(3).is_some_and(|name| name.text == sym::GLOBAL),
        first => first == Some(sym::KERNEL),
    }
}

pub fn looks_like_macro(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

/// How tightly a binary operator binds; higher is tighter.
pub fn precedence(operator: Symbol) -> Option<u8> {
    Some(match operator {
        sym::OR_OR => 1,
        sym::AND_AND => 2,
        sym::PIPE => 3,
        sym::CARET => 4,
        sym::AMP => 5,
        sym::EQ | sym::NE => 6,
        sym::LT | sym::GT | sym::LE | sym::GE => 7,
        sym::THREE_WAY => 8,
        sym::SHL | sym::SHR => 9,
        sym::PLUS | sym::MINUS => 10,
        sym::STAR | sym::SLASH | sym::PERCENT => 11,
        _ => return None,
    })
}

/// The `+` of `+=`.
pub fn compound_operator(assignment: Symbol) -> Option<Symbol> {
    Some(match assignment {
        sym::PLUS_ASSIGN => sym::PLUS,
        sym::MINUS_ASSIGN => sym::MINUS,
        sym::STAR_ASSIGN => sym::STAR,
        sym::SLASH_ASSIGN => sym::SLASH,
        sym::PERCENT_ASSIGN => sym::PERCENT,
        sym::AMP_ASSIGN => sym::AMP,
        sym::PIPE_ASSIGN => sym::PIPE,
        sym::CARET_ASSIGN => sym::CARET,
        sym::SHL_ASSIGN => sym::SHL,
        sym::SHR_ASSIGN => sym::SHR,
        _ => return None,
    })
}

/// `=`, `+=` and their kin, `++` and `--`.
pub fn is_update(operator: Symbol) -> bool {
    matches!(operator, sym::ASSIGN | sym::INCREMENT | sym::DECREMENT) || compound_operator(operator).is_some()
}

/// A table that holds the spellings of [`sym`]. A dialect of C leaves some of C++'s keywords free for
/// use as names; those get a spelling there that no text can produce.
pub fn symbols(dialect: Dialect) -> Symbols {
    const FREE_IN_C: &[&str] =
        &["new", "delete", "this", "public", "protected", "friend", "virtual", "throw", "try", "explicit", "mutable"];
    let mut symbols = Symbols::default();
    // Most inputs and their built-ins bring fewer names than there are here.
    symbols.reserve(2 * sym::SPELLINGS.len());
    for &spelling in sym::SPELLINGS {
        match !dialect.has_classes() && FREE_IN_C.contains(&spelling) {
            true => symbols.intern(&format!("<{spelling}>")),
            false => symbols.intern(spelling),
        };
    }
    symbols
}

macro_rules! predefined {
    ($($name:ident $spelling:literal)*) => {
        pub mod sym {
            use crate::source::Symbol;

            #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "it only numbers the constants")]
            enum Index { $($name),* }

            $(pub const $name: Symbol = Symbol::predefined(Index::$name as u32);)*

            pub(super) const SPELLINGS: &[&str] = &[$($spelling),*];
        }
    };
}

predefined! {
    END "the end of the text"
    L_PAREN "(" R_PAREN ")" L_BRACKET "[" R_BRACKET "]" L_BRACE "{" R_BRACE "}"
    COMMA "," SEMICOLON ";" COLON ":" SCOPE "::" QUESTION "?" DOT "." ARROW "->" ELLIPSIS "..." HASH "#" PASTE "##"
    PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" AMP "&" PIPE "|" CARET "^" TILDE "~" BANG "!" SHL "<<" SHR ">>"
    AND_AND "&&" OR_OR "||" EQ "==" NE "!=" LT "<" GT ">" LE "<=" GE ">=" THREE_WAY "<=>"
    INCREMENT "++" DECREMENT "--" ASSIGN "="
    PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" STAR_ASSIGN "*=" SLASH_ASSIGN "/=" PERCENT_ASSIGN "%="
    AMP_ASSIGN "&=" PIPE_ASSIGN "|=" CARET_ASSIGN "^=" SHL_ASSIGN "<<=" SHR_ASSIGN ">>="

    // What has no spelling of its own.
    UNROLL "#pragma unroll" CONSTRUCTOR "constructor " DESTRUCTOR "destructor "

    // Keywords, of which `while` is the last. Those of scalar types run from `int` to `unsigned`.
    INT "int" VOID "void" BOOL "bool" CHAR "char" SHORT "short" LONG "long" FLOAT "float" DOUBLE "double"
    FLOAT16 "_Float16" BF16 "__bf16" HALF "__half_class" BFLOAT "__bfloat16_class" SIGNED "signed" UNSIGNED "unsigned"
    ALIGNAS "alignas" ALIGNOF "alignof" ASM "asm" ATTRIBUTE "__attribute__" AUTO "auto" BREAK "break" CASE "case"
    CLASS "class" CONST "const" CONST_CAST "const_cast" CONSTEXPR "constexpr" CONTINUE "continue" DECLTYPE "decltype"
    DEFAULT "default" DELETE "delete" DO "do" ELSE "else" ENUM "enum" EXPLICIT "explicit" EXTERN "extern"
    FALSE "false" FOR "for" FRIEND "friend" GOTO "goto" IF "if" INLINE "inline" KERNEL "__kernel" MUTABLE "mutable"
    NAMESPACE "namespace" NEW "new" NOEXCEPT "noexcept" NULLPTR "nullptr" OPERATOR "operator" PRIVATE "private"
    PROTECTED "protected" PUBLIC "public" REGISTER "register" REINTERPRET_CAST "reinterpret_cast"
    RESTRICT "__restrict__" RETURN "return" SIZEOF "sizeof" STATIC "static" STATIC_ASSERT "static_assert"
    STATIC_CAST "static_cast" STRUCT "struct" SWITCH "switch" TEMPLATE "template" THIS "this" THROW "throw"
    TRUE "true" TRY "try" TYPEDEF "typedef" TYPENAME "typename" TYPEOF "__typeof__" UNION "union" USING "using"
    VIRTUAL "virtual" VOLATILE "volatile" WHILE "while"

    // Names with a meaning in some places.
    BEGIN "begin" CONCEPT "concept" COUNTER "__COUNTER__" DEFINED "defined" DEVICE "device" END_OF_RANGE "end" FILE "__FILE__"
    FINAL "final" GLOBAL "global" LINE "__LINE__" OVERRIDE "override" PRAGMA "_Pragma" QUERY "__query"
    REQUIRES "requires" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" ONE "1"
}
