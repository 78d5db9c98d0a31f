//! These tests check that a run can be recorded, played and sought, and how a bad recording is
//! handled.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use throng::{Recorder, Replay, WireError, secs};

use crate::encoding::{MemoryFile, encode, open, record};
use crate::sample_captures::churn_captures;
use crate::scene_state::{describe_scene, live_ids};
use crate::viewer::viewer;

#[test]
fn a_file_plays_as_the_run_was_shown() {
    let (captures, folder) = (churn_captures(150, &[70]), tempfile::tempdir().unwrap());
    let path = folder.path().join("churn.rec");
    let mut recorder = Recorder::create(&path, "level 1").unwrap();
    captures.iter().for_each(|capture| recorder.write(capture).unwrap());
    drop(recorder);

    let mut replay = Replay::open(&path).unwrap();
    assert_eq!((replay.note(), replay.warning(), replay.seconds()), ("level 1", None, 14.9));
    let (mut shown, mut replayed) = (viewer(), viewer());
    captures.into_iter().for_each(|capture| shown.receive(capture));
    for frame in 0..220 {
        let position = 0.003 + f64::from(frame) * 0.07;
        shown.present_at(position + 0.2);
        replay.play_to(&mut replayed, position).unwrap();
        assert_eq!(describe_scene(&replayed), describe_scene(&shown), "at {position}");
        assert_eq!(
            (replayed.births(), replayed.cues().len()),
            (shown.births(), shown.cues().len())
        );
    }
    assert_eq!((replay.position(), replayed.resynchronisations()), (14.9, 0));
}

#[test]
fn a_seek_from_anywhere_gives_the_same_scene_with_no_skipped_cues_or_exits() {
    let bytes = record(&churn_captures(200, &[]));
    for (target, tick) in [(0.0, 0_u64), (5.95, 59), (6.0, 60), (13.33, 133), (19.9, 199)] {
        let descriptions = [None, Some(2.0), Some(12.5), Some(19.9)].map(|from| {
            let (mut replay, mut bridge) = (open(&bytes).unwrap(), viewer());
            from.inspect(|&from| replay.play_to(&mut bridge, from).unwrap());
            replay.seek(&mut bridge, target).unwrap();
            assert_eq!(live_ids(&bridge), Vec::from_iter(tick.saturating_sub(19)..=tick));
            assert!(bridge.cues().is_empty() && bridge.deaths().iter().all(|death| !death.died));
            assert_eq!((bridge.census().leaving, bridge.scene().counts().particles), (0, 0));
            let node = bridge.scene().node(bridge.companion(tick).unwrap()).unwrap();
            assert!((f64::from(node.placement().translation.x) - 10.0 * target).abs() < 1e-3);
            let there = describe_scene(&bridge);
            replay.advance(&mut bridge, secs(0.35)).unwrap();
            (there, describe_scene(&bridge))
        });
        assert!(
            descriptions.iter().all(|description| *description == descriptions[0]),
            "at {target}"
        );
    }
}

#[test]
fn pause_and_speed_govern_motion_and_animation() {
    let (mut replay, mut bridge) = (open(&record(&churn_captures(50, &[]))).unwrap(), viewer());
    replay.set_speed(4.0);
    replay.advance(&mut bridge, secs(0.25)).unwrap();
    assert_eq!((replay.position(), live_ids(&bridge).len()), (1.0, 11));
    let held = describe_scene(&bridge);
    replay.set_paused(true);
    replay.advance(&mut bridge, secs(1)).unwrap();
    replay.play_to(&mut bridge, f64::NAN).unwrap();
    assert_eq!((replay.position(), describe_scene(&bridge)), (1.0, held));
    replay.set_paused(false);
    replay.advance(&mut bridge, secs(100)).unwrap();
    assert_eq!((replay.position(), live_ids(&bridge)), (4.9, Vec::from_iter(30..50)));
}

#[test]
fn opening_and_seeking_read_about_as_much_of_ten_minutes_as_of_ten_seconds() {
    struct CountingReader(Cursor<Vec<u8>>, Arc<AtomicUsize>);
    impl Read for CountingReader {
        fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
            self.0.read(bytes).inspect(|&read| _ = self.1.fetch_add(read, Ordering::Relaxed))
        }
    }
    impl Seek for CountingReader {
        fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
            self.0.seek(to)
        }
    }
    let [short, long] = [(100, 5.9), (6000, 599.9)].map(|(ticks, position)| {
        let read = Arc::new(AtomicUsize::new(0));
        let file = CountingReader(Cursor::new(record(&churn_captures(ticks, &[]))), read.clone());
        Replay::new("churn", file).unwrap().seek(&mut viewer(), position).unwrap();
        read.load(Ordering::Relaxed)
    });
    assert!(long < 2 * short, "{long} and {short} bytes");
}

#[test]
fn a_recording_cut_at_any_length_plays_to_its_last_whole_capture_with_a_warning() {
    let captures = churn_captures(8, &[4]);
    let (bytes, mut end) = (record(&captures), 14 + "a note".len());
    let mut ends = Vec::new();
    for packet in encode(&captures) {
        end += packet.len();
        ends.push(end);
    }
    let mut bridge = viewer();
    for length in 0..bytes.len() {
        let whole = ends.iter().filter(|&&end| end <= length).count() as u64;
        match open(&bytes[..length]) {
            Ok(mut replay) => {
                assert!(replay.warning().unwrap().contains("test.rec"));
                replay.play_to(&mut bridge, 100.0).unwrap();
                assert_eq!(live_ids(&bridge), Vec::from_iter(0..whole), "cut at {length}");
            }
            Err(error) => assert!(whole == 0 && error.to_string().starts_with("test.rec: ")),
        }
    }
}

#[test]
fn a_last_capture_whose_contents_never_reached_the_disk_is_left_out() {
    let captures = churn_captures(8, &[]);
    let mut bytes = record(&captures)[..20 + encode(&captures).concat().len()].to_vec();
    bytes.iter_mut().rev().take(30).for_each(|byte| *byte = 0);
    assert!((open(&bytes).unwrap().seconds() - 0.6).abs() < 1e-9);
}

#[test]
fn a_full_disk_is_an_error_and_what_was_written_opens() {
    let (captures, file) = (churn_captures(100, &[]), MemoryFile::with_capacity(3000));
    let mut recorder = Recorder::new("big.rec", file.clone(), "").unwrap();
    let outcomes: Vec<_> = captures.iter().map(|capture| recorder.write(capture)).collect();
    let written = outcomes.iter().take_while(|outcome| outcome.is_ok()).count();
    let Err(WireError::InFile { name, cause, .. }) = &outcomes[written] else { panic!() };
    assert!(
        name == "big.rec"
            && matches!(&**cause, WireError::Io(error) if error.kind() == io::ErrorKind::StorageFull)
    );
    assert!(outcomes[written..].iter().all(Result::is_err) && recorder.finish().is_err());

    let (mut replay, mut bridge) = (open(&file.bytes()).unwrap(), viewer());
    replay.seek(&mut bridge, 100.0).unwrap();
    assert!(replay.warning().is_some() && live_ids(&bridge).last() == Some(&(written as u64 - 1)));
    assert!(Recorder::new("tiny.rec", MemoryFile::with_capacity(5), "").is_err());
}

#[test]
fn a_recorder_refuses_a_repeat_a_gap_and_another_stream() {
    let captures = churn_captures(3, &[]);
    let mut recorder = Recorder::new("one.rec", io::sink(), "").unwrap();
    recorder.write(&captures[0]).unwrap();
    for wrong in [&captures[0], &captures[2], &churn_captures(1, &[])[0]] {
        assert!(recorder.write(wrong).unwrap_err().to_string().contains("does not follow"));
    }
    recorder.write(&captures[1]).unwrap();
}

#[test]
fn a_missing_foreign_newer_or_oversized_file_is_refused_with_its_name_and_the_cause() {
    let missing = Replay::open("no/such.rec").unwrap_err().to_string();
    assert!(missing.starts_with("no/such.rec: "), "{missing}");
    let intact = record(&churn_captures(2, &[]));
    for (at, patch, cause) in [
        (0, &b"glTF"[..], "not a Throng recording"),
        (4, &[2, 0], "version 2, and this program reads up to 1"),
        (6, &[255; 4], "past the limit of 1048576"),
        (10, b"A", "checksum"),
    ] {
        let mut bytes = intact.clone();
        bytes[at..][..patch.len()].copy_from_slice(patch);
        let error = open(&bytes).unwrap_err().to_string();
        assert!(error.starts_with("test.rec: ") && error.contains(cause), "{error}");
    }
}
