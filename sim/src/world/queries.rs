//! Adds the world's methods that query many entities at once.

use super::World;
use crate::raw::bundle::Bundle;
use crate::raw::fetch::{Query, ReadOnlyQuery};
use crate::raw::view::View;

impl World {
    /// Returns the entities that match a read-only query.
    #[inline]
    pub fn query<Q: ReadOnlyQuery>(&self) -> View<'_, Q> {
        self.store.view()
    }

    /// Returns the entities that match a query that may write.
    ///
    /// # Panics
    /// Panics with the component's name if the query borrows one mutably and also a second time.
    #[inline]
    pub fn query_mut<Q: Query>(&mut self) -> View<'_, Q> {
        self.store.view_mut()
    }

    /// Returns two queries at once, such as one to iterate and one to look up other entities
    /// meanwhile.
    ///
    /// ```
    /// # use throng_sim::*;
    /// struct Follow { leader: Entity, goal: glam::Vec3 }
    /// impl Component for Follow {}
    ///
    /// # let mut world = World::new();
    /// let (followers, places) = world.query_pair::<&mut Follow, &Transform>();
    /// followers.for_each(|follow| {
    ///     if let Some(place) = places.get(follow.leader) {
    ///         follow.goal = place.translation;
    ///     }
    /// });
    /// ```
    ///
    /// # Panics
    /// Panics with the component's name if one query writes what the other borrows. That is allowed
    /// when no entity can match both, because one requires a type that the other is
    /// [`Without`](crate::Without).
    #[inline]
    #[doc(alias = "ParamSet")]
    pub fn query_pair<A: Query, B: Query>(&mut self) -> (View<'_, A>, View<'_, B>) {
        self.store.view_pair()
    }

    /// Declares an owning group of sparse components. Entities that hold all of them are kept
    /// packed in the same order, so a query that requires them all reads plain arrays. Adding and
    /// removing a member costs a swap in each set. Declaring a group again does nothing.
    ///
    /// # Panics
    /// Panics if a member is not [`Storage::Sparse`](crate::Storage::Sparse), or is in another
    /// group.
    pub fn group<B: Bundle>(&mut self) -> &mut Self {
        self.store.add_group::<B>();
        self
    }
}
