//! The facts of a death, from which all that its body does follows as a function of time.

use glam::{Vec3, Vec3Swizzles};
use smallvec::SmallVec;
use throng_presentation::{Footing, Placement, Scene};
use throng_sim::Name;

use crate::prefab::compiled::CompiledPrefab;
use crate::prefab::exit_fall::Falling;
use crate::prefab::variety::hash_to_unit;
use crate::present::companions::lineage::Stance;
use crate::present::companions::motion::HIDDEN;

/// A rider leaves its seat at these speeds aside and upwards, in metres a second, to land clear of its mount.
const UNSEATING: [f32; 2] = [1.7, 1.2];

#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub id: u64,
    pub cause: Option<Name>,
    /// This is the index of its exit in its prefab.
    pub exit: usize,
    pub time: f64,
    /// Its path starts here. It is not finite if it was hidden for that reason.
    pub placement: Placement,
    /// A rider was drawn here instead, which its body leaves in its first moments. It is not saved.
    pub in_saddle: Option<Placement>,
    /// Whether it flies off at `throw` and comes to rest on the ground.
    pub falls: bool,
    pub throw: Vec3,
    /// It and its things land this many metres above the terrain, or above 0 if there is none.
    pub floor: f32,
    /// These are its last bound values, in the order of its prefab's `value_names`. NaN is none.
    pub values: SmallVec<[f32; 4]>,
}

impl Body {
    /// Describes the body of an entity, unless its prefab has no exit for this death. `stance` is
    /// where it died, if that can be drawn, and `value` gives its bound values.
    pub fn new(
        scene: &Scene,
        prefab: &CompiledPrefab,
        (id, cause, time): (u64, Option<Name>, f64),
        stance: Option<Stance>,
        value: impl Fn(Name) -> Option<f32>,
    ) -> Option<Self> {
        let mut body = Self {
            id,
            cause,
            exit: prefab.choose_exit(cause, id)?,
            time,
            placement: stance.map_or(HIDDEN, |stance| stance.placement),
            in_saddle: stance.filter(|stance| stance.is_seated).map(|stance| stance.in_saddle),
            falls: false,
            throw: Vec3::ZERO,
            floor: 0.0,
            values: prefab.value_names().map(|name| value(name).unwrap_or(f32::NAN)).collect(),
        };
        let Some(Stance { placement, footing, root_height, is_seated, throw, .. }) = stance else {
            return Some(body);
        };
        let is_on_terrain = scene.terrain().is_some() && footing != Footing::Free;
        let falling = prefab.exit(body.exit).fall.falling;
        let reaches_ground = is_on_terrain || footing == Footing::Fly || falling == Falling::Always;
        body.throw = throw.unwrap_or_default();
        body.falls =
            falling != Falling::Never && (reaches_ground || is_seated || body.throw != Vec3::ZERO);
        let Vec3 { x, y, z } = placement.translation;
        let terrain_height = || scene.terrain().map_or(0.0, |terrain| terrain.height(x, z));
        if !reaches_ground {
            // Nothing says where the ground is, so it is taken to be what the entity stood on.
            body.floor = root_height - terrain_height();
        } else if falling == Falling::Never && is_on_terrain && !is_seated {
            body.floor = y - terrain_height();
        }
        if is_seated && !body.falls {
            body.placement = body.in_saddle.unwrap_or(placement);
        } else if is_seated {
            let side = (placement.rotation * Vec3::X).xz().normalize_or_zero();
            let side = side * UNSEATING[0] * (hash_to_unit(id, 99) - 0.5).signum();
            body.throw += Vec3::new(side.x, UNSEATING[1], side.y);
        }
        Some(body)
    }
}
