//! This module holds the simplest possible world, and compares a real world with it.

use std::collections::BTreeMap;

use throng_sim::{Entity, Parent, ReadOnlyQuery, With, Without, World};

use super::tracked::{KINDS, Tracked, with_kind};
use crate::components::Link;

#[derive(Clone, Default)]
pub struct NaiveEntity {
    pub components: [Option<u32>; KINDS],
    pub parent: Option<Entity>,
    pub link: Option<u32>,
}

#[derive(Clone, Default)]
pub struct NaiveWorld {
    pub entities: BTreeMap<Entity, NaiveEntity>,
    /// This holds every id that was ever handed out, so that operations also meet dead ones.
    pub issued: Vec<Entity>,
}

impl NaiveWorld {
    pub fn add(&mut self, entity: Entity, record: NaiveEntity) {
        assert!(!self.issued.contains(&entity), "{entity} was handed out twice");
        self.issued.push(entity);
        self.entities.insert(entity, record);
    }

    pub fn descends_from(&self, entity: Entity, ancestor: Entity) -> bool {
        std::iter::successors(Some(entity), |one| self.entities[one].parent)
            .any(|one| one == ancestor)
    }

    pub fn values(&self) -> usize {
        self.entities.values().flat_map(|record| record.components).flatten().count()
    }

    /// Checks every way to use a query against what `expect` makes of each entity's components.
    fn query<Q: ReadOnlyQuery, T: Ord + std::fmt::Debug>(
        &self,
        world: &World,
        read: impl Fn(Q::Item<'_>) -> T,
        expect: impl Fn([Option<u32>; KINDS]) -> Option<T>,
    ) {
        let view = world.query::<(Entity, Q)>();
        let (mut stepped, mut folded) = (Vec::new(), Vec::new());
        for (entity, item) in view {
            stepped.push((entity, read(item)));
        }
        view.for_each(|(entity, item)| folded.push((entity, read(item))));
        assert_eq!(stepped, folded);
        assert_eq!(view.count(), stepped.len());

        stepped.sort();
        let matches = self
            .entities
            .iter()
            .filter_map(|(&entity, record)| Some((entity, expect(record.components)?)));
        assert_eq!(stepped, matches.collect::<Vec<_>>());
        for entity in &self.issued {
            let expected = self.entities.get(entity).and_then(|record| expect(record.components));
            assert_eq!(world.query::<Q>().get(*entity).map(&read), expected);
        }
    }

    pub fn compare(&self, world: &World) {
        assert_eq!(world.len(), self.entities.len());
        for &entity in &self.issued {
            let record = self.entities.get(&entity);
            assert_eq!(world.contains(entity), record.is_some());
            for kind in 0..KINDS {
                let value = with_kind!(kind, P => world.get::<P>(entity).map(P::get));
                assert_eq!(value, record.and_then(|record| record.components[kind]));
            }
            assert_eq!(
                world.get(entity).map(Parent::entity),
                record.and_then(|record| record.parent)
            );
            assert_eq!(
                world.cleanup(entity).map(|link: &Link| link.0),
                record.and_then(|record| record.link)
            );
            let mut children: Vec<Entity> = world.children(entity).collect();
            children.sort();
            let expected = self.entities.iter().filter(|(_, record)| record.parent == Some(entity));
            assert!(children.iter().eq(expected.map(|(child, _)| child)));
        }

        type P<const K: usize> = Tracked<K>;
        let view = world.query::<(Entity, &P<0>, Option<&P<1>>)>();
        let sliced = view.into_slices().flat_map(|(entities, a, b)| {
            (0..a.len()).map(move |at| (entities[at], a[at].get(), b.map(|b| b[at].get())))
        });
        assert!(sliced.eq(view.iter().map(|(entity, a, b)| (entity, a.get(), b.map(P::get)))));

        self.query::<(), _>(world, |()| (), |_| Some(()));
        self.query::<&P<2>, _>(world, |a| a.get(), |p| p[2]);
        self.query::<&P<6>, _>(world, |a| a.get(), |p| p[6]);
        self.query::<(&P<0>, &P<1>), _>(world, |(a, b)| (a.get(), b.get()), |p| p[0].zip(p[1]));
        self.query::<(&P<2>, &P<3>), _>(world, |(a, b)| (a.get(), b.get()), |p| p[2].zip(p[3]));
        self.query::<(&P<4>, With<P<2>>, &P<3>), _>(
            world,
            |(a, (), b)| (a.get(), b.get()),
            |p| p[2].and(p[4]).zip(p[3]),
        );
        self.query::<(&P<5>, &P<3>, &P<2>, Option<&P<4>>), _>(
            world,
            |(a, b, c, d)| ([a.get(), b.get(), c.get()], d.map(P::get)),
            |p| Some(([p[5]?, p[3]?, p[2]?], p[4])),
        );
        self.query::<(&P<0>, &P<3>, &P<7>, Without<P<1>>), _>(
            world,
            |(a, b, c, ())| [a.get(), b.get(), c.get()],
            |p| Some([p[0]?, p[3]?, p[7]?]).filter(|_| p[1].is_none()),
        );
        self.query::<(Option<&P<0>>, Option<(&P<2>, &P<6>)>, Without<P<4>>, Without<P<7>>), _>(
            world,
            |(a, pair, (), ())| (a.map(P::get), pair.map(|(b, c)| (b.get(), c.get()))),
            |p| p[4].or(p[7]).is_none().then_some((p[0], p[2].zip(p[6]))),
        );
    }
}
