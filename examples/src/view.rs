//! Implements `throng view`, which shows one model through the crowd renderer.

use std::path::{Path, PathBuf};

use throng::glam::Vec3;
use throng::{
    Camera, Color, Environment, Frame, KeyCode, Model, NodeId, Orbit, Placement, Play, Projection,
    Scene, Settings,
};

use crate::bone_maps::BoneMapFlags;
use crate::error::CommandResult;
use crate::flags::{PictureFlags, not_negative};
use crate::lighting::EnvironmentFlag;
use crate::models::{find_clip, load_or_soldier, load_with_clip_files};
use crate::offscreen::OffscreenRenderer;
use crate::overwrite::check_outputs;
use crate::viewer::{self, Content, WindowOutcome};

/// With no display, this picture stands in for the window.
const STILL: &str = "view.png";

#[derive(clap::Args)]
pub struct Flags {
    /// A glTF, VRM or FBX file [default: the built-in soldier]
    file: Option<PathBuf>,
    /// The clip to play, by name or index [default: the rest pose]
    #[arg(long)]
    clip: Option<String>,
    /// Seconds into the clip
    #[arg(long, default_value_t = 0.0, value_parser = not_negative)]
    time: f64,
    /// Adds another file's clips, retargeted if need be; may be repeated
    #[arg(long, value_name = "FILE")]
    clips: Vec<PathBuf>,
    #[command(flatten)]
    bone_maps: BoneMapFlags,
    /// Draws the model alone on a transparent background, with no effect that is not asked for
    #[arg(long)]
    bare: bool,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    environment: EnvironmentFlag,
}

struct ModelView {
    scene: Scene,
    model: Model,
    node: NodeId,
    bare: bool,
    clip: Option<usize>,
    paused: bool,
    speed: f32,
    /// This is set while a newly loaded model has not been framed yet.
    reframe: bool,
}

impl ModelView {
    fn new(model: Model, bare: bool) -> CommandResult<Self> {
        let mut scene = Scene::new();
        let node = scene.spawn_look(model.clone(), Placement::IDENTITY)?;
        let (min, max) = model.bounds();
        let size = min.distance(max).max(1e-6);
        if bare {
            *scene.environment_mut() = Environment::day().with_background(Color::CLEAR);
        } else {
            let floor =
                Vec3::new(0.5 * (min.x + max.x), min.y - 0.002 * size, 0.5 * (min.z + max.z));
            scene.spawn_look(Model::ground(20.0 * size, Color::hex(0x8d949b)), floor)?;
        }
        Ok(Self { scene, model, node, bare, clip: None, paused: false, speed: 1.0, reframe: false })
    }

    /// Returns the eye and the target that show the whole model.
    fn framing(&self, time: f32) -> (Vec3, Vec3) {
        let (min, max) = self.model.bounds_at(self.clip, time);
        let middle = min.midpoint(max);
        (middle + Vec3::new(0.45, 0.3, 0.85) * 1.45 * min.distance(max).max(1e-6), middle)
    }

    fn play(
        &mut self,
        clip: Option<usize>,
        how: impl FnOnce(Play<'static>) -> Play<'static>,
    ) -> CommandResult {
        self.clip = clip;
        match (clip, self.scene.node_mut(self.node)) {
            (Some(clip), Some(mut node)) => node.play(how(Play::index(clip)))?,
            _ => {
                self.scene.destroy(self.node);
                self.node = self.scene.spawn_look(self.model.clone(), Placement::IDENTITY)?;
            }
        }
        Ok(())
    }

    fn clip_name(&self, clip: Option<usize>) -> String {
        let name =
            |index: usize| Some(format!("{index}: {}", self.model.clips().nth(index)?.name()));
        clip.and_then(name).unwrap_or_else(|| "rest pose".to_owned())
    }
}

/// Models come in any unit, so the near plane goes by the distance.
fn with_near_plane(camera: Camera, distance: f32) -> Camera {
    camera.with_projection(Projection::Perspective {
        angle: 45_f32.to_radians(),
        near: (0.01 * distance).max(1e-9),
    })
}

impl Content for ModelView {
    fn scene(&self) -> &Scene {
        &self.scene
    }

    fn adjust_settings(&self, settings: &mut Settings) {
        // Models come in any unit, so the occlusion's reach goes by the model's size.
        let (min, max) = self.model.bounds();
        settings.occlusion_radius = 0.15 * min.distance(max);
    }

    fn title(&self) -> String {
        format!("{}, {}", self.model.name(), self.clip_name(self.clip))
    }

    fn advance(&mut self, frame: &Frame<'_>, orbit: &mut Orbit) -> CommandResult {
        let pressed = |key: KeyCode| frame.input().was_pressed(key);
        // The rest pose comes between the last clip and the first.
        let (choices, now) = (self.model.clips().len() + 1, self.clip.map_or(0, |clip| clip + 1));
        let next = (now + choices + usize::from(pressed(KeyCode::KeyN))
            - usize::from(pressed(KeyCode::KeyB)))
            % choices;
        if next != now {
            self.play(next.checked_sub(1), |play| play)?;
        }
        self.paused ^= pressed(KeyCode::Space);
        if std::mem::take(&mut self.reframe) {
            let (eye, target) = self.framing(0.0);
            *orbit = Orbit::looking_at(eye, target);
        }
        *self.scene.camera_mut() = if orbit.orthographic {
            orbit.camera()
        } else {
            with_near_plane(orbit.camera(), orbit.distance)
        };
        let step =
            if self.paused { 0.0 } else { frame.elapsed().as_secs_f64() * f64::from(self.speed) };
        self.scene.advance_to(self.scene.time() + step);
        Ok(())
    }

    fn panel(&mut self, ui: &mut egui::Ui) -> CommandResult {
        ui.label(format!(
            "{} triangles, {} bones",
            self.model.triangle_count(),
            self.model.bones().len()
        ));
        ui.checkbox(&mut self.paused, "Pause (Space)");
        ui.add(egui::Slider::new(&mut self.speed, 0.05..=4.0).logarithmic(true).text("speed"));
        viewer::panel::clips(ui, self.scene.node(self.node));
        ui.separator();
        ui.label("Clips (N: next, B: back)");
        let mut chosen = self.clip;
        egui::ScrollArea::vertical().max_height(280.0).show(ui, |ui| {
            for clip in std::iter::once(None).chain((0..self.model.clips().len()).map(Some)) {
                ui.selectable_value(&mut chosen, clip, self.clip_name(clip));
            }
        });
        if chosen == self.clip { Ok(()) } else { self.play(chosen, |play| play) }
    }

    fn load(&mut self, path: &Path) -> CommandResult {
        let mut new = Self::new(load_or_soldier(Some(path))?, self.bare)?;
        *new.scene.environment_mut() = *self.scene.environment();
        new.scene.set_environment_map(self.scene.environment_map().cloned());
        *self = Self { reframe: true, ..new };
        Ok(())
    }
}

pub fn run(flags: &Flags) -> CommandResult {
    let picture = &flags.picture;
    if picture.gpu.list_if_asked()? {
        return Ok(());
    }
    let (model, _) = load_with_clip_files(flags.file.as_deref(), &flags.clips, &flags.bone_maps)?;
    let clip = flags.clip.as_deref().map(|clip| find_clip(&model, clip)).transpose()?;
    let (mut model_view, time) = (ModelView::new(model, flags.bare)?, flags.time as f32);
    flags.environment.apply(&mut model_view.scene)?;
    model_view.clip = clip;
    let (eye, target) = model_view.framing(time);
    let (eye, target) = (picture.eye.unwrap_or(eye), picture.target.unwrap_or(target));

    if picture.screenshot.is_none() {
        model_view.play(clip, |play| play.from_time(time))?;
        if viewer::open(
            &mut model_view,
            picture,
            &picture.gpu.open()?,
            Orbit::looking_at(eye, target),
        )? == WindowOutcome::Closed
        {
            return Ok(());
        }
    }
    let inputs =
        model_view.model.files().chain(flags.bone_maps.files()).chain(flags.environment.file());
    check_outputs(inputs, &[("--screenshot", Some(picture.still_path(STILL)))])?;
    model_view.play(clip, |play| {
        play.once().speed(0.0).from_time(time).fade(std::time::Duration::ZERO)
    })?;
    *model_view.scene.camera_mut() =
        with_near_plane(Camera::looking_at(eye, target), eye.distance(target));
    let mut settings =
        if flags.bare { picture.settings_from(Settings::default()) } else { picture.settings() };
    model_view.adjust_settings(&mut settings);
    let mut renderer = OffscreenRenderer::new(&picture.gpu.open()?, settings, picture.size)?;
    renderer.draw(&model_view.scene)?;
    viewer::save_still(&renderer, picture, STILL)
}
