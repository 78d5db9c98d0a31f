//! Messages between systems, which expire on tick boundaries.

use std::any::{Any, TypeId, type_name};

use crate::{type_map::TypeMap, unwind::Unwind};

/// The events of one type.
pub(crate) struct Channel<E> {
    pub(crate) previous: Vec<E>,
    pub(crate) current: Vec<E>,
}

pub(crate) trait AnyChannel: Any + Send + Sync {
    /// The channel's own type, and the name of its events' type.
    fn describe(&self) -> (TypeId, &'static str);
    fn is_empty(&self) -> bool;
    fn end_tick(&mut self);
}

impl<E: Send + Sync + 'static> AnyChannel for Channel<E> {
    fn describe(&self) -> (TypeId, &'static str) {
        (TypeId::of::<Self>(), type_name::<E>())
    }

    fn is_empty(&self) -> bool {
        self.previous.is_empty() && self.current.is_empty()
    }

    fn end_tick(&mut self) {
        std::mem::swap(&mut self.previous, &mut self.current);
        self.current.clear();
    }
}

#[derive(Default)]
pub(crate) struct Events {
    ids: TypeMap,
    pub(crate) channels: Vec<Box<dyn AnyChannel>>,
}

impl Events {
    #[inline]
    pub(crate) fn get<E: 'static>(&self) -> Option<&Channel<E>> {
        let id = self.ids.get(TypeId::of::<Channel<E>>())?;
        (&*self.channels[id as usize] as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(crate) fn send<E: Send + Sync + 'static>(&mut self, event: E) {
        let id = self.ids.get(TypeId::of::<Channel<E>>()).unwrap_or_else(|| {
            self.put(Box::new(Channel::<E> { previous: Vec::new(), current: Vec::new() }))
        });
        let channel = (&mut *self.channels[id as usize] as &mut dyn Any).downcast_mut();
        let channel: &mut Channel<E> = channel.expect("a channel is filed under its type");
        channel.current.push(event);
    }

    /// Adds a channel, in place of any of the same type.
    pub(crate) fn put(&mut self, channel: Box<dyn AnyChannel>) -> u32 {
        let (type_id, _) = channel.describe();
        if let Some(id) = self.ids.get(type_id) {
            self.channels[id as usize] = channel;
            return id;
        }
        self.ids.insert(type_id, self.channels.len() as u32);
        self.channels.push(channel);
        self.channels.len() as u32 - 1
    }

    pub(crate) fn end_tick(&mut self, unwind: &mut Unwind) {
        for channel in &mut self.channels {
            unwind.catch(|| channel.end_tick());
        }
    }

    pub(crate) fn clear(&mut self, unwind: &mut Unwind) {
        self.end_tick(unwind);
        self.end_tick(unwind);
    }
}
