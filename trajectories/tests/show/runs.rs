//! Generates runs, and reads what a scene shows of them.

use throng::glam::{Vec2, Vec3};
use throng::{Line, Node, Scene};
use throng_trajectories::{Options, Player, ReadOptions, Table, Trajectories, Unit};

/// Samples `agents` paths `rate` times a second. `path` takes an agent's id and the time.
pub fn table(
    agents: i64,
    seconds: f64,
    rate: f64,
    path: impl Fn(i64, f64) -> [f64; 2],
) -> Table<'static> {
    let frames = 0..=(seconds * rate) as i64;
    let rows: Vec<(i64, f64)> = (0..agents)
        .flat_map(|id| frames.clone().map(move |frame| (id, frame as f64 / rate)))
        .collect();
    let column =
        |axis: usize| rows.iter().map(|&(id, time)| path(id, time)[axis]).collect::<Vec<_>>();
    Table::new()
        .integers("id", rows.iter().map(|row| row.0).collect::<Vec<_>>())
        .numbers("time", rows.iter().map(|row| row.1).collect::<Vec<_>>())
        .numbers("x", column(0))
        .numbers("y", column(1))
}

pub fn read(table: &Table<'_>) -> Trajectories {
    Trajectories::from_table(table, &ReadOptions::new().unit(Unit::Metres)).unwrap()
}

pub fn player(table: &Table<'_>, options: &Options) -> Player {
    Player::new(read(table), options).unwrap()
}

/// Three people walk east for ten seconds, 2 m apart, at 0.5, 1 and 1.5 m/s.
pub fn three_walkers() -> Table<'static> {
    table(3, 10.0, 10.0, |id, time| [0.5 * (id + 1) as f64 * time, 2.0 * id as f64])
}

pub fn small() -> Options {
    Options::new().size(240, 160)
}

pub fn companion(scene: &Scene, id: u64) -> Node<'_> {
    scene.all_nodes().find(|node| node.owner() == Some(id)).expect("the agent is there")
}

/// Returns the degrees anticlockwise from east that a companion faces.
pub fn heading(scene: &Scene, id: u64) -> f32 {
    let forward = companion(scene, id).placement().rotation * Vec3::Z;
    Vec2::new(forward.x, -forward.z).to_angle().to_degrees()
}

pub fn speed(scene: &Scene, id: u64) -> f32 {
    companion(scene, id).parameter("speed").unwrap()
}

pub fn texts(scene: &Scene) -> Vec<String> {
    scene.hud().widgets().filter_map(|widget| widget.as_text().map(str::to_owned)).collect()
}

/// Returns the newer end of each segment of the trails that show.
pub fn trail_points(scene: &Scene) -> Vec<Vec3> {
    let shown = scene.nodes().filter(|node| node.is_visible());
    shown.filter_map(|node| Some(node.get::<Line>()?.end())).collect()
}
