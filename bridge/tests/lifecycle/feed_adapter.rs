//! This module describes a world to a `Feed`, as the owner of another ECS would.

use throng::sim::{Cleanup, Cue, CueCursor, Reason};
use throng::{Absent, Capture, Cause, Entity, Feed, Name, Removal, Transform, Visual, World};

use crate::harness::Speed;

/// This cleanup component marks an entity that the feed knows, and holds the visual last sent for it.
pub struct SentVisual(Name);
impl Cleanup for SentVisual {}

pub struct FeedAdapter {
    pub feed: Feed,
    cues: CueCursor,
    epoch: u64,
}

impl FeedAdapter {
    pub fn new(rate: u32) -> Self {
        let feed = Feed::new(rate, Absent::Gone(Removal::Left));
        Self { feed, cues: CueCursor::default(), epoch: 0 }
    }

    pub fn capture(&mut self, world: &mut World) -> Capture {
        let feed = &mut self.feed;
        world.keep_last::<SentVisual, Transform>();
        world.keep_last::<SentVisual, Cause>();
        let cleared = std::mem::replace(&mut self.epoch, world.epoch()) != world.epoch();
        if cleared {
            feed.clear();
        }
        let entities: Vec<Entity> = world.query::<Entity>().into_iter().collect();
        for entity in entities {
            let (Some(visual), Some(transform)) =
                (world.get::<Visual>(entity).map(Visual::name), world.world_transform(entity))
            else {
                world.detach::<SentVisual>(entity);
                continue;
            };
            feed.set(entity.into(), visual, transform);
            world
                .get::<Speed>(entity)
                .inspect(|speed| feed.set_value(entity.into(), "speed", speed.0));
            world.attach(entity, SentVisual(visual));
        }
        for cue in world.cues_since(&mut self.cues) {
            match cue {
                Cue::Entity { entity, name } => feed.cue(entity.into(), name),
                Cue::At { position, name } => feed.cue_at(position, name),
                Cue::Teleport { entity } => teleport(feed, world, entity),
                _ => {}
            }
        }
        world.drain_remains::<SentVisual>(|remains| {
            if remains.reason() == Reason::Despawned && !cleared {
                let id = remains.entity().into();
                remains.world_transform().inspect(|&last| feed.set(id, remains.value().0, last));
                let cause = remains.last().map(Cause::name);
                feed.remove(id, cause.map_or(Removal::Died, Removal::DiedOf));
            }
        });
        feed.finish()
    }
}

fn teleport(feed: &mut Feed, world: &World, entity: Entity) {
    // Teleporting an entity that has lost its visual would keep it in the feed, so it is skipped.
    if world.get::<Visual>(entity).is_some() || !world.contains(entity) {
        feed.teleport(entity.into(), world.world_transform(entity).unwrap_or_default());
    }
    world.children(entity).for_each(|child| teleport(feed, world, child));
}
