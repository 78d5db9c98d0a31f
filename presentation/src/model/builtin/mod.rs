//! Generates the built-in soldier and his props, through the public model API alone.
//!
//! [`body`], [`head`] and [`props`] are meshes made by [`loft`]. [`actions`], [`deaths`] and
//! [`gait`] are clips, posed by [`ik`] and sampled by [`keyframes`]. [`civilian`] and
//! [`vehicle`] make the other built-in models with the same tools.

mod actions;
mod body;
pub(crate) mod civilian;
mod deaths;
mod gait;
mod head;
mod ik;
mod keyframes;
mod loft;
mod normals;
mod palette;
mod props;
mod skeleton;
pub(crate) mod vehicle;

use std::sync::LazyLock;

use glam::Vec3;

use super::Model;
use super::build::ModelBuilder;
use loft::LoftBuilder;

/// Each of these is made on first use and shared from then on.
impl Model {
    /// Where the flame of [`torch`](Self::torch) is, relative to its grip.
    pub const TORCH_FLAME: Vec3 = props::FLAME;

    /// A low-poly soldier, 1.8 m to the top of the helmet. Tint the part `cloth` in a team's colour.
    ///
    /// Props fit the bones `hand.r` and `hand.l` with no offset. Layer `Attack`, `Shoot` and `Hit`
    /// from the bone `spine` to play them while moving.
    ///
    /// | Clip | Seconds | |
    /// |---|---|---|
    /// | `Idle` | 2.4 | Loops. |
    /// | `Walk` | 0.9 | Loops at 1.5 m/s. The left foot lands at the start, the right half way. |
    /// | `Run` | 0.6 | Loops at 4 m/s, in step with `Walk`. |
    /// | `Attack` | 0.8 | The right hand's blow lands at 0.35 s. |
    /// | `Shoot` | 0.9 | With a bow in the left hand; the arrow leaves at 0.55 s. |
    /// | `Hit` | 0.4 | A flinch. |
    /// | `Death` | 1.2 | Falls on his back. |
    /// | `Death2` | 1.4 | Falls on his face. |
    /// | `Jump` | 0.9 | On the spot, in the air from 0.22 s to 0.64 s. |
    pub fn soldier() -> Self {
        static MODEL: LazyLock<Model> =
            LazyLock::new(|| soldier("soldier").build().expect("the built-in soldier is valid"));
        MODEL.clone()
    }

    /// The [`soldier`](Self::soldier), with more clips for aiming a bow on the move. The gaits are in
    /// step with his own.
    ///
    /// | Clip | Seconds | |
    /// |---|---|---|
    /// | `Aim` | 2.4 | Loops, with the bow in the left hand drawn. |
    /// | `Loose` | 0.7 | Looses an arrow and draws again. Add it to `Aim`. |
    /// | `WalkLeft`, `WalkRight`, `WalkBack` | 0.9 | Loop at 1.5 m/s. |
    /// | `RunLeft`, `RunRight` | 0.6 | Loop at 4 m/s. |
    pub fn archer() -> Self {
        static MODEL: LazyLock<Model> = LazyLock::new(archer);
        MODEL.clone()
    }

    /// A sword, with its grip at the origin and its blade along +Y.
    pub fn sword() -> Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| prop("sword", props::sword));
        MODEL.clone()
    }

    /// A shield that faces +Z, with its grip at the origin. Its field is the part `cloth`.
    pub fn shield() -> Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| prop("shield", props::shield));
        MODEL.clone()
    }

    /// An upright bow that shoots along +Z, with its grip at the origin.
    pub fn bow() -> Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| prop("bow", props::bow));
        MODEL.clone()
    }

    /// An arrow that points along +Z, centred on the origin. Its feathers are the part `cloth`.
    pub fn arrow() -> Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| prop("arrow", props::arrow));
        MODEL.clone()
    }

    /// An upright torch with its grip at the origin. The part `flame` is at
    /// [`TORCH_FLAME`](Self::TORCH_FLAME); it glows, but lights nothing by itself.
    pub fn torch() -> Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| prop("torch", props::torch));
        MODEL.clone()
    }
}

fn soldier(name: &str) -> ModelBuilder {
    let mut builder = ModelBuilder::new(name);
    skeleton::add_bones(&mut builder);
    let mut loft = LoftBuilder::default();
    body::add_geometry(&mut loft);
    head::add_geometry(&mut loft);
    for (kind, mesh) in loft.into_meshes() {
        builder.skinned_part(kind.part(), mesh, kind.material());
    }
    builder.clip(actions::idle()).clip(gait::WALK.clip()).clip(gait::RUN.clip());
    builder.clip(actions::attack()).clip(actions::shoot()).clip(actions::hit());
    builder.clip(deaths::backwards()).clip(deaths::forwards()).clip(actions::jump());
    builder
}

fn archer() -> Model {
    let mut builder = soldier("archer");
    builder.clip(actions::aim()).clip(actions::loose());
    builder
        .clip(gait::WALK.sideways("WalkLeft", 90.0))
        .clip(gait::WALK.sideways("WalkRight", -90.0));
    builder.clip(gait::WALK.backwards("WalkBack"));
    builder.clip(gait::RUN.sideways("RunLeft", 90.0)).clip(gait::RUN.sideways("RunRight", -90.0));
    builder.build().expect("the built-in archer is valid")
}

fn prop(name: &str, shape: fn(&mut LoftBuilder)) -> Model {
    let mut builder = ModelBuilder::new(name);
    let grip = builder.bone("grip", None, Vec3::ZERO);
    let mut loft = LoftBuilder::default();
    shape(&mut loft);
    for (kind, mesh) in loft.into_meshes() {
        builder.part(kind.part(), grip, mesh, kind.material());
    }
    builder.build().expect("the built-in props are valid")
}
