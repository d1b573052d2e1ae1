//! HLSL's `image[place]`, which is read and assigned to as if it were in memory.
//!
//! As with SPIR-V's `OpImageTexelPointer`, one operation gives a reference to the texel. A load or a store through it
//! becomes one of the image, and an atomic stays one of memory.

use super::super::operand::Portion;
use super::*;
use crate::ir::{Effects, Image, OpaqueKind, Spread};

const CHANNELS: usize = 4;

impl<'a> Lowerer<'a> {
    pub(super) fn texel(
        &mut self,
        arguments: Vec<Operand<'a>>,
        returns: Ty<'a>,
        span: Span,
    ) -> Fallible<'a, Operand<'a>> {
        let op = self.opaque("texel", OpaqueKind::Intrinsic, Effects::NONE, Spread::AsArguments);
        self.shader.texel = Some(op);
        let values = self.values_of(arguments)?;
        let pointer = self.effect_at(span, op, &values, &[Type::Ptr(Space::Global)]);
        Ok(self.result(returns, pointer, span))
    }

    pub(in super::super) fn is_texel(&self, place: Place) -> bool {
        let producer = |_| self.frame.builder.function.producer(place.pointer).map(|inst| inst.op);
        self.shader.texel.is_some() && self.shader.texel.and_then(producer) == self.shader.texel
    }

    /// The image and the coordinates.
    fn texel_operands(&self, place: Place) -> Args {
        self.frame.builder.function.producer(place.pointer).map(|inst| inst.args.clone()).unwrap_or_default()
    }

    pub(in super::super) fn load_texel(&mut self, ty: Ty<'a>, place: Place, span: Span) -> Fallible<'a, Args> {
        let (args, element) = (self.texel_operands(place), self.lane_of(ty, span)?.ir());
        let op = Op::Image { kind: Image::Fetch, coordinates: args.len() as u8 - 1 };
        let channels = self.effect_at(span, op, &args, &[element; CHANNELS]);
        let channel = |at: u16| match place.portion {
            Portion::Lanes(lanes) => (lanes >> (4 * at) & 0xF) as usize,
            _ => place.offset as usize / element.bytes() as usize + usize::from(at),
        };
        let lanes = (0..ty.vector().map_or(1, |it| it.length)).map(|at| channels[channel(at) % CHANNELS]).collect();
        Ok(match ty.vector() {
            Some(vector) => self.pack_lanes(vector, lanes),
            None => lanes,
        })
    }

    pub(in super::super) fn store_texel(&mut self, place: Place, values: &[Value], span: Span) {
        let args = self.texel_operands(place);
        let op = Op::Image { kind: Image::Store, coordinates: args.len() as u8 - 1 };
        self.effect_at(span, op, &[&args, values].concat(), &[]);
    }
}
