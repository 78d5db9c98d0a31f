//! Walls and streets land on the trajectories' axes.

use throng_trajectory_reader::glam::Vec2;
use throng_trajectory_reader::{Geometry, StreetKind, Trajectories};

use crate::files::{self, gzip, read, read_geometry};

fn on_file_axes(data: &Trajectories, points: &[Vec2]) -> Vec<[f64; 2]> {
    points.iter().map(|&point| data.on_file_axes(point).to_array()).collect()
}

#[test]
fn wkt_is_in_metres_with_outlines_anticlockwise_and_holes_clockwise() {
    let data = read(files::petrack());
    let area = &Geometry::from_wkt(files::WKT, &data).unwrap().walkable[0];
    assert_eq!(
        on_file_axes(&data, &area.outline),
        [[6.0, 0.0], [6.0, 4.0], [0.0, 4.0], [0.0, 0.0]]
    );
    assert_eq!(on_file_axes(&data, &area.holes[0]), [[2.0, 2.0], [2.0, 1.0], [1.0, 1.0]]);
}

#[test]
fn a_wkt_file_may_hold_several_geometries_in_any_style() {
    let text = format!(
        "\u{feff}# walls\r\nSRID=1;{}\r\ngeometrycollection (multipolygon (((0 0, 1 0, 1 1, 0 0))),\r\n\
         linestring (0 0, 3 0), point (1 1))\r\nPOLYGON ((0 0 1, 1 0 1, 1 1 1, 0 0 1))\r\n",
        files::WKT
    );
    let geometry = read_geometry(gzip(text), &read(files::VADERE)).unwrap();
    assert_eq!((geometry.walkable.len(), geometry.walls.len(), geometry.warnings.len()), (3, 1, 0));
}

#[test]
fn geometry_far_from_the_trajectories_gets_a_warning() {
    let geometry = Geometry::from_wkt("LINESTRING (501 0, 600 0)", &read(files::VADERE)).unwrap();
    assert!(geometry.warnings[0].contains("500 m from the trajectories"));
}

#[test]
fn a_vadere_scenario_gives_its_shrunken_bounds_obstacles_and_targets() {
    let data = read(files::VADERE);
    let geometry = read_geometry(files::SCENARIO, &data).unwrap();
    assert_eq!(
        on_file_axes(&data, &geometry.walkable[0].outline),
        [[0.5, 0.5], [7.5, 0.5], [7.5, 9.5], [0.5, 9.5]]
    );
    assert_eq!(
        Vec::from_iter(geometry.obstacles.iter().map(|obstacle| obstacle.outline.len())),
        [3, 32]
    );
    assert_eq!(on_file_axes(&data, &geometry.targets[0].outline)[2], [7.0, 3.0]);
}

#[test]
fn a_sumo_network_gives_lanes_with_widths_and_junctions() {
    let data = read(files::SUMO_CSV);
    let geometry = read_geometry(files::NETWORK, &data).unwrap();
    let lanes = Vec::from_iter(geometry.streets.iter().map(|street| (street.kind, street.width)));
    assert_eq!(
        lanes,
        [(StreetKind::Crossing, 4.0), (StreetKind::Footway, 2.0), (StreetKind::Road, 3.2)]
    );
    assert_eq!(on_file_axes(&data, &geometry.streets[1].centre_line), [[4.0, 5.0], [4.0, 40.0]]);
    assert_eq!(
        Vec::from_iter(geometry.surfaces.iter().map(|area| area.kind)),
        [StreetKind::Footway, StreetKind::Road]
    );
}

#[test]
fn a_projected_network_lies_under_trajectories_in_degrees() {
    // The eastings and northings are PROJ's for these longitudes and latitudes.
    for (projection, longitude, latitude, x, y) in [
        (
            "+proj=utm +zone=32 +ellps=WGS84 +datum=WGS84 +units=m +no_defs",
            11.425,
            48.775,
            678_161.256,
            5_405_280.607,
        ),
        ("+proj=utm +zone=56 +south +ellps=WGS84", 151.2, -33.87, 333_510.650, 6_250_800.241),
        (
            "+proj=tmerc +lat_0=36 +lon_0=139.8 +k=0.9999 +ellps=GRS80",
            139.7,
            35.66,
            -9_054.008,
            -37_716.612,
        ),
    ] {
        let data = read(format!("id,t,lon,lat\n1,0,{longitude},{latitude}\n"));
        let network = format!(
            r#"<net><location netOffset="{},{}" projParameter="{projection}"/>
               <edge><lane shape="10,20 50,20"/></edge></net>"#,
            10.0 - x,
            20.0 - y
        );
        let start = read_geometry(network, &data).unwrap().streets[0].centre_line[0];
        assert!(start.distance(data.positions()[0]) < 0.01, "{projection}: {start}");
        assert!(
            read_geometry(files::NETWORK, &data)
                .unwrap_err()
                .to_string()
                .contains("--fcd-output.geo")
        );
    }
}
