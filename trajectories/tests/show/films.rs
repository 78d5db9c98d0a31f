//! These tests write short films. Those that need the real ffmpeg are ignored by default.

use std::ops::ControlFlow;
use std::path::Path;

use throng::Settings;
use throng_trajectories::{Film, FilmOptions, Player, ShowError};

use crate::runs::{player, small, three_walkers};

fn quick_player(width: u32, height: u32) -> Player {
    player(
        &three_walkers(),
        &small().size(width, height).color("speed").settings(Settings::default()),
    )
}

fn write(path: &Path, options: &FilmOptions) -> Result<Film, ShowError> {
    quick_player(65, 41).write_film(path, options, |_| ControlFlow::Continue(()))
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_film_runs_from_its_start_to_the_last_sample_or_for_its_seconds() {
    let times = |options| quick_player(8, 8).film_times(&options).map(Vec::from_iter);
    assert_eq!(times(FilmOptions::new().fps(2.0).speed(10.0)).unwrap(), [0.0, 5.0, 10.0]);
    assert_eq!(times(FilmOptions::new().fps(2.0).start(3.0).seconds(1.0)).unwrap(), [3.0, 3.5]);
    assert!(
        times(FilmOptions::new().start(11.0)).unwrap_err().to_string().contains("from 0 to 10 s")
    );
    assert!(times(FilmOptions::new().speed(1e-5)).unwrap_err().to_string().contains("limit"));
}

#[test]
fn a_folder_gets_numbered_pictures_and_is_never_given_a_second_film() {
    let folder = tempfile::tempdir().unwrap();
    let options = FilmOptions::new().fps(0.2);
    assert_eq!(write(folder.path(), &options).unwrap().frames, 3);
    assert_eq!(names_in(folder.path()), ["000000.png", "000001.png", "000002.png"]);
    assert!(write(folder.path(), &options).unwrap_err().to_string().contains("another film"));
}

#[test]
fn a_wrong_name_or_a_missing_program_is_refused_before_any_frame() {
    let folder = tempfile::tempdir().unwrap();
    let refusal =
        |name: &str, options| write(&folder.path().join(name), &options).unwrap_err().to_string();
    assert!(refusal("run.csv", FilmOptions::new()).contains(".mp4"));
    let missing = FilmOptions::new().ffmpeg(folder.path().join("no-ffmpeg"));
    assert!(refusal("run.mp4", missing).contains("cannot run"));
    assert!(names_in(folder.path()).is_empty());
}

#[test]
#[cfg(unix)]
fn an_encoder_that_fails_is_quoted_and_leaves_the_older_film() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let (program, film) = (folder.path().join("ffmpeg"), folder.path().join("old.mp4"));
    let script =
        "#!/bin/sh\n[ \"$2\" = -encoders ] && echo libx264 && exit\necho disk full >&2\nexit 1\n";
    std::fs::write(&program, script).unwrap();
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    std::fs::write(&film, "older").unwrap();
    let error = write(&film, &FilmOptions::new().fps(0.2).ffmpeg(program)).unwrap_err();
    assert!(error.to_string().contains("disk full"), "{error}");
    assert_eq!(std::fs::read(film).unwrap(), b"older");
    assert_eq!(names_in(folder.path()), ["ffmpeg", "old.mp4"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_odd_size_is_padded_and_every_frame_is_in_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let film = write(&folder.path().join("100%d: a.mp4"), &FilmOptions::new().fps(2.0).speed(4.0))
        .unwrap();
    assert_eq!((film.frames, film.lacks_ffmpeg), (6, false));
    let mut decoder = std::process::Command::new("ffmpeg");
    decoder.arg("-i").arg(&film.path).args(["-f", "rawvideo", "-pix_fmt", "gray", "-"]);
    assert_eq!(decoder.output().unwrap().stdout.len(), 6 * 66 * 42);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_cancelled_film_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut seen = Vec::new();
    let result = quick_player(64, 40).write_film(
        folder.path().join("a.mp4"),
        &FilmOptions::new(),
        |progress| {
            seen.push((progress.frames, progress.total));
            if progress.frames < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        },
    );
    assert!(matches!(result, Err(ShowError::Cancelled)));
    assert_eq!(seen, [0, 1, 2].map(|frames| (frames, Some(301))));
    assert!(names_in(folder.path()).is_empty());
}
