//! The user's functions that read transforms and numbers from a world's components.

use std::any::TypeId;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec3;
use throng_sim::{Cleanups, Component, Entity, Name, Remains, Transform, Visual, World};

use super::contents::Contents;
use super::pass::{CapturePass, Link, PivotMark};

/// Makes transforms from a component of the user's.
trait TransformSource: Send {
    fn keep_last(&self, world: &mut World);
    fn keep_last_of_pivots(&self, world: &mut World);
    fn place(&self, world: &World, pass: &mut CapturePass<'_>);
    fn get(&self, world: &World, entity: Entity) -> Option<Transform>;
    fn last(&self, remains: &Remains<'_, Link>) -> Option<Transform>;
    fn last_of_pivot(&self, remains: &Remains<'_, PivotMark>) -> Option<Transform>;
}

struct ComponentSource<T, F>(F, std::marker::PhantomData<fn(&T)>);

impl<T: Component + Clone, F: Fn(&T) -> Transform + Send> TransformSource
    for ComponentSource<T, F>
{
    fn keep_last(&self, world: &mut World) {
        world.keep_last::<Link, T>();
    }

    fn keep_last_of_pivots(&self, world: &mut World) {
        world.keep_last::<PivotMark, T>();
    }

    fn place(&self, world: &World, pass: &mut CapturePass<'_>) {
        world
            .query::<(Entity, &T, &Visual)>()
            .for_each(|(entity, own, visual)| pass.visit(entity, visual.name(), &self.0(own)));
    }

    fn get(&self, world: &World, entity: Entity) -> Option<Transform> {
        world.get(entity).map(&self.0)
    }

    fn last(&self, remains: &Remains<'_, Link>) -> Option<Transform> {
        remains.last().map(&self.0)
    }

    fn last_of_pivot(&self, remains: &Remains<'_, PivotMark>) -> Option<Transform> {
        remains.last().map(&self.0)
    }
}

/// It fills the columns at the given positions: one for a number, and three for a vector.
type ReadValues = dyn Fn(&World, &Cleanups<Link>, &mut [(Name, Vec<f32>)], &[usize]) + Send;

/// A user's function need not be `Sync`, so capturers on two threads share it through a mutex.
type Shared<T> = Arc<Mutex<T>>;

fn lock<T: ?Sized>(shared: &Shared<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone)]
struct ValueBinding {
    /// The indices of its names.
    columns: Vec<usize>,
    component: TypeId,
    read: Shared<ReadValues>,
}

/// Gives `write` each linked entity's slot and value. A sparse value is read before the link, which
/// most entities then do not need.
#[inline]
fn for_each_value<T: Component, V>(
    world: &World,
    links: &Cleanups<Link>,
    value: &impl Fn(&World, Entity, &T) -> Option<V>,
    is_sparse: bool,
    mut write: impl FnMut(usize, V),
) {
    let query = world.query::<(Entity, &T)>();
    if is_sparse {
        query.for_each(|(entity, own)| {
            if let Some(value) = value(world, entity, own)
                && let Some(link) = links.get(entity)
            {
                write(link.slot().index(), value);
            }
        });
    } else {
        query.for_each(|(entity, own)| {
            if let Some(link) = links.get(entity)
                && let Some(value) = value(world, entity, own)
            {
                write(link.slot().index(), value);
            }
        });
    }
}

/// A capturer's bindings. A clone shares their functions.
#[derive(Clone, Default)]
pub(crate) struct Bindings {
    transforms: Vec<(TypeId, Shared<dyn TransformSource>)>,
    names: Vec<Name>,
    /// Where two of one name apply to an entity, the later one gives the value.
    values: Vec<ValueBinding>,
    /// This counts the bindings that have been made, replacements too.
    revision: u64,
}

impl Bindings {
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn names(&self) -> &[Name] {
        &self.names
    }

    /// Adds a binding, in place of any of the same name and component. It `is_sparse` if it may
    /// give no value for most entities.
    pub(super) fn bind<T: Component>(
        &mut self,
        name: Name,
        value: impl Fn(&World, Entity, &T) -> Option<f32> + Send + 'static,
        is_sparse: bool,
    ) {
        let read = move |world: &World,
                         links: &Cleanups<Link>,
                         columns: &mut [(Name, Vec<f32>)],
                         at: &[usize]| {
            let column = &mut columns[at[0]].1[..];
            for_each_value(world, links, &value, is_sparse, |slot, value| column[slot] = value);
        };
        self.set_value(&[name], TypeId::of::<T>(), Arc::new(Mutex::new(read)));
    }

    /// Does the same for the three components of a vector, which are read in one pass.
    pub(super) fn bind_vector<T: Component>(
        &mut self,
        names: [Name; 3],
        vector: impl Fn(&World, Entity, &T) -> Option<Vec3> + Send + 'static,
        is_sparse: bool,
    ) {
        let read = move |world: &World,
                         links: &Cleanups<Link>,
                         columns: &mut [(Name, Vec<f32>)],
                         at: &[usize]| {
            let Ok([x, y, z]) = columns.get_disjoint_mut([at[0], at[1], at[2]]) else { return };
            for_each_value(world, links, &vector, is_sparse, |slot, vector| {
                [x.1[slot], y.1[slot], z.1[slot]] = vector.to_array();
            });
        };
        self.set_value(&names, TypeId::of::<T>(), Arc::new(Mutex::new(read)));
    }

    /// Adds a source of transforms, in place of any of the same component.
    pub(super) fn bind_transform<T: Component + Clone>(
        &mut self,
        transform: impl Fn(&T) -> Transform + Send + 'static,
    ) {
        let source = ComponentSource(transform, std::marker::PhantomData);
        self.set_transform(TypeId::of::<T>(), Arc::new(Mutex::new(source)));
    }

    /// Makes every binding of `other` here too.
    pub fn extend(&mut self, other: Self) {
        for (component, source) in other.transforms {
            self.set_transform(component, source);
        }
        for ValueBinding { columns, component, read } in other.values {
            let names: Vec<Name> = columns.iter().map(|&column| other.names[column]).collect();
            self.set_value(&names, component, read);
        }
    }

    /// Makes the remains of links keep the components that transforms are made from.
    pub(super) fn keep_last(&self, world: &mut World) {
        self.transforms.iter().for_each(|(_, source)| lock(source).keep_last(world));
    }

    /// Does the same for the remains of pivots.
    pub(super) fn keep_last_of_pivots(&self, world: &mut World) {
        self.transforms.iter().for_each(|(_, source)| lock(source).keep_last_of_pivots(world));
    }

    /// Visits the entities that a component of the user's places.
    pub(super) fn place(&self, world: &World, pass: &mut CapturePass<'_>) {
        self.transforms.iter().for_each(|(_, source)| lock(source).place(world, pass));
    }

    /// The transform of a living entity, if a component of the user's places it.
    #[inline]
    pub(super) fn transform(&self, world: &World, entity: Entity) -> Option<Transform> {
        self.transforms.iter().find_map(|(_, source)| lock(source).get(world, entity))
    }

    /// The final transform of a dead entity, if a component of the user's placed it.
    pub(super) fn last_transform(&self, remains: &Remains<'_, Link>) -> Option<Transform> {
        self.transforms.iter().find_map(|(_, source)| lock(source).last(remains))
    }

    /// Does the same for a dead pivot.
    pub(super) fn last_transform_of_pivot(
        &self,
        remains: &Remains<'_, PivotMark>,
    ) -> Option<Transform> {
        self.transforms.iter().find_map(|(_, source)| lock(source).last_of_pivot(remains))
    }

    /// Fills a capture's columns of values.
    pub(super) fn read_values(
        &self,
        world: &World,
        links: &Cleanups<Link>,
        contents: &mut Contents,
    ) {
        contents.reset_values(self.names.iter().copied());
        for binding in &self.values {
            lock(&binding.read)(world, links, &mut contents.values, &binding.columns);
        }
    }

    fn set_value(&mut self, names: &[Name], component: TypeId, read: Shared<ReadValues>) {
        let column_of = |&name: &Name| {
            self.names.iter().position(|&known| known == name).unwrap_or_else(|| {
                self.names.push(name);
                self.names.len() - 1
            })
        };
        let columns: Vec<usize> = names.iter().map(column_of).collect();
        self.values.retain(|old| (&old.columns, old.component) != (&columns, component));
        self.values.push(ValueBinding { columns, component, read });
        self.revision += 1;
    }

    fn set_transform(&mut self, component: TypeId, source: Shared<dyn TransformSource>) {
        match self.transforms.iter_mut().find(|(known, _)| *known == component) {
            Some((_, old)) => *old = source,
            None => self.transforms.push((component, source)),
        }
        self.revision += 1;
    }
}
