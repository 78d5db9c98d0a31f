//! Carries events between systems in double-buffered queues, which are swapped when a tick ends.

use std::any::{Any, TypeId, type_name};

use crate::type_map::TypeMap;
use crate::unwind::DeferredPanic;

/// Holds the events of one type that were sent in this tick and in the one before.
pub(crate) struct EventQueue<E> {
    pub(crate) previous: Vec<E>,
    pub(crate) current: Vec<E>,
}

pub(crate) trait AnyEventQueue: Any + Send + Sync {
    /// Returns the queue's own type, and the name of its events' type.
    fn named_type(&self) -> (TypeId, &'static str);
    fn is_empty(&self) -> bool;
    fn end_tick(&mut self);
}

impl<E: Send + Sync + 'static> AnyEventQueue for EventQueue<E> {
    fn named_type(&self) -> (TypeId, &'static str) {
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
    pub(crate) queues: Vec<Box<dyn AnyEventQueue>>,
}

impl Events {
    #[inline]
    pub(crate) fn get<E: 'static>(&self) -> Option<&EventQueue<E>> {
        let id = self.ids.get(TypeId::of::<EventQueue<E>>())?;
        (&*self.queues[id as usize] as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(crate) fn send<E: Send + Sync + 'static>(&mut self, event: E) {
        let id = self.ids.get(TypeId::of::<EventQueue<E>>()).unwrap_or_else(|| {
            self.put(Box::new(EventQueue::<E> { previous: Vec::new(), current: Vec::new() }))
        });
        let queue = (&mut *self.queues[id as usize] as &mut dyn Any).downcast_mut();
        let queue: &mut EventQueue<E> = queue.expect("a queue is filed under its type");
        queue.current.push(event);
    }

    /// Adds a queue, in place of any of the same type.
    pub(crate) fn put(&mut self, queue: Box<dyn AnyEventQueue>) -> u32 {
        let (type_id, _) = queue.named_type();
        if let Some(id) = self.ids.get(type_id) {
            self.queues[id as usize] = queue;
            return id;
        }
        self.ids.insert(type_id, self.queues.len() as u32);
        self.queues.push(queue);
        self.queues.len() as u32 - 1
    }

    pub(crate) fn end_tick(&mut self, deferred: &mut DeferredPanic) {
        for queue in &mut self.queues {
            deferred.catch(|| queue.end_tick());
        }
    }

    pub(crate) fn clear(&mut self, deferred: &mut DeferredPanic) {
        self.end_tick(deferred);
        self.end_tick(deferred);
    }
}
