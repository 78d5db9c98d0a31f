//! Each reader is given many truncations and seeded mutations of a good file. It must refuse with a
//! message, or return data that keeps the types' promises.

use throng_trajectory_reader::{Error, Geometry, Trajectories, Values};

use crate::files::{self, at_ten, gzip, read, read_geometry, read_with};

const MUTATIONS: usize = 500;
const SPLICES: [&str; 20] = [
    "\"",
    "\n",
    ",",
    ";",
    " ",
    "#",
    "(",
    ")",
    "<",
    "/>",
    "&",
    "-",
    ":",
    "ü",
    "nan",
    "1e308",
    "1e-320",
    "1e38",
    "99999999999999999999",
    "\u{1b}",
];

/// The SplitMix64 generator.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }
}

fn mutate(good: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = good.to_vec();
    for _ in 0..=random.below(4) {
        let start = random.below(bytes.len());
        let end = (start + random.below(12)).min(bytes.len() - 1);
        match random.below(5) {
            0 => bytes[start] ^= 1 << random.below(8),
            1 => bytes[start] = random.below(256) as u8,
            2 => drop(bytes.drain(start..end)),
            3 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
            _ => {
                drop(bytes.splice(
                    start..end.min(start + 3),
                    SPLICES[random.below(SPLICES.len())].bytes(),
                ))
            }
        }
    }
    bytes
}

fn try_damaged<T>(
    good: impl AsRef<[u8]>,
    read: impl Fn(&[u8]) -> Result<T, Error>,
    check: impl Fn(&T),
) {
    let (good, mut random) = (good.as_ref(), Random(17));
    check(&read(good).unwrap());
    // A large file is cut at about a thousand places.
    let truncations =
        (0..good.len()).step_by(good.len() / 1000 + 1).map(|length| good[..length].to_vec());
    let mut refused = 0;
    for bytes in truncations.chain((0..MUTATIONS).map(|_| mutate(good, &mut random))) {
        match read(&bytes) {
            Ok(result) => check(&result),
            Err(error) => {
                let message = error.to_string();
                assert!(
                    message.ends_with('.') && !message.contains(char::is_control),
                    "{message:?}"
                );
                refused += 1;
            }
        }
    }
    assert!(refused > 0);
}

fn check_trajectories(data: &Trajectories) {
    assert!(
        !data.agents().is_empty() && data.positions().iter().all(|position| position.is_finite())
    );
    for (index, agent) in data.agents().iter().enumerate() {
        let times = &data.times()[agent.samples()];
        assert!(
            times.iter().all(|time| time.is_finite()) && times.is_sorted_by(|a, b| a < b),
            "{times:?}"
        );
        let (first, last) = agent.span();
        for time in [first, first.midpoint(last), last] {
            let state = data.state_at(index, time).unwrap();
            assert!(state.position.is_finite() && state.elevation.is_finite(), "{state:?}");
        }
    }
    for column in data.columns() {
        let length = match column.values() {
            Values::Numbers(numbers) => numbers.len(),
            Values::Categories { codes, .. } => codes.len(),
        };
        assert_eq!(length, data.times().len());
    }
    data.geometry().into_iter().for_each(check_geometry);
}

fn check_geometry(geometry: &Geometry) {
    assert!(geometry.bounds().0.is_finite() && geometry.bounds().1.is_finite());
    let areas = geometry
        .walkable
        .iter()
        .chain(&geometry.obstacles)
        .chain(geometry.surfaces.iter().map(|it| &it.area));
    assert!(
        areas.flat_map(|area| area.holes.iter().chain([&area.outline])).all(|ring| ring.len() >= 3)
    );
    assert!(
        geometry.streets.iter().all(|street| street.centre_line.len() >= 2 && street.width > 0.0)
    );
}

fn try_trajectories(good: impl AsRef<[u8]>) {
    try_damaged(good, |bytes| read_with(bytes, &at_ten()), check_trajectories);
}

#[test]
fn damaged_tables_are_read_or_refused() {
    let mesa = "Step,AgentID,pos,time\n0,a,\"(1.5, 2)\",2024-02-29T12:00:00+01:00\n1,a,\"(1.6, 2)\",00:01\n";
    let dated =
        "id;time;lon;lat\na;2024-02-29T12:00:00+01:00;6,5;50\na;2024-02-29 11:00:09;6,5001;50\n";
    for good in [
        &files::csv(),
        &files::petrack(),
        &files::pathfinder(),
        files::VADERE,
        files::SUMO_CSV,
        mesa,
        dated,
    ] {
        try_trajectories(good);
    }
}

#[test]
fn damaged_gzip_is_read_or_refused() {
    try_trajectories(gzip(files::csv()));
}

#[test]
fn damaged_xml_is_read_or_refused() {
    try_trajectories(files::sumo_xml());
}

#[test]
fn damaged_databases_are_read_or_refused() {
    try_trajectories(files::jupedsim(2));
}

#[test]
fn damaged_geometry_is_read_or_refused() {
    let data = read(files::VADERE);
    for good in [files::WKT, files::SCENARIO, files::NETWORK] {
        try_damaged(good, |bytes| read_geometry(bytes, &data), check_geometry);
    }
}
