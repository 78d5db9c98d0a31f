//! Warns of the entities that have a visual but cannot be shown, because nothing places them.

use std::collections::BTreeSet;

use throng_sim::{Entity, Name, Transform, Visual, Without, World};

#[derive(Debug, Default)]
pub(super) struct UnplacedCheck {
    /// The last check found this many such entities. They are searched for only when that changes.
    count: usize,
    warned: BTreeSet<Name>,
}

impl UnplacedCheck {
    /// Logs one warning for each such visual, the first time, and adds it to `warnings`. `placed`
    /// entities were captured, and `is_placed` says which.
    pub fn run(
        &mut self,
        world: &World,
        placed: usize,
        is_placed: impl Fn(Entity) -> bool,
        warnings: &mut Vec<String>,
    ) {
        let count = world.query::<&Visual>().count().saturating_sub(placed);
        if std::mem::replace(&mut self.count, count) == count || count == 0 {
            return;
        }
        world.query::<(Entity, &Visual, Without<Transform>)>().for_each(|(entity, visual, _)| {
            if !is_placed(entity) && self.warned.insert(visual.name()) {
                let warning = format!(
                    "entity {entity} (\"{}\") has a Visual but no Transform, so it is not shown; \
                     give it one, or place it with bind_transform",
                    visual.name()
                );
                tracing::warn!("{warning}");
                warnings.push(warning);
            }
        });
    }
}
