//! Small files of each format, and ways to read them.

use std::fmt::Write as _;
use std::io::Write as _;

use throng_trajectory_reader::{Error, Geometry, ReadOptions, Trajectories};

pub const FRAMES: u32 = 20;

/// The id, frame, x and y of two people who walk east at 1.25 m/s, at 10 frames a second.
pub fn walk() -> impl Iterator<Item = (u32, u32, f64, f64)> {
    (0..FRAMES).flat_map(|frame| {
        [1, 2].map(|id| (id, frame, f64::from(frame) * 0.125, f64::from(id) + 0.5))
    })
}

/// The walk below a header, with each row as `row` writes it.
pub fn table(header: &str, row: impl Fn(u32, u32, f64, f64) -> String) -> String {
    walk().fold(header.to_owned(), |text, (id, frame, x, y)| text + &row(id, frame, x, y) + "\n")
}

pub fn csv() -> String {
    table("id,frame,x,y\n", |id, frame, x, y| format!("{id},{frame},{x:.3},{y:.3}"))
}

pub fn petrack() -> String {
    let header = "# PeTrack project: a.pet\n# framerate: 10 fps\n# id frame x/cm y/cm z/cm\n";
    table(header, |id, frame, x, y| {
        format!("{id}\t{frame}\t{}\t{}\t{}", x * 100.0, y * 100.0, 150 + 15 * id)
    })
}

pub fn pathfinder() -> String {
    let header = "\"t\",\"id\",\"name\",\"active\",\"x\",\"y\",\"z\",\"v\",\"location\"\n\"s\",\"\",\"\",\"\",\"m\",\"m\",\"m\",\"m/s\",\"\"\n";
    table(header, |id, frame, x, y| {
        format!(
            "{},{id},\"0000{id}\",1,{x},{y},{},1.25,\"Room, \"\"{id}\"\"\"",
            f64::from(frame) / 10.0,
            0.7 * f64::from(id) + 0.4
        )
    })
}

/// One person who steps, waits for a second, and steps again.
pub const VADERE: &str = "#IDXCOL=2,DATACOL=6,SEP=' '
pedestrianId simTime endTime-PID1 startX-PID1 startY-PID1 endX-PID1 endY-PID1 targetId-PID2
1 0.0 0.5 0.0 0.0 0.5 0.0 8
1 0.5 1.0 0.5 0.0 1.0 0.0 8
1 2.0 2.5 1.0 0.0 1.0 0.5 9
";

/// A bus and a person who share the id 1, and a person who rides the bus for two seconds.
pub fn sumo_xml() -> String {
    let mut text =
        String::from("<?xml version=\"1.0\"?>\n<!-- <timestep time=\"9\"> -->\n<fcd-export>\n");
    for second in 0..4 {
        let (bus, rider) = (10 * second, if second < 2 { 10 * second } else { 10 + second });
        write!(
            text,
            r#"<timestep time="00:01:0{second}.00">
  <vehicle id="1" x="{bus}" y="200" angle="90" type="city_bus" speed="10" lane="12_0"/>
  <person id="1" x="3" y="{second}" angle="0" type="DEFAULT_PEDTYPE" speed="1" edge="737320747"/>
  <person id="a&amp;b" x="{rider}" y="200" angle="90" type="DEFAULT_PEDTYPE" speed="1" edge="12"/>
</timestep>
"#
        )
        .unwrap();
    }
    text + "</fcd-export>\n"
}

pub const SUMO_CSV: &str = "\
timestep_time;vehicle_id;vehicle_x;vehicle_y;vehicle_angle;vehicle_type;vehicle_speed;vehicle_pos;vehicle_lane;vehicle_edge;vehicle_slope
0.00;1.0;0.00;0.00;90.00;DEFAULT_BIKETYPE;5.00;0.00;a_0;;0.00
0.00;1.0;0.00;4.00;90.00;walker;1.00;0.00;;a;0.00
1.00;1.0;5.00;0.00;90.00;DEFAULT_BIKETYPE;5.00;5.00;a_0;;0.00
1.00;1.0;1.00;4.00;90.00;walker;1.00;1.00;;a;0.00
2.00;;;;;;;;;;
";

pub const WKT: &str = "POLYGON ((0 0, 0 4, 6 4, 6 0, 0 0), (1 1, 2 1, 2 2, 1 1))";

pub const SCENARIO: &str = r#"{"scenario": {"topography": {
  "attributes": {"bounds": {"x": 0, "y": 0, "width": 8, "height": 10}, "boundingBoxWidth": 0.5, "bounded": true},
  "obstacles": [
    {"shape": {"type": "POLYGON", "points": [{"x": 1, "y": 1}, {"x": 2, "y": 1}, {"x": 2, "y": 3}]}},
    {"shape": {"type": "CIRCLE", "center": {"x": 4, "y": 4}, "radius": 1}}],
  "targets": [{"shape": {"type": "RECTANGLE", "x": 6, "y": 1, "width": 1, "height": 2}}]}}}"#;

pub const NETWORK: &str = r#"<net>
  <location netOffset="0.00,0.00" projParameter="!"/>
  <edge id=":j_0" function="internal"><lane id=":j_0_0" shape="0,0 1,1"/></edge>
  <edge id=":j_c0" function="crossing"><lane allow="pedestrian" width="4.00" shape="3,3 -3,3"/></edge>
  <edge id=":j_w0" function="walkingarea"><lane allow="pedestrian" shape="3,3 5,3 5,5"/></edge>
  <edge id="a"><lane allow="pedestrian" width="2.00" shape="4,5,0 4,40,1"/><lane shape="1.6,5 1.6,40"/></edge>
  <junction id="j" shape="-5,5 5,5 5,-5 -5,-5"/>
  <junction id="end" shape="0,40 3,40 0,40"/>
</net>"#;

/// The walk as JuPedSim's database, in which everyone faces north from frame 1.
pub fn jupedsim(schema: u32) -> Vec<u8> {
    let (columns, hash) = (
        if schema < 3 { ", ori_x REAL, ori_y REAL" } else { "" },
        if schema > 1 { "hash INTEGER," } else { "" },
    );
    let rows = table("", |id, frame, x, y| {
        let facing = if schema < 3 { format!(", 0, {}", frame.min(1)) } else { String::new() };
        format!("INSERT INTO trajectory_data VALUES ({frame}, {id}, {x}, {y}{facing});")
    });
    database(&format!(
        "CREATE TABLE trajectory_data (frame INTEGER, id INTEGER, pos_x REAL, pos_y REAL{columns});
         CREATE TABLE metadata (key TEXT, value TEXT);
         CREATE TABLE geometry ({hash} wkt TEXT);
         INSERT INTO metadata VALUES ('version', '{schema}'), ('fps', '10.0');
         INSERT INTO geometry (wkt) VALUES ('{WKT}'); {rows}"
    ))
}

pub fn database(statements: &str) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let statements = format!("PRAGMA page_size = 512; PRAGMA synchronous = OFF; {statements}");
    rusqlite::Connection::open(file.path()).unwrap().execute_batch(&statements).unwrap();
    std::fs::read(file.path()).unwrap()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn saved(bytes: &[u8]) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

pub fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Trajectories, Error> {
    Trajectories::read(saved(bytes.as_ref()).path(), options)
}

pub fn read(bytes: impl AsRef<[u8]>) -> Trajectories {
    read_with(bytes, &ReadOptions::new()).unwrap()
}

pub fn at_ten() -> ReadOptions {
    ReadOptions::new().rate(10.0)
}

pub fn read_geometry(bytes: impl AsRef<[u8]>, data: &Trajectories) -> Result<Geometry, Error> {
    Geometry::read(saved(bytes.as_ref()).path(), data)
}

/// Where an agent is on the file's axes, to a millimetre.
pub fn place(data: &Trajectories, agent: usize, time: f64) -> [f64; 2] {
    data.on_file_axes(data.state_at(agent, time).unwrap().position)
        .to_array()
        .map(|metres| (metres * 1e3).round() / 1e3)
}

#[track_caller]
pub fn assert_is_the_walk(data: &Trajectories, name: &str) {
    let ids: Vec<_> = data.agents().iter().map(|agent| agent.id().to_string()).collect();
    assert_eq!(ids, ["1", "2"], "{name}");
    assert!((data.span().1 - 1.9).abs() < 1e-9, "{name}: {:?}", data.span());
    for (id, frame, x, y) in walk() {
        assert_eq!(place(data, id as usize - 1, f64::from(frame) / 10.0), [x, y], "{name}");
    }
}
