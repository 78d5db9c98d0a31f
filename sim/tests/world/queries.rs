//! These tests check queries, their borrowing rules, bundles, parallel iteration and cloning.

use std::{collections::HashSet, sync::Mutex, thread};

use throng_sim::{
    Commands, Component, Entity, Error, Storage, Template, Transform, With, Without, World,
};

use crate::components::{Burning, Mass, Score, Title, Wet, panic_message};

#[test]
fn conflicting_borrows_panic_with_the_components_name() {
    let mut world = World::new();
    let messages = [
        panic_message(|| world.query_mut::<(&mut Mass, &Mass)>().count()),
        panic_message(|| {
            world.query_mut::<(&Wet, (Option<&mut Mass>, Entity), &mut Mass)>().count()
        }),
        panic_message(|| world.query_mut::<Option<(&mut Mass, &mut Mass)>>().count()),
        panic_message(|| world.query_pair::<&mut Mass, (&Wet, &Mass)>().0.count()),
        panic_message(|| world.query_pair::<&Wet, (&mut Mass, &Mass)>().0.count()),
        // An optional term excludes nobody.
        panic_message(|| {
            world.query_pair::<(&mut Mass, Option<&Wet>), (&Mass, Without<Wet>)>().0.count()
        }),
    ];
    assert!(messages.iter().all(|message| message.contains("components::Mass`")), "{messages:?}");
}

#[test]
fn queries_that_no_entity_can_share_may_write_the_same_type() {
    let mut world = World::new();
    let (wet, dry) = (world.spawn((Mass(1), Wet(0))), world.spawn(Mass(2)));
    let (wets, mut dries) = world.query_pair::<(&mut Mass, With<Wet>), (&mut Mass, Without<Wet>)>();
    wets.for_each(|(mass, ())| {
        assert!(dries.get_mut(wet).is_none());
        std::mem::swap(mass, dries.get_mut(dry).unwrap().0);
    });
    assert_eq!([wet, dry].map(|entity| world.get::<Mass>(entity).unwrap().0), [2, 1]);
}

#[test]
fn several_entities_can_be_changed_at_once_only_if_they_differ() {
    let mut world = World::new();
    let [a, b, bare] = [world.spawn(Score(1)), world.spawn(Score(2)), world.spawn(())];
    let mut scores = world.query_mut::<&mut Score>();
    assert_eq!(scores.get_disjoint_mut([b, a]), Some([&mut Score(2), &mut Score(1)]));
    assert_eq!(scores.get_disjoint_mut([a, b, a]), None);
    assert_eq!(scores.get_disjoint_mut([a, bare]), None);
}

#[test]
fn a_bad_bundle_or_group_panics_with_the_components_name_and_changes_nothing() {
    let mut world = World::new();
    let entity = world.spawn(());
    assert!(panic_message(|| world.spawn((Mass(1), (Wet(1), Mass(2))))).contains("Mass"));
    assert!(panic_message(|| world.insert(entity, (Wet(1), Wet(2)))).contains("Wet"));
    assert!(panic_message(|| _ = world.group::<(Wet, Mass)>()).contains("Mass"));
    world.group::<(Wet, Burning)>().group::<(Burning, Wet)>();
    assert!(panic_message(|| _ = world.group::<Wet>()).contains("Wet"));
    assert_eq!((world.len(), world.component_names(entity)), (1, Some(vec![])));
}

#[test]
fn a_batch_whose_iterator_panics_keeps_the_entities_before_it() {
    let mut world = World::new();
    let title = |n: u32| if n < 5 { Title(n.to_string()) } else { panic!("no title") };
    panic_message(|| world.spawn_batch((0..9).map(title)).len());
    let titles: String = world.query::<&Title>().iter().map(|title| title.0.as_str()).collect();
    assert_eq!((titles.as_str(), world.len()), ("01234", 5));
}

#[test]
fn components_of_any_size_and_alignment_survive_every_move() {
    #[derive(Clone, Debug, PartialEq)]
    struct Bytes<const N: usize, const S: usize>([u8; N]);
    impl<const N: usize, const S: usize> Component for Bytes<N, S> {
        const STORAGE: Storage = [Storage::Table, Storage::Sparse, Storage::Slots][S];
    }
    #[derive(Clone, Debug, PartialEq)]
    #[repr(align(256))]
    struct Aligned<const S: usize>(u8);
    impl<const S: usize> Component for Aligned<S> {
        const STORAGE: Storage = Bytes::<0, S>::STORAGE;
    }
    fn check<T: Component + PartialEq + std::fmt::Debug>(world: &mut World, make: fn(u8) -> T) {
        let entities = world.spawn_batch((0..90).map(make)).to_vec();
        entities.iter().step_by(3).for_each(|&entity| assert!(world.despawn(entity)));
        entities.iter().step_by(2).for_each(|&entity| _ = world.insert(entity, Mass(0)));
        for (n, &entity) in entities.iter().enumerate() {
            assert!(
                world.get::<T>(entity).is_none_or(|value| std::ptr::from_ref(value).is_aligned())
            );
            assert_eq!(world.remove(entity), (n % 3 != 0).then(|| make(n as u8)));
        }
    }
    // All the checks share one world, so that its component signatures also outgrow a machine word.
    let world = &mut World::new();
    macro_rules! sizes {
        ($($n:literal)*) => {$(
            check(world, |n| Bytes::<$n, 0>(std::array::from_fn(|at| n + at as u8)));
            check(world, |n| Bytes::<$n, 1>(std::array::from_fn(|at| n + at as u8)));
            check(world, |n| Bytes::<$n, 2>(std::array::from_fn(|at| n + at as u8)));
        )*};
    }
    sizes!(0 1 2 3 4 5 7 8 9 12 15 16 17 24 31 32 33 48 63 64 65 130);
    check(world, Aligned::<0>);
    check(world, Aligned::<1>);
    check(world, Aligned::<2>);
}

#[test]
fn parallel_results_and_commands_do_not_depend_on_the_threads() {
    let run = |threads| {
        let mut world = World::new();
        world.spawn_batch((0..3000).map(Mass));
        world.spawn_batch((3000..3010).map(|n| (Mass(n), Transform::IDENTITY)));
        world.spawn_batch((3010..9000).map(|n| (Mass(n), Title(String::new()), Wet(n))));
        let (mut commands, workers) = (Commands::new(), Mutex::new(HashSet::new()));
        let work = |mass: &mut Mass, commands: &mut Commands| {
            if mass.0.is_multiple_of(100) {
                workers.lock().unwrap().insert(thread::current().id());
                thread::sleep(std::time::Duration::from_millis(1));
            }
            commands.send(mass.0);
            mass.0 += 1;
        };
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            world.query_mut::<&mut Mass>().par_for_each_with(&mut commands, work);
            let wet = world.query_mut::<(&mut Mass, With<Wet>)>();
            wet.par_for_each_with(&mut commands, |(mass, ()), commands| work(mass, commands));
        });
        commands.apply(&mut world);
        assert_eq!(workers.into_inner().unwrap().len() > 1, threads > 1);
        world.events::<u32>().to_vec()
    };
    let expected: Vec<u32> = (0..9000).chain(3011..9001).collect();
    assert!([1, 2, 7].into_iter().all(|threads| run(threads) == expected));
}

#[test]
fn clones_and_templates_copy_components_and_name_what_they_cannot() {
    let mut world = World::new();
    let template = Template::new((Mass(1), Score(2))).with((Mass(3), Wet(4)));
    let first = world.instantiate(&template);
    let names = world.component_names(first).unwrap();
    assert_eq!(
        names,
        ["world::components::Mass", "world::components::Score", "world::components::Wet"]
    );

    world.register_clone::<Mass>().register_clone::<Wet>();
    assert_eq!(world.clone_entity(first), Err(Error::NotCloneable("world::components::Score")));
    let clone = world.register_clone::<Score>().clone_entity(first).unwrap();
    assert_eq!(
        world.query::<(&Mass, &Score, &Wet)>().get(clone),
        Some((&Mass(3), &Score(2), &Wet(4)))
    );
    assert_eq!(world.len(), 2);
}

#[test]
fn an_id_that_was_never_handed_out_resolves_to_nothing() {
    let mut world = World::new();
    let dead = world.spawn((Mass(1), Wet(1), Score(1)));
    world.despawn(dead);
    let next = Entity::from_bits(dead.to_bits() + (1 << 32)).unwrap();
    for forged in [next, Entity::from_bits(u64::MAX).unwrap()] {
        assert!(!world.contains(forged) && !world.despawn(forged));
        assert_eq!(world.insert(forged, Wet(2)), Err(Error::Dead(forged)));
        assert!(world.query::<Option<&Mass>>().get(forged).is_none());
    }
    assert_eq!((Entity::from_bits(7), world.spawn(())), (None, next));
}
