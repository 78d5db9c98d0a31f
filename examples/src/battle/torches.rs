//! Gives some fighters a torch in a night battle, and puts it out when they die.

use throng::glam::Vec3;
use throng::{Attachment, Bridge, Color, Emitter, Light, Model, NodeId, Scene, Settings};

use crate::error::CommandResult;

/// One fighter in this many carries a torch.
const TORCH_EVERY: u64 = 14;

/// Marks a fighter who may be handed a torch.
#[derive(Clone)]
pub struct TorchCandidate;

/// This component of a fighter's node names the node of its torch's flame.
struct Torch(NodeId);

pub struct Torches {
    /// This says whether the fighters are the built-in soldier, whose hand bones are known.
    pub built_in: bool,
    light: Light,
    emitter: Emitter,
}

impl Torches {
    pub fn new(built_in: bool, settings: &Settings) -> Self {
        let (color, emitter) = (Color::hex(0xffa24d), Emitter::torch());
        let (light, emitter) = match settings.tone_mapping {
            None => (Light::point(color, 2.6, 8.0), emitter),
            Some(_) => (Light::point(color, 4.0, 9.0).radius(1.0), emitter.brightness(3.0)),
        };
        Self { built_in, light: light.flicker(0.25), emitter }
    }

    /// Gives torches to the fighters born in the last frame, and puts out those of the dead.
    pub fn update(&self, bridge: &mut Bridge) -> CommandResult {
        for index in 0..bridge.births().len() {
            let birth = bridge.births()[index];
            let candidate = bridge
                .scene()
                .node(birth.node)
                .is_some_and(|node| node.get::<TorchCandidate>().is_some() && !node.is_leaving());
            if candidate
                && (birth.id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40).is_multiple_of(TORCH_EVERY)
            {
                self.give_torch(bridge.scene_mut(), birth.node)?;
            }
        }
        for index in 0..bridge.deaths().len() {
            let body = bridge.deaths()[index].node;
            if let Some(Torch(flame)) = bridge.scene_mut().remove(body) {
                bridge.scene_mut().destroy(flame);
                // On the hills the body drops the torch, as it does whatever else it holds.
                let is_held = self.built_in && bridge.scene().terrain().is_none();
                if let Some(mut body) = bridge.scene_mut().node_mut(body).filter(|_| is_held) {
                    body.detach("hand.l")?;
                }
            }
        }
        Ok(())
    }

    fn give_torch(&self, scene: &mut Scene, bearer: NodeId) -> CommandResult {
        let flame = if self.built_in {
            let flame = scene.spawn(Model::TORCH_FLAME);
            scene.set_parent_bone(flame, bearer, "hand.l")?;
            scene
                .node_mut(bearer)
                .map(|mut bearer| bearer.attach(&Attachment::new(Model::torch(), "hand.l")))
                .transpose()?;
            flame
        } else {
            // Nothing says how another model's hands are turned, so the torch stands at its
            // shoulder.
            let flame = scene.spawn(Vec3::new(0.5, 1.15, 0.0) + Model::TORCH_FLAME);
            let torch = scene.spawn_look(Model::torch(), -Model::TORCH_FLAME)?;
            scene.set_parent(torch, Some(flame))?;
            scene.set_parent(flame, Some(bearer))?;
            flame
        };
        scene.add(flame, self.light);
        scene.add(flame, self.emitter.clone());
        scene.add(bearer, Torch(flame));
        Ok(())
    }
}
