//! Binds a query to a world, as the safe interface to iteration and look-up.

use super::fetch::{Query, ReadOnlyQuery};
use super::iter::QueryIter;
use super::parallel;
use super::query_plan::{BoundQuery, Segment};
use super::slices::TableQuery;
use super::store::Store;
use crate::entity::Entity;

/// A `View` gives the entities that match a [`Query`], to iterate or to look up by id.
///
/// Making one allocates nothing and costs one probe of a hash table for each term. The order of
/// iteration depends only on the operations that built the world.
///
/// A view borrows its world, so nothing can be despawned or written under it:
///
/// ```compile_fail,E0502
/// # use throng_sim::*;
/// # let mut world = World::new();
/// for entity in world.query::<Entity>() {
///     world.despawn(entity);
/// }
/// ```
///
/// A shared world gives no mutable view:
///
/// ```compile_fail,E0277
/// # use throng_sim::*;
/// # let world = World::new();
/// world.query::<&mut Transform>();
/// ```
///
/// A mutable view gives one look-up at a time, or else several that are checked to differ:
///
/// ```compile_fail,E0499
/// # use throng_sim::*;
/// # let mut world = World::new();
/// # let entity = world.spawn(Transform::IDENTITY);
/// let mut view = world.query_mut::<&mut Transform>();
/// let both = (view.get_mut(entity), view.get_mut(entity));
/// ```
#[must_use = "a view does nothing until it is iterated"]
pub struct View<'w, Q: Query> {
    /// Nothing else borrows what the query writes, or writes what it reads, during `'w`.
    bound: BoundQuery<'w, Q>,
}

impl Store {
    #[inline]
    pub(crate) fn view<Q: ReadOnlyQuery>(&self) -> View<'_, Q> {
        View { bound: BoundQuery::new(self) }
    }

    #[inline]
    pub(crate) fn view_mut<Q: Query>(&mut self) -> View<'_, Q> {
        Q::assert_no_conflicts();
        View { bound: BoundQuery::new(self) }
    }

    #[inline]
    pub(crate) fn view_pair<A: Query, B: Query>(&mut self) -> (View<'_, A>, View<'_, B>) {
        A::assert_no_conflicts();
        B::assert_no_conflicts();
        let mut disjoint = false;
        A::accesses(&mut |a| B::accesses(&mut |b| disjoint |= a.excludes(b)));
        if !disjoint {
            A::accesses(&mut |a| B::accesses(&mut |b| a.assert_compatible(b)));
        }
        (View { bound: BoundQuery::new(self) }, View { bound: BoundQuery::new(self) })
    }
}

impl<'w, Q: Query> View<'w, Q> {
    /// Calls `action` for each match, in one tight loop for each table.
    #[inline]
    pub fn for_each(self, action: impl FnMut(Q::Item<'w>)) {
        self.into_iter().for_each(action);
    }

    /// Calls `action` for each match, on the threads of the current rayon pool.
    ///
    /// The first items are timed on the calling thread, and work of less than about a tenth of a
    /// millisecond stays there.
    #[doc(alias = "par_iter")]
    pub fn par_for_each(self, action: impl Fn(Q::Item<'w>) + Sync) {
        self.par_for_each_local(&mut (), &mut Vec::new(), |item, ()| action(item));
    }

    /// Works like `par_for_each`, where `first` and then `rest` serve the items in iteration order.
    pub(crate) fn par_for_each_local<L: Default + Send>(
        self,
        first: &mut L,
        rest: &mut Vec<L>,
        action: impl Fn(Q::Item<'w>, &mut L) + Sync,
    ) {
        // SAFETY: the view is used up, so its items are handed out only here.
        unsafe { parallel::for_each(self.bound, first, rest, action) }
    }

    /// Returns the matches as slices, one table at a time, for code that works on whole arrays. A
    /// query with a term that is not kept in tables does not build.
    ///
    /// ```
    /// # use throng_sim::*;
    /// # let mut world = World::new();
    /// # world.spawn(Transform::IDENTITY);
    /// let mut copy = Vec::new();
    /// for transforms in world.query::<&Transform>().into_slices() {
    ///     copy.extend_from_slice(transforms);
    /// }
    /// # assert_eq!(copy, [Transform::IDENTITY]);
    /// ```
    #[inline]
    #[doc(alias = "chunks", alias = "columns")]
    pub fn into_slices(self) -> impl Iterator<Item = Q::Slices<'w>>
    where
        Q: TableQuery,
    {
        // SAFETY: the view is used up, and each table is visited once.
        self.bound
            .segments()
            .filter_map(|segment| Some(unsafe { Q::slices(segment.cursor?, segment.entities) }))
    }

    /// Iterates the matches, leaving the view usable afterwards.
    #[inline]
    pub fn iter_mut(&mut self) -> QueryIter<'_, Q> {
        // SAFETY: the view is borrowed uniquely for as long as the items.
        unsafe { QueryIter::new(self.bound) }
    }

    /// Returns one entity's item, or `None` if it is dead or does not match.
    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        // SAFETY: the view is borrowed uniquely for as long as the item.
        self.bound.find(entity).map(|raw| unsafe { Q::item(raw) })
    }

    /// Returns the items of several entities at once, or `None` if one does not match or occurs
    /// twice.
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Option<[Q::Item<'_>; N]> {
        let found = entities.map(|entity| self.bound.find(entity));
        let valid = (0..N).all(|at| found[at].is_some() && !entities[..at].contains(&entities[at]));
        // SAFETY: the entities differ, and the view is borrowed uniquely for as long as the items.
        valid.then(|| found.map(|raw| unsafe { Q::item(raw.expect("all were found")) }))
    }

    /// Returns whether the entity is alive and matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.bound.find(entity).is_some()
    }

    /// Returns the number of matches. It visits entities only if a term is kept outside the tables.
    pub fn count(&self) -> usize {
        let in_segment = |segment: Segment<'w, Q>| match Q::WHOLE_TABLES {
            true => segment.entities.len(),
            false => {
                // SAFETY: each position is in the segment, and no reference is made.
                (0..segment.entities.len())
                    .filter_map(|at| unsafe { self.bound.at(&segment, at) })
                    .count()
            }
        };
        self.bound.segments().map(in_segment).sum()
    }
}

impl<'w, Q: ReadOnlyQuery> View<'w, Q> {
    /// Iterates the matches.
    #[inline]
    pub fn iter(&self) -> QueryIter<'w, Q> {
        self.into_iter()
    }

    /// Returns one entity's item, or `None` if it is dead or does not match.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<Q::Item<'w>> {
        // SAFETY: the item is shared, and nothing writes to it during `'w`.
        self.bound.find(entity).map(|raw| unsafe { Q::item(raw) })
    }
}

impl<Q: ReadOnlyQuery> Clone for View<'_, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: ReadOnlyQuery> Copy for View<'_, Q> {}

impl<'w, Q: Query> IntoIterator for View<'w, Q> {
    type Item = Q::Item<'w>;
    type IntoIter = QueryIter<'w, Q>;

    #[inline]
    fn into_iter(self) -> QueryIter<'w, Q> {
        // SAFETY: the view is used up, and only views of shared items can be copied.
        unsafe { QueryIter::new(self.bound) }
    }
}
