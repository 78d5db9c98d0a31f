//! Defines the flags of `throng show`, and turns them into the library's options.

use std::path::PathBuf;

use throng::Model;
use throng_trajectories::reader::Kind;
use throng_trajectories::{
    ColorMap, FilmOptions, Options, People, ReadOptions, Unit, View, Viewpoint,
};

use crate::flags::{PictureFlags, not_negative, positive};

#[derive(clap::Args)]
pub struct Flags {
    /// Trajectories: CSV, Jülich or PeTrack text, or the output of JuPedSim, Vadere, SUMO or Pathfinder
    pub file: PathBuf,
    /// Walls or streets: WKT, a Vadere scenario, a SUMO network or a JuPedSim database
    #[arg(long, value_name = "FILE")]
    pub geometry: Option<PathBuf>,
    /// The file's frames a second, where it does not say
    #[arg(long, value_name = "FPS", value_parser = positive)]
    rate: Option<f64>,
    /// The unit of its positions, where it does not say
    #[arg(long, value_name = "m|cm|mm|ft", value_parser = unit)]
    unit: Option<Unit>,
    /// Names its columns in order; "time" may stand for "frame", and "-" skips one
    #[arg(long, value_name = "id,frame,x,y", value_delimiter = ',', allow_hyphen_values = true)]
    columns: Vec<String>,
    /// Says what a type of agent is: person, bicycle, car, bus or truck
    #[arg(long, value_name = "TYPE=KIND", value_parser = kind, value_delimiter = ',')]
    kind: Vec<(String, Kind)>,
    /// The time to show or to start from, on the file's own clock [default: a busy moment for a still]
    #[arg(long, value_name = "SECONDS", value_parser = finite, allow_hyphen_values = true)]
    pub at: Option<f64>,
    /// Prints the agents and the span as one line of JSON, and with --at their positions
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub look: LookFlags,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    pub film: FilmFlags,
    #[command(flatten)]
    pub picture: PictureFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Look")]
pub struct LookFlags {
    /// Colours by a column, or by speed, density, id, kind, height, x, y, z or time
    #[arg(long, value_name = "COLUMN", alias = "colour")]
    color: Option<String>,
    /// A gradient such as viridis, plasma or RdBu_r, or a palette such as tab10
    #[arg(long, value_name = "NAME", requires = "color", aliases = ["colormap", "cmap"])]
    color_map: Option<ColorMap>,
    /// The values at the two ends of the colour map
    #[arg(long, value_name = "LOW,HIGH", requires = "color", value_parser = range, allow_hyphen_values = true)]
    color_range: Option<[f64; 2]>,
    /// The legend's heading
    #[arg(long, value_name = "TEXT", requires = "color")]
    color_label: Option<String>,
    /// Draws where each agent has been in the last seconds
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "5", value_parser = not_negative)]
    trails: Option<f64>,
    /// What people look like [default: mannequins with --color, and otherwise clothed]
    #[arg(long, value_parser = ["clothed", "mannequins"], conflicts_with = "model")]
    people: Option<String>,
    /// Shows everyone as your character
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Adds another file's clips to the model
    #[arg(long, value_name = "FILE", requires = "model")]
    pub clips: Vec<PathBuf>,
    /// The height of walls [default: 0.9]
    #[arg(long, value_name = "METRES", value_parser = not_negative)]
    wall_height: Option<f64>,
    /// What the outline of the walkable area is [default: a wall, unless it is convex]
    #[arg(long, value_parser = ["wall", "edge"])]
    outline: Option<String>,
    /// Writes a title at the top
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Leaves out the legend
    #[arg(long)]
    no_legend: bool,
    /// Leaves out the clock
    #[arg(long)]
    no_clock: bool,
    /// Leaves out the scale bar
    #[arg(long)]
    no_scale_bar: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Camera")]
struct CameraFlags {
    /// Where the camera stands
    #[arg(long, value_parser = ["angled", "above"], default_value = "angled")]
    view: String,
    /// Keeps the agent with this id in the middle
    #[arg(long, value_name = "ID", allow_negative_numbers = true, conflicts_with_all = ["center", "eye", "target"])]
    follow: Option<String>,
    /// The point in the middle of the picture, in metres on the file's axes
    #[arg(long, value_name = "X,Y[,Z]", value_parser = place, allow_hyphen_values = true, alias = "centre", conflicts_with = "target")]
    center: Option<[f64; 3]>,
    /// The metres from the bottom of the picture to its top
    #[arg(long, value_name = "METRES", value_parser = positive, conflicts_with = "eye")]
    span: Option<f64>,
    /// Moves the camera anticlockwise from the south
    #[arg(long, value_name = "DEGREES", value_parser = finite, allow_hyphen_values = true, conflicts_with = "eye")]
    azimuth: Option<f64>,
    /// How steeply the camera looks down, from 0 to 90
    #[arg(long, value_name = "DEGREES", value_parser = not_negative, conflicts_with = "eye")]
    elevation: Option<f64>,
    /// Whether far things are smaller [default: orthographic, but perspective with --follow or --eye]
    #[arg(long, value_parser = ["orthographic", "perspective"])]
    projection: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Film")]
pub struct FilmFlags {
    /// Writes a film: OUT.mp4, a folder of numbered PNGs, or with "-" raw RGBA to standard output
    #[arg(long, value_name = "OUT.mp4")]
    pub video: Option<PathBuf>,
    /// The film's frames a second
    #[arg(long, default_value_t = 30.0, value_parser = positive, requires = "video")]
    fps: f64,
    /// The run's seconds in a second of the film or the window
    #[arg(long, default_value_t = 1.0, value_parser = positive)]
    pub speed: f64,
    /// The run's seconds that the film covers [default: to the end]
    #[arg(long, value_parser = positive, requires = "video")]
    seconds: Option<f64>,
    /// The ffmpeg to run [default: the one on the PATH]
    #[arg(long, value_name = "PROGRAM", requires = "video")]
    ffmpeg: Option<PathBuf>,
}

/// Applies one of a builder's methods if its flag was given.
fn with<B, T>(builder: B, flag: Option<T>, method: impl FnOnce(B, T) -> B) -> B {
    match flag {
        Some(value) => method(builder, value),
        None => builder,
    }
}

impl Flags {
    pub fn read_options(&self) -> ReadOptions {
        let options = ReadOptions::new().rate(self.rate).unit(self.unit).columns(&self.columns);
        self.kind.iter().fold(options, |options, (label, kind)| options.kind(label, *kind))
    }

    /// `middle` is the middle of the data, at which `--eye` looks if there is no target.
    pub fn options(&self, model: Option<Model>, middle: [f64; 3]) -> Options {
        let PictureFlags { size: [width, height], eye, target, .. } = self.picture;
        // Colours carry data here, so they are not tone mapped or darkened unless that is asked for.
        let usual = throng::Settings::default().with_shadows(true).with_samples(4);
        let mut options =
            Options::new().size(width, height).settings(self.picture.settings_from(usual));
        options = with(options, self.geometry.as_ref(), Options::geometry_file);
        options = with(self.look.apply(options), model, Options::model);
        let center = self.camera.center.or(target.map(|target| target.as_dvec3().into()));
        options = with(options, center, Options::center);
        if let Some(eye) = eye {
            let view = Viewpoint::looking_at(eye.as_dvec3().into(), center.unwrap_or(middle));
            options = options.center(view.center).span(view.span).perspective(true);
            options = options.azimuth(view.azimuth).elevation(view.elevation);
        }
        self.camera.apply(options)
    }

    pub fn film_options(&self) -> FilmOptions {
        let mut options = FilmOptions::new().fps(self.film.fps).speed(self.film.speed);
        options = with(options, self.at, FilmOptions::start);
        options = with(options, self.film.seconds, FilmOptions::seconds);
        with(options, self.film.ffmpeg.as_ref(), FilmOptions::ffmpeg)
    }
}

impl LookFlags {
    fn apply(&self, mut options: Options) -> Options {
        options = with(options, self.color.as_ref(), Options::color);
        options = with(options, self.color_map, Options::color_map);
        options =
            with(options, self.color_range, |options, [low, high]| options.color_range(low, high));
        options = with(options, self.color_label.as_ref(), Options::color_label);
        options = with(options, self.trails, Options::trails);
        options = with(options, self.wall_height, Options::wall_height);
        options = with(options, self.outline.as_ref().map(|is| is == "wall"), Options::walled);
        options = with(options, self.title.as_ref(), Options::title);
        options = with(options, self.people.as_deref(), |options, people| {
            options.people(if people == "clothed" { People::Clothed } else { People::Mannequins })
        });
        options.legend(!self.no_legend).clock(!self.no_clock).scale_bar(!self.no_scale_bar)
    }
}

impl CameraFlags {
    fn apply(&self, mut options: Options) -> Options {
        options = with(options, self.follow.as_ref(), Options::follow);
        options = with(options, self.span, Options::span);
        options = with(options, self.azimuth, Options::azimuth);
        options = with(options, self.elevation, Options::elevation);
        let perspective = self.projection.as_ref().map(|name| name == "perspective");
        options = with(options, perspective, Options::perspective);
        options.view(if self.view == "above" { View::Above } else { View::Angled })
    }
}

/// Writes the flags that give this camera again.
pub fn camera_flags(view: Viewpoint, followed: Option<&str>) -> String {
    let Viewpoint { center: [x, y, z], span, azimuth, elevation, .. } = view;
    let aim = match followed {
        Some(id) if id.chars().all(|letter| letter.is_alphanumeric() || "._:".contains(letter)) => {
            format!("--follow {id}")
        }
        Some(id) => format!("--follow='{}'", id.replace('\'', r"'\''")),
        None => format!("--center {x:.3},{y:.3},{z:.3}"),
    };
    let projection = if view.perspective { "perspective" } else { "orthographic" };
    format!(
        "{aim} --span {span:.3} --azimuth {azimuth:.2} --elevation {elevation:.2} --projection {projection}"
    )
}

fn unit(text: &str) -> Result<Unit, String> {
    text.parse().map_err(|_| "write m, cm, mm or ft".to_owned())
}

fn kind(text: &str) -> Result<(String, Kind), String> {
    let kinds = [Kind::Person, Kind::Bicycle, Kind::Car, Kind::Bus, Kind::Truck];
    let pair = text.rsplit_once('=').and_then(|(label, name)| {
        let kind = kinds.into_iter().find(|kind| format!("{kind:?}").eq_ignore_ascii_case(name))?;
        Some((label.to_owned(), kind))
    });
    pair.ok_or_else(|| {
        "write a type, = and person, bicycle, car, bus or truck, such as lkw=truck".to_owned()
    })
}

fn finite(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| "write a number".to_owned())
}

fn numbers(text: &str) -> Vec<f64> {
    text.split(',').map(finite).collect::<Result<_, _>>().unwrap_or_default()
}

fn range(text: &str) -> Result<[f64; 2], String> {
    match numbers(text)[..] {
        [low, high] if low < high => Ok([low, high]),
        _ => Err("write a lower and a higher number, such as 0,1.5".to_owned()),
    }
}

fn place(text: &str) -> Result<[f64; 3], String> {
    match numbers(text)[..] {
        [x, y] => Ok([x, y, 0.0]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("write two or three numbers, such as 4,-1.5".to_owned()),
    }
}
