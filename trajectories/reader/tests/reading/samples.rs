//! Real files, against what PedPy, sumolib and pandas read from them.

use std::path::PathBuf;

use serde_json::Value;
use throng_trajectory_reader::glam::DVec2;
use throng_trajectory_reader::{Geometry, ReadOptions, Spelling, Trajectories};

use crate::files;

fn folder() -> PathBuf {
    PathBuf::from(
        std::env::var_os("THRONG_SAMPLES").expect("THRONG_SAMPLES names the samples' folder"),
    )
    .join("trajectories")
}

fn options(flags: &[Value]) -> ReadOptions {
    flags.chunks(2).fold(ReadOptions::new(), |options, flag| {
        match (flag[0].as_str(), flag[1].as_str().unwrap()) {
            (Some("--rate"), rate) => options.rate(rate.parse().ok()),
            (Some("--unit"), unit) => options.unit(unit.parse().ok()),
            (Some("--columns"), names) => options.columns(names.split(',')),
            unknown => panic!("{unknown:?}"),
        }
    })
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn every_sample_is_read_as_other_readers_read_it() {
    let cases = std::fs::read_to_string(folder().join("cases.jsonl")).unwrap();
    assert!(!cases.is_empty());
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let file = case["file"].as_str().unwrap();
        let result =
            Trajectories::read(folder().join(file), &options(case["flags"].as_array().unwrap()));
        if let Some(flag) = case["refusal_names"].as_str() {
            assert!(result.unwrap_err().message(Spelling::Command).contains(flag), "{file}");
            continue;
        }
        let (data, number) = (result.unwrap(), |value: &Value| value.as_f64().unwrap());
        assert_eq!(
            (data.agents().len() as f64, data.warnings()),
            (number(&case["agents"]), &[][..]),
            "{file}"
        );
        assert!((data.span().0 - number(&case["first_time"])).abs() < 0.001, "{file}");
        assert!((data.span().1 - number(&case["last_time"])).abs() < 0.001, "{file}");
        let mut present = Vec::new();
        for sample in case["samples"].as_array().unwrap() {
            let (time, expected) =
                (number(&sample[0]), DVec2::new(number(&sample[1]), number(&sample[2])));
            data.present_at(time, &mut present);
            let places = present
                .iter()
                .map(|&agent| data.on_file_axes(data.state_at(agent, time).unwrap().position));
            let off = places.map(|place| place.distance(expected)).fold(f64::INFINITY, f64::min);
            assert!(
                off <= case["within"].as_f64().unwrap_or(0.02),
                "{file} is {off} m off at {time} s"
            );
        }
        if let Some(geometry) = case["geometry"].as_str() {
            assert_eq!(Geometry::read(folder().join(geometry), &data).unwrap().warnings, [""; 0]);
        }
    }
}

#[test]
#[ignore = "needs THRONG_SAMPLES"]
fn every_sample_of_wkt_has_a_walkable_area_with_holes() {
    let data = files::read(files::VADERE);
    let areas = folder()
        .join("wkt")
        .read_dir()
        .unwrap()
        .map(|file| Geometry::read(file.unwrap().path(), &data).unwrap());
    let holes: Vec<_> = areas.map(|geometry| geometry.walkable[0].holes.len()).collect();
    assert!(!holes.is_empty() && !holes.contains(&0));
}
