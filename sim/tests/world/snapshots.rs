//! These tests check that snapshots save and restore the whole state, and that the state hash
//! covers it.

use serde::{Deserialize, Serialize};
use throng_sim::{Component, Entity, Name, Snapshot, Transform, Visual, World};

use crate::components::{
    Burning, Mass, Score, Shout, Title, Weather, Wet, fixture_world, panic_message,
    registered_world,
};

type Change = fn(&mut World);

#[test]
fn the_stored_version_1_opens() {
    let mut world = registered_world();
    world.restore(&Snapshot::from_bytes(include_bytes!("fixtures/v1.snapshot")).unwrap()).unwrap();
    let (rider, title, score) = world.query::<(Entity, &Title, &Score)>().iter().next().unwrap();
    assert_eq!((title.0.as_str(), score.0, world.len(), world.tick()), ("Ada", 12, 5, 1));
    assert_eq!(world.world_transform(rider), Some(Transform::at(1.0, 1.5, 2.0)));
    assert_eq!(world.resource(), Some(&Weather("rain".into())));
    assert_eq!(world.previous_events::<Shout>(), [Shout(rider)]);
    assert_eq!(world.state_hash().unwrap(), fixture_world().state_hash().unwrap());
}

#[test]
fn a_restored_world_continues_with_the_same_ids_and_order() {
    // The other world has another history, another order of registering, and a resource that
    // restoring must remove.
    let mut other = World::new();
    other.spawn((Score(1), Wet(1), Title("stranger".into())));
    other.group::<(Wet, Burning)>().register::<Wet>("wet").register::<Burning>("burning");
    other.register::<Score>("score").register::<Title>("title").register::<Mass>("mass");
    other.register_resource::<Weather>("weather").register_event::<Shout>("shout");
    other.insert_resource(7_u8);
    other.insert_unsaved_resource(8_u16);

    let mut original = fixture_world();
    other.restore(&original.snapshot().unwrap()).unwrap();
    assert_eq!(
        (other.resource::<u8>(), other.resource::<u16>(), other.rate()),
        (None, Some(&8), 20)
    );
    let [a, b] = [&mut original, &mut other].map(|world| {
        world.spawn((Transform::IDENTITY, Title("into an empty table".into())));
        world.spawn((Wet(5), Burning(5)));
        let burning = world.query::<(Entity, &Burning)>().iter().map(|(entity, _)| entity);
        (
            world.query::<Entity>().iter().chain(burning).collect::<Vec<_>>(),
            world.snapshot().unwrap(),
        )
    });
    assert_eq!(a, b);
}

#[test]
fn the_hash_notices_every_part_of_the_state() {
    let changes: [Change; 8] = [
        |_| {},
        World::advance,
        |world| world.query_mut::<&mut Mass>().for_each(|mass| mass.0 += 1),
        |world| world.query_mut::<&mut Wet>().for_each(|wet| wet.0 += 1),
        |world| world.query_mut::<&mut Score>().for_each(|score| score.0 += 1),
        |world| _ = world.insert_resource(Weather("snow".into())),
        |world| world.send(Shout(Entity::from_bits(1 << 32).unwrap())),
        |world| {
            let temporary = world.spawn(Mass(0));
            world.despawn(temporary);
        },
    ];
    let hashes = changes.map(|change| {
        let mut world = fixture_world();
        change(&mut world);
        world.state_hash().unwrap()
    });
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), hashes.len());
}

#[test]
fn a_snapshot_or_hash_of_an_unregistered_type_is_an_error() {
    let additions: [(Change, &str); 4] = [
        (|world| _ = world.spawn(Mass(1)), "Mass` is not registered; call `World::register`"),
        (|world| _ = world.spawn(Score(1)), "Score` is not registered"),
        (
            |world| _ = world.insert_resource(1_u8),
            "`u8` is not registered; call `World::register_res",
        ),
        (|world| world.send(1_u8), "`u8` is not registered; call `World::register_event`"),
    ];
    for (add, expected) in additions {
        let mut world = World::new();
        add(&mut world);
        assert!(world.snapshot().unwrap_err().to_string().contains(expected));
        assert!(world.state_hash().is_err());
    }
    assert!(panic_message(|| _ = registered_world().register::<Wet>("mass")).contains("Mass"));
}

#[test]
fn a_snapshot_of_other_types_is_refused_and_the_world_stays() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Other(f32, f32);
    impl Component for Other {}

    let mut saved = World::new();
    saved.register::<Mass>("mass").spawn_batch((0..20).map(Mass));
    let snapshot = saved.snapshot().unwrap();
    let worlds: [(Change, &str); 4] = [
        (|_| {}, "holds \"mass\", which is not registered"),
        (|world| _ = world.register::<Other>("mass"), "\"mass\" does not fit"),
        (|world| _ = world.register::<Score>("mass"), "another storage"),
        (|world| *world = registered_world(), "groups []"),
    ];
    for (prepare, expected) in worlds {
        let mut world = World::new();
        prepare(&mut world);
        world.spawn(Transform::IDENTITY);
        let before = (world.state_hash().unwrap(), world.epoch());
        let message = world.restore(&snapshot).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        assert_eq!((world.state_hash().unwrap(), world.epoch()), before);
    }
}

#[test]
fn a_type_with_the_same_size_and_other_fields_is_refused() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Before {
        speed: f32,
        turn: f32,
    }
    impl Component for Before {}
    #[derive(Clone, Serialize, Deserialize)]
    struct After {
        turn: f32,
        speed: f32,
    }
    impl Component for After {}

    let mut saved = World::new();
    saved.register::<Before>("motion").spawn(Before { speed: 1.0, turn: 2.0 });
    let refusal = World::new().register::<After>("motion").restore(&saved.snapshot().unwrap());
    assert!(refusal.unwrap_err().to_string().contains("\"motion\" does not fit"));
}

#[test]
fn a_snapshot_carries_the_texts_of_its_names() {
    let mut world = World::new();
    world.spawn(Visual::new("a text of this test A"));
    // Changing the text's last byte gives a name that only another process could have seen.
    let mut bytes = world.snapshot().unwrap().as_bytes().to_vec();
    *bytes.last_mut().unwrap() = b'B';
    let foreign = Name::from_static("a text of this test B");
    assert_eq!(foreign.text(), None);
    world.restore(&crate::bad_snapshots::with_valid_header(bytes)).unwrap();
    assert_eq!(foreign.text(), Some("a text of this test B"));
}

#[test]
fn saving_replaces_a_file_whole_and_errors_name_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, snapshot) = (folder.path().join("save"), fixture_world().snapshot().unwrap());
    std::fs::write(&path, "old").unwrap();
    assert!(
        Snapshot::load(&path)
            .unwrap_err()
            .to_string()
            .ends_with("save: this is not a Throng snapshot")
    );
    snapshot.save(&path).unwrap();
    assert_eq!(Snapshot::load(&path).unwrap(), snapshot);

    let occupied = folder.path().join("folder");
    std::fs::create_dir(&occupied).unwrap();
    assert!(snapshot.save(&occupied).unwrap_err().to_string().contains("folder: "));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn saving_keeps_permissions_and_follows_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [file, link, cycle] = ["world", "latest", "cycle"].map(|name| folder.path().join(name));
    symlink("world", &link).unwrap();
    let mut world = World::new();
    world.snapshot().unwrap().save(&link).unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();

    world.advance();
    let later = world.snapshot().unwrap();
    later.save(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(std::fs::read(&file).unwrap(), later.as_bytes());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    symlink("cycle", &cycle).unwrap();
    assert!(later.save(&cycle).is_err() && cycle.is_symlink());
}
