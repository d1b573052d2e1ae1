//! Names and types as the source would write them, for messages and for the names of functions.

use super::types::{Style, Vector};
use super::*;
use crate::ir::eval;

/// Where a spelling is cut short. Templates can double a name's length at each level.
const LONGEST: usize = 400;
const LONGEST_QUOTE: usize = 120;

impl<'a> Lowerer<'a> {
    pub(super) fn spell_name(&self, name: &Name<'a>) -> String {
        let words: Vec<_> = name.qualifiers.iter().chain([&name.last]).map(|part| self.spell_word(part.word)).collect();
        words.join("::")
    }

    fn spell_word(&self, word: Symbol) -> String {
        match word {
            sym::L_PAREN => "operator()".to_owned(),
            sym::L_BRACKET => "operator[]".to_owned(),
            _ if word < sym::UNROLL => format!("operator{}", self.word(word)),
            _ => self.word(word).trim_end().to_owned(),
        }
    }

    pub(super) fn spell_operands(&self, operands: &[Operand<'a>]) -> String {
        let spell = |operand: &Operand<'a>| match operand.form {
            Form::List(_) => "{...}".to_owned(),
            Form::Functions(_) => "a function".to_owned(),
            _ => self.spell_type(operand.ty),
        };
        operands.iter().map(spell).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn spell_type(&self, ty: Ty<'a>) -> String {
        let mut text = String::new();
        self.write_type(ty, &mut text);
        text
    }

    /// `ns::gemm<float, 8>`
    pub(super) fn spell_instance(&self, instance: Id<'a, Instance<'a>>) -> String {
        let mut text = String::new();
        self.write_qualifiers(instance.function.scope, &mut text);
        text += &self.spell_word(instance.function.decl.name.last.word);
        if instance.function.generic {
            self.write_arguments(instance.arguments, &mut text);
        }
        text
    }

    /// `std::integral<float>`
    pub(super) fn spell_applied(&self, template: Id<'a, Template<'a>>, arguments: &[Entity<'a>]) -> String {
        let mut text = String::new();
        self.write_qualifiers(template.scope, &mut text);
        text += self.word(template.name);
        self.write_arguments(arguments, &mut text);
        text
    }

    /// As they are once macros are expanded, on one line.
    pub(super) fn spell_tokens(&self, tokens: Tokens) -> String {
        let mut text = String::new();
        for token in &self.tokens[tokens.range()] {
            if text.len() > LONGEST_QUOTE {
                return text + " ...";
            }
            text.extend((token.has(Token::SPACE_BEFORE | Token::LINE_START) && !text.is_empty()).then_some(' '));
            text += self.word(token.text);
        }
        text
    }

    fn write_qualifiers(&self, scope: Scope, text: &mut String) {
        let mut owners = Vec::new();
        for kind in self.outward(scope).map(|scope| self.scopes[scope].kind) {
            match kind {
                ScopeKind::Class(class) => {
                    self.write_type(Kind::Class(class).into(), text);
                    return text.push_str("::");
                }
                ScopeKind::Namespace(Some(name)) if name != sym::NAMESPACE => owners.push(name),
                _ => {}
            }
        }
        text.extend(owners.iter().rev().flat_map(|&name| [self.word(name), "::"]));
    }

    fn write_arguments(&self, arguments: &[Entity<'a>], text: &mut String) {
        text.push('<');
        self.write_list(arguments, text);
        text.push('>');
    }

    /// `Shape{16, 8}`
    pub(super) fn spell_object(&self, ty: Ty<'a>, parts: &[Entity<'a>]) -> String {
        let mut text = ty.class().map_or(String::new(), |_| self.spell_type(ty)) + "{";
        self.write_list(&parts[..parts.len().min(LONGEST)], &mut text);
        text + "}"
    }

    fn write_list(&self, arguments: &[Entity<'a>], text: &mut String) {
        for (index, &argument) in arguments.iter().flat_map(Entity::spread).enumerate() {
            text.push_str(if index > 0 { ", " } else { "" });
            match argument {
                Entity::Type(ty) => self.write_type(ty, text),
                Entity::Template(template) => text.push_str(self.word(template.name)),
                Entity::Constant(ty, value) => text.push_str(&self.spell_constant(ty, value)),
                _ => {}
            }
        }
    }

    fn spell_constant(&self, ty: Ty<'a>, value: Def) -> String {
        match (value, ty.scalar(), ty.kind) {
            (Def::Const(bits), Some(Scalar::Bool), _) => (bits != 0).to_string(),
            (Def::Const(bits), Some(scalar), Kind::Enum(..)) => {
                format!("({}){}", self.spell_type(ty), scalar.ir().signed(bits))
            }
            (Def::Const(bits), Some(scalar), _) if scalar.is_float() => {
                format!("{:?}", eval::to_f64(scalar.ir(), bits))
            }
            (Def::Const(bits), Some(scalar), _) if scalar.is_signed() => scalar.ir().signed(bits).to_string(),
            (Def::Const(bits), ..) => bits.to_string(),
            (Def::Function(id), ..) => self.spell_name(&self.routines[id].decl.name),
            (Def::Global(global), ..) => self.module.globals[global].name.to_string(),
            _ => String::new(),
        }
    }

    fn write_type(&self, ty: Ty<'a>, text: &mut String) {
        if text.len() > LONGEST {
            return;
        }
        if ty.quals.constant && ty.pointee().is_none() {
            text.push_str("const ");
        }
        let mut around = |inner: &Ty<'a>, after: &str| {
            self.write_type(*inner, text);
            text.push_str(after);
        };
        match ty.kind {
            Kind::Pointer(pointee) => around(pointee, "*"),
            Kind::Reference { to, rvalue } => around(to, if rvalue { "&&" } else { "&" }),
            Kind::Array(element, length) => {
                around(element, &format!("[{}]", length.map_or(String::new(), |length| length.to_string())))
            }
            Kind::Function(signature) => around(&signature.returns, "(...)"),
            Kind::Void => text.push_str("void"),
            Kind::Null => text.push_str("nullptr_t"),
            Kind::Scalar(scalar) => text.push_str(scalar.spellings().0),
            Kind::Unknown(name, _) => text.push_str(self.word(name)),
            Kind::Vector(vector) => text.push_str(&self.spell_vector(vector)),
            Kind::Enum(declared, _) => {
                self.write_qualifiers(declared.parent, text);
                text.push_str(declared.decl.name.or(declared.decl.alias.get()).map_or("enum", |name| self.word(name)));
            }
            Kind::Class(class) if class.is_closure() => text.push_str("lambda"),
            Kind::Class(class) => {
                self.write_qualifiers(class.parent, text);
                text.push_str(class.name.map_or("struct", |name| self.word(name)));
                class.instance_of.inspect(|(_, arguments)| self.write_arguments(arguments, text));
            }
        }
    }

    fn spell_vector(&self, vector @ Vector { element, length, style }: Vector) -> String {
        if vector.is_shaders() {
            return self.spell_shader_vector(vector);
        }
        let name = element.spellings().0.replace("unsigned", "u").replace("signed", "").replace(' ', "");
        match (style, &*name) {
            (Style::Extended, _) if !self.is_opencl() => format!("{} x {length}", element.spellings().0),
            (_, "u") => format!("uint{length}"),
            _ => format!("{name}{length}"),
        }
    }
}
