//! Texture fetches and surface stores.
//!
//! Each needs the image's descriptor in SGPRs. A fetch writes only the channels that are read.

use super::operands::{Operand, Shared};
use super::{Lowering, Regs};
use crate::analysis::alias::Place;
use crate::ir::*;
use crate::options::Language;
use crate::predict::code::{Access, Class, Effect, Path, Reg, Role};

const IMAGE_DESCRIPTOR_DWORDS: u8 = 8;
const SAMPLER_DWORDS: u8 = 4;

impl Lowering<'_> {
    pub(super) fn image(&mut self, kind: Image, coordinates: usize, inst: &InstData) {
        // Each fetch may have its own cast of one pointer.
        let handle = self.function.operands(inst.args[0], Op::Convert(Convert::Space)).map_or(inst.args[0], |[it]| it);
        // Lanes that name different images take turns, in a loop.
        let takes_turns = self.selection.binds_resources && self.dwords(handle).iter().any(|&it| self.is_vector(it));
        if takes_turns {
            self.emit(Effect::Boundary, self.latency.scalar, &[], &[]);
        }
        let mut reads = self.descriptor(handle, false);
        if matches!(kind, Image::Sample | Image::SampleInQuad | Image::Gather) {
            reads.extend(self.descriptor(handle, true));
        }
        if kind == Image::Query && self.selection.binds_resources {
            // The descriptor holds the size.
            let results = self.define_all(&inst.results);
            self.emit(Effect::None, self.latency.scalar, &results, &reads);
            return;
        }
        let (position, channels) = inst.args[1..].split_at(coordinates);
        // A level of zero has an instruction of its own, and the channel of a gather is a part of one.
        let is_base_level = |level: &Value| match kind {
            Image::Gather if self.selection.binds_resources => true,
            Image::SampleInQuad => false,
            _ => coordinates > 2 && self.function.as_constant(*level) == Some(0),
        };
        let position = position.split_last().filter(|(last, _)| is_base_level(last)).map_or(position, |(_, rest)| rest);
        let mut operands = self.packed(position);
        let snaps = self.selection.snaps_coordinates && self.unit.module.language != Language::OpenCl;
        if kind == Image::Sample && position.len() == coordinates && snaps {
            (0..coordinates).for_each(|axis| operands[axis] = self.snapped(handle, axis, position[axis], reads[0]));
        }
        if self.pipeline.scattered_coordinates.is_some_and(|fewest| operands.len() >= fewest) {
            operands.iter().for_each(|&operand| reads.extend(self.tuple(&[operand])));
        } else if !operands.is_empty() {
            reads.extend(self.tuple(&operands));
        }
        if !channels.is_empty() {
            let data = self.packed(channels);
            reads.extend(self.tuple(&data));
        }
        let wanted: Args =
            inst.results.iter().copied().filter(|&it| kind == Image::Gather || self.uses[it] > 0).collect();
        let results = self.define_all(&wanted);
        let (writes, dwords) = (kind == Image::Store, results.len() as u8);
        let is_fixed = self.selection.binds_resources && !matches!(kind, Image::Load | Image::Store);
        let place = if is_fixed { Place { space: Space::Constant, ..Place::IMAGES } } else { Place::IMAGES };
        let (path, base) = (Path::Vector, Some(reads[0]));
        let resource = self.context.aliases.object(self.unit.module, self.function, handle).root;
        let access =
            Access { path, place, reads: !writes, writes, ordered: false, ty: None, resource, base, offset: 0, dwords };
        self.emit_access(access, &results, &reads);
        if takes_turns {
            self.emit(Effect::Boundary, self.latency.scalar, &[], &[]);
        }
    }

    fn descriptor(&mut self, handle: Value, sampler: bool) -> Regs {
        let sources = self.registers_of(&[handle]);
        self.share(Shared::Descriptor(handle, sampler), &sources, |this| {
            this.load_descriptor(if sampler { SAMPLER_DWORDS } else { IMAGE_DESCRIPTOR_DWORDS }, &sources)
        })
    }

    pub(super) fn load_descriptor(&mut self, dwords: u8, sources: &[Reg]) -> Regs {
        let reg = self.register(Class::Scalar, Role::Address);
        self.code.regs[reg].dwords = dwords;
        self.emit(Effect::None, self.latency.near_memory, &[reg], sources);
        Regs::from_elem(reg, 1)
    }

    /// HIP's `tex2D` moves a coordinate to its texel's corner where the texture is not filtered. That
    /// takes the image's size and its reciprocal, which stay in VGPRs from fetch to fetch.
    fn snapped(&mut self, handle: Value, axis: usize, coordinate: Value, descriptor: Reg) -> Operand {
        let latency = self.latency.vector;
        let scales = self.share(Shared::Scale(handle, axis), &[descriptor], |this| {
            let size = this.step(Class::Vector, latency, &[Operand::Reg(descriptor)]);
            let reciprocal = this.step(Class::Vector, this.latency.transcendental, &[size]);
            [size, reciprocal].into_iter().filter_map(Operand::reg).collect()
        });
        let given = self.dwords(coordinate)[0];
        let sources: Regs = given.reg().into_iter().chain([scales[0]]).collect();
        let snapped = self.share(Shared::Coordinate(handle, coordinate), &sources, |this| {
            let scaled = this.step(Class::Vector, latency, &[given, Operand::Reg(scales[0])]);
            let floor = this.step(Class::Vector, latency, &[scaled]);
            let corner = this.step(Class::Vector, latency, &[floor, Operand::Reg(scales[1])]);
            this.step(Class::Vector, latency, &[given, corner]).reg().into_iter().collect()
        });
        Operand::Reg(snapped[0])
    }
}
