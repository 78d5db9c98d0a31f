//! Implements `throng show`, which shows a trajectory file in a window, as a still or as a film.

pub mod flags;
mod window;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use serde_json::Value;
use signal_hook::consts::SIGINT;
use throng::Model;
use throng_trajectories::reader::{AgentId, Spelling};
use throng_trajectories::{FilmOptions, Player, ShowError, Trajectories};

use crate::bone_maps::BoneMapFlags;
use crate::error::CommandResult;
use crate::models::load_with_clip_files;
use crate::offscreen::{VideoWriter, progress_bar, video_folder};
use crate::output;
use crate::overwrite::check_outputs;
use crate::viewer::WindowOutcome;
use flags::Flags;

/// With no display, this picture stands in for the window.
const STILL: &str = "show.png";

#[derive(Serialize)]
struct Summary {
    agents: usize,
    first_time: f64,
    last_time: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<Vec<(Value, f64, f64)>>,
}

pub fn run(flags: &Flags) -> CommandResult {
    let Flags { picture, look, .. } = flags;
    if picture.gpu.list_if_asked()? {
        return Ok(());
    }
    let (still, video) = (picture.screenshot.as_deref(), flags.film.video.as_deref());
    if flags.json && video.is_some_and(|to| video_folder(to).is_none()) {
        return Err(
            "--json and --video - would both write to standard output; leave one out".into()
        );
    }
    let load = |path| load_with_clip_files(Some(path), &look.clips, &BoneMapFlags::default());
    let model = look.model.as_deref().map(load).transpose()?.map(|(model, _)| model);
    let inputs = || {
        let files = [&*flags.file].into_iter().chain(flags.geometry.as_deref());
        files.chain(model.iter().flat_map(Model::files))
    };
    check_outputs(inputs(), &[("--screenshot", still), ("--video", video.and_then(video_folder))])?;
    still.map(check_is_png).transpose()?;

    let data = Trajectories::read(&flags.file, &flags.read_options())
        .map_err(|error| error.message(Spelling::Command))?;
    let middle = data.on_file_axes(data.bounds().0.midpoint(data.bounds().1)).extend(0.0);
    let mut options = flags.options(model.clone(), middle.into());
    let opens_window = !flags.json && still.is_none() && video.is_none();
    let gpu =
        (opens_window || still.or(video).is_some()).then(|| picture.gpu.open()).transpose()?;
    if let Some(gpu) = &gpu {
        options = options.gpu(gpu.clone());
    }
    let mut player = Player::new(data, &options).map_err(|error| match error {
        ShowError::Read(error) => error.message(Spelling::Command),
        error => error.to_string(),
    })?;
    report(&player, &flags.file);
    if let Some(at) = flags.at {
        if gpu.is_some() {
            player.check_time(at).map_err(|error| format!("--at: {error}"))?;
        }
        player.seek(at)?;
    }
    if flags.json {
        output::line(serde_json::to_string(&summary(&player, flags.at.is_some()))?)?;
    }
    if let Some(path) = still {
        save_still(&mut player, path, flags)?;
    }
    if let Some(to) = video {
        write_film(&mut player, to, &flags.film_options())?;
    }
    if let Some(gpu) = gpu.filter(|_| opens_window)
        && window::open(&mut player, flags, &gpu)? == WindowOutcome::NoDisplay
    {
        check_outputs(inputs(), &[("--screenshot", Some(Path::new(STILL)))])?;
        save_still(&mut player, Path::new(STILL), flags)?;
    }
    Ok(())
}

/// Refuses a name such as `figure.pdf`, under which no program would open a PNG.
fn check_is_png(path: &Path) -> CommandResult {
    if path.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
        let png = path.with_extension("png");
        return Err(
            format!("--screenshot writes only PNG, so name the file {}", png.display()).into()
        );
    }
    Ok(())
}

/// Says what was read, and what was assumed or dropped.
fn report(player: &Player, file: &Path) {
    let say = |text: String| output::message(output::escape_controls(&text));
    let data = player.trajectories();
    let (count, (first, last)) = (data.agents().len(), data.span());
    let agents = if count == 1 { "agent" } else { "agents" };
    let (file, format) = (file.display(), data.format());
    say(format!("{file}: {format}, with {count} {agents} from {first:.2} to {last:.2} s"));
    player.assumptions().iter().for_each(|sentence| say(format!("note: {sentence}")));
    player.warnings().iter().for_each(|sentence| say(format!("warning: {sentence}")));
}

fn summary(player: &Player, has_positions: bool) -> Summary {
    let data = player.trajectories();
    let positions = has_positions.then(|| {
        let mut shown: Vec<_> = player.positions().collect();
        shown.sort_unstable_by_key(|&(agent, _)| agent);
        // The scene holds an `f32`, whose further digits would only be noise.
        let rounded = |metres: f64| (metres * 1e6).round() / 1e6;
        let rows = shown.into_iter().map(|(agent, at)| {
            let id = match data.agents()[agent].id() {
                AgentId::Number(number) => Value::from(*number),
                AgentId::Text(text) => Value::from(&**text),
            };
            (id, rounded(at.x), rounded(at.y))
        });
        rows.collect()
    });
    let (first_time, last_time) = data.span();
    Summary { agents: data.agents().len(), first_time, last_time, positions }
}

fn save_still(player: &mut Player, path: &Path, flags: &Flags) -> CommandResult {
    player.picture()?.save(path)?;
    let advice = if flags.at.is_none() { "; --at chooses another time" } else { "" };
    output::message(format_args!("wrote {} at {:.2} s{advice}", path.display(), player.time()));
    Ok(())
}

fn write_film(player: &mut Player, to: &Path, options: &FilmOptions) -> CommandResult {
    let times = player.film_times(options)?;
    if to.is_dir() || to.extension().is_none() {
        let mut video = VideoWriter::new(to, times.len() as u64)?;
        for (frame, time) in times.enumerate() {
            if frame == 0 {
                player.seek(time)?
            } else {
                player.play_to(time)?
            }
            video.add(&player.picture()?)?;
        }
        return video.finish();
    }
    let bar = progress_bar(times.len() as u64)?;
    // The first Ctrl-C cancels the film, which removes its partial file. A second ends the process at once.
    let interrupted = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, interrupted.clone())?;
    signal_hook::flag::register(SIGINT, interrupted.clone())?;
    let is_interrupted = || interrupted.load(Ordering::Relaxed);
    let film = player.write_film(to, options, |progress| {
        bar.set_position(progress.frames);
        if is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    bar.finish_and_clear();
    if is_interrupted() {
        signal_hook::low_level::emulate_default_handler(SIGINT)?;
    }
    let film = film?;
    if film.lacks_ffmpeg {
        output::message(
            "warning: there is no ffmpeg on the PATH, so the frames are numbered PNGs. \
             For a video file, install ffmpeg or name it with --ffmpeg",
        );
    }
    output::message(format_args!("wrote {} frames to {}", film.frames, film.path.display()));
    Ok(())
}
