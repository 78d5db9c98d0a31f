//! The places on a companion where the companions of its child entities can ride.

use throng_presentation::writer::BoneSocket;
use throng_presentation::{LookId, Placement, Scene, SceneError};
use throng_sim::Name;

use super::Prefab;

#[derive(Clone)]
pub(super) struct Seat {
    name: Name,
    bone: String,
    offset: Placement,
}

impl Seat {
    /// Checks the seat against the prefab's look.
    pub fn compile(&self, scene: &Scene, look: LookId) -> Result<(Name, BoneSocket), SceneError> {
        Ok((self.name, BoneSocket::new(scene, look, &self.bone, self.offset)?))
    }
}

impl Prefab {
    /// Gives the companion a seat that moves with one of its bones, for the prefabs that
    /// [ride](Self::rides) on a seat of this name. It replaces any seat of that name.
    ///
    /// `offset` is from the bone, in metres on the companion's own axes at rest: +Y is up and +Z is
    /// ahead, however the rig turns the bone. A wrong bone is an error when the prefab is registered.
    ///
    /// ```
    /// use throng::{Bridge, Model, Placement, Prefab};
    ///
    /// let mut bridge = Bridge::new();
    /// let giant = Prefab::new(Model::soldier()).height(6.0);
    /// bridge.prefab("giant", giant.seat("shoulder", "chest", Placement::at(0.6, 0.9, 0.0)))?;
    /// bridge.prefab("scout", Prefab::new(Model::soldier()).rides("shoulder"))?;
    /// # Ok::<(), throng::SceneError>(())
    /// ```
    #[doc(alias("saddle", "mount", "socket"))]
    pub fn seat(
        mut self,
        name: impl Into<Name>,
        bone: impl Into<String>,
        offset: impl Into<Placement>,
    ) -> Self {
        let seat = Seat { name: name.into(), bone: bone.into(), offset: offset.into() };
        self.seats.retain(|other| other.name != seat.name);
        self.seats.push(seat);
        self.map_look("seat", |look| look)
    }

    /// Makes the companion sit on the [`seat`](Self::seat) of this name whenever its entity's parent
    /// has one. The entity's transform is then taken as relative to that seat.
    #[doc(alias("rider", "passenger"))]
    pub fn rides(self, seat: impl Into<Name>) -> Self {
        Self { rides: Some(seat.into()), ..self }
    }
}
