//! The render passes: shadows, solid figures and the sky, blended layers, and effects.

use std::mem::offset_of;

use wgpu::{LoadOp, RenderPass, StoreOp, TextureView};

use super::cascades::TEXELS;
use super::effects::Effects;
use crate::color::Color;
use crate::environment::Environment;
use crate::render::device::queries::{Meter, Stage};
use crate::render::layout::{Draw, VIEWS};
use crate::render::pipelines::{Kind, Pipelines};
use crate::render::resources::looks::Catalogue;
use crate::render::resources::targets::{Targets, needs_encoding};
use crate::render::variant::Variant;

/// Which of the figures' surfaces a pass draws.
#[derive(Clone, Copy, PartialEq)]
enum Surfaces {
    Solid,
    Sheer,
    /// Into this view, which is a cascade.
    Casters(usize),
}

/// Records one frame's passes.
pub(crate) struct Passes<'a> {
    pub pipelines: &'a mut Pipelines,
    pub catalogue: &'a Catalogue,
    pub targets: &'a Targets,
    pub meter: &'a Meter,
    /// The options that the scene calls for. With `MIRRORED`, each draw has a twin.
    pub options: Variant,
    pub draw_calls: u32,
}

impl Passes<'_> {
    pub fn shadows(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        map: &TextureView,
        scene: &wgpu::BindGroup,
    ) {
        let stamps = self.meter.render_stamps(Stage::Shadows, true, true);
        let mut pass = begin(encoder, &[], map, LoadOp::Clear(0.0), stamps, scene);
        for view in 1..VIEWS {
            let side = TEXELS as f32;
            let (across, down) = (((view - 1) % 2) as f32, ((view - 1) / 2) as f32);
            pass.set_viewport(across * side, down * side, side, side, 0.0, 1.0);
            self.figures(&mut pass, Surfaces::Casters(view));
        }
    }

    pub fn picture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &TextureView,
        scene: &wgpu::BindGroup,
        environment: &Environment,
        effects: &Effects,
    ) {
        let Targets { target, depth, multisampled, layers } = self.targets;
        let layers = layers.as_ref().filter(|_| self.options.has(Variant::SHEER));
        let background =
            LoadOp::Clear(clear_color(environment.horizon, needs_encoding(target.format)));
        let colors = [attach(view, multisampled, background, layers.is_none())];
        let stamps = self.meter.render_stamps(Stage::Draw, true, layers.is_none());
        let mut pass = begin(encoder, &colors, depth, LoadOp::Clear(0.0), stamps, scene);
        self.figures(&mut pass, Surfaces::Solid);
        if environment.zenith != environment.horizon {
            self.backdrop(&mut pass, Kind::Sky);
        }
        if let Some(layers) = layers {
            drop(pass);
            let clear = LoadOp::Clear(wgpu::Color::TRANSPARENT);
            let colors = [0, 1]
                .map(|at| attach(&layers.resolved[at], &layers.multisampled[at], clear, true));
            self.figures(
                &mut begin(encoder, &colors, depth, LoadOp::Load, None, scene),
                Surfaces::Sheer,
            );

            let colors = [attach(view, multisampled, LoadOp::Load, true)];
            let stamps = self.meter.render_stamps(Stage::Draw, false, true);
            pass = begin(encoder, &colors, depth, LoadOp::Load, stamps, scene);
            pass.set_bind_group(1, &layers.group, &[]);
            self.backdrop(&mut pass, Kind::Layers);
        }
        self.draw_calls += effects.draw(&mut pass);
    }

    fn backdrop(&mut self, pass: &mut RenderPass<'_>, kind: Kind) {
        pass.set_pipeline(self.pipelines.get(kind, &self.targets.target));
        pass.draw(0..3, 0..1);
        self.draw_calls += 1;
    }

    /// One indirect draw for each batch of each outfit that is worn.
    fn figures(&mut self, pass: &mut RenderPass<'_>, surfaces: Surfaces) {
        let Catalogue { entries, draws, lane, .. } = self.catalogue;
        let view = if let Surfaces::Casters(view) = surfaces { view } else { 0 };
        let hands = 1 + usize::from(self.options.has(Variant::MIRRORED));
        let shared = self.options.without(Variant::MIRRORED | Variant::SHEER);
        let mut bound = None;
        for entry in entries.iter().filter(|entry| entry.wearers > 0) {
            let meshes = &entry.meshes;
            if view > 0 && !meshes.outfit.casts_shadow {
                continue;
            }
            pass.set_vertex_buffer(1, meshes.vertices.slice(..));
            pass.set_index_buffer(meshes.indices.slice(..), wgpu::IndexFormat::Uint32);
            if let Some(extras) = &meshes.extras {
                pass.set_vertex_buffer(2, extras.slice(..));
            }
            if let Some(shifts) = &meshes.shifts {
                pass.set_bind_group(2, shifts, &[]);
            }
            for hand in 0..hands {
                let first = (2 * view + hand) * lane + entry.first_draw;
                for (draw, batch) in (first..).zip(&meshes.batches) {
                    let variant = batch.variant | shared | Variant::MIRRORED.when(hand == 1);
                    let variant = match surfaces {
                        Surfaces::Solid => variant.without(Variant::SHEER),
                        Surfaces::Sheer if variant.has(Variant::SHEER) => {
                            variant.without(Variant::DITHER)
                        }
                        Surfaces::Sheer => continue,
                        Surfaces::Casters(_) => variant.as_caster(),
                    };
                    if bound.replace(variant) != Some(variant) {
                        pass.set_pipeline(
                            self.pipelines.get(Kind::Figure(variant), &self.targets.target),
                        );
                    }
                    if let Some(material) = &batch.material {
                        pass.set_bind_group(1, &**material, &[]);
                    }
                    let offset = (draw * size_of::<Draw>()) as u64;
                    pass.set_vertex_buffer(
                        0,
                        draws.slice(offset + offset_of!(Draw, first_entry) as u64..),
                    );
                    pass.draw_indexed_indirect(draws, offset);
                    self.draw_calls += 1;
                }
            }
        }
    }
}

/// Draws into `multisampled` if there is one, which the last pass resolves into `view`.
fn attach<'a>(
    view: &'a TextureView,
    multisampled: &'a Option<TextureView>,
    load: LoadOp<wgpu::Color>,
    is_last: bool,
) -> Option<wgpu::RenderPassColorAttachment<'a>> {
    let resolves = multisampled.is_some() && is_last;
    Some(wgpu::RenderPassColorAttachment {
        view: multisampled.as_ref().unwrap_or(view),
        depth_slice: None,
        resolve_target: resolves.then_some(view),
        ops: wgpu::Operations {
            load,
            store: if resolves { StoreOp::Discard } else { StoreOp::Store },
        },
    })
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment<'_>>],
    depth: &TextureView,
    load: LoadOp<f32>,
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    scene: &wgpu::BindGroup,
) -> RenderPass<'a> {
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load, store: StoreOp::Store }),
            stencil_ops: None,
        }),
        timestamp_writes,
        ..Default::default()
    });
    pass.set_bind_group(0, scene, &[]);
    pass
}

/// The target holds colours times their opacity.
fn clear_color(color: Color, encode: bool) -> wgpu::Color {
    let linear = color.to_linear();
    let mut rgb = (linear.truncate() * linear.w).to_array();
    if encode {
        let [red, green, blue, _] = Color::linear(rgb[0], rgb[1], rgb[2]).to_bytes();
        rgb = [red, green, blue].map(|byte| f32::from(byte) / 255.0);
    }
    let [r, g, b] = rgb.map(f64::from);
    wgpu::Color { r, g, b, a: linear.w.into() }
}
