//! This module holds a scene with one figure, and ways to drive and inspect that figure.

use throng_presentation::glam::Vec3;
use throng_presentation::{Animator, Camera, Look, Node, NodeId, NodeMut, Scene};

use crate::test_model::test_model;

/// This holds one figure at the origin of a scene of its own.
pub struct Harness {
    pub scene: Scene,
    pub node: NodeId,
}

impl Harness {
    pub fn showing(look: impl Into<Look>) -> Self {
        let mut scene = Scene::new();
        let node = scene.spawn_look(look, Vec3::ZERO).unwrap();
        Self { scene, node }
    }

    /// Shows the test model with this animator, whose loops start from their beginnings.
    pub fn playing(animator: Animator) -> Self {
        Self::showing(Look::new(test_model()).animator(animator.in_step()))
    }

    pub fn advance_to(&mut self, seconds: f64) -> &mut Self {
        self.scene.advance_to(seconds);
        self
    }

    pub fn set(&mut self, parameter: &str, value: f32) -> &mut Self {
        self.figure_mut().set_parameter(parameter, value).unwrap();
        self
    }

    pub fn cue(&mut self, cue: &str) -> &mut Self {
        self.figure_mut().cue(cue).unwrap();
        self
    }

    pub fn figure(&self) -> Node<'_> {
        self.scene.node(self.node).unwrap()
    }

    pub fn figure_mut(&mut self) -> NodeMut<'_> {
        self.scene.node_mut(self.node).unwrap()
    }

    pub fn bone(&self, name: &str) -> Vec3 {
        self.figure().bone(name).unwrap().translation
    }

    /// Checks each playing clip's name, time and weight.
    #[track_caller]
    pub fn assert_plays(&self, wanted: &[(&str, f32, f32)]) {
        let found: Vec<_> =
            self.figure().playing().map(|clip| (clip.clip, clip.time, clip.weight)).collect();
        let alike = |(a, b): (&(&str, f32, f32), &(&str, f32, f32))| {
            a.0 == b.0 && (a.1 - b.1).abs() < 1e-3 && (a.2 - b.2).abs() < 1e-3
        };
        assert!(
            found.len() == wanted.len() && found.iter().zip(wanted).all(alike),
            "{found:?} is not {wanted:?}"
        );
    }

    /// Returns whether a triangle of the figure lies at this x and y, seen from +Z.
    pub fn covers(&mut self, x: f32, y: f32) -> bool {
        *self.scene.camera_mut() = Camera::looking_at(Vec3::new(x, y, 10.0), Vec3::new(x, y, 0.0));
        self.scene.pick([2000.0, 2000.0].into(), [4000, 4000]).is_some()
    }
}

#[track_caller]
pub fn assert_at(found: Vec3, wanted: impl Into<Vec3>) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) < 1e-3, "{found} is not {wanted}");
}
