//! Each program's own format, with its quirks.

use std::f32::consts::FRAC_PI_2;

use throng_trajectory_reader::{Format, Kind, ReadOptions, Trajectories};

use crate::files::{self, assert_is_the_walk, gzip, place, read, read_with, table};

fn kinds(data: &Trajectories) -> Vec<(String, Kind)> {
    data.agents().iter().map(|agent| (agent.id().to_string(), agent.kind())).collect()
}

#[test]
fn petracks_comments_give_the_rate_and_the_unit_and_z_is_body_height() {
    let data = read(files::petrack());
    assert_is_the_walk(&data, "PeTrack");
    assert_eq!(
        (data.format(), data.rate(), data.elevations()),
        (Format::Juelich, Some(10.0), None)
    );
    assert!((data.agents()[1].height().unwrap() - 1.8).abs() < 1e-6);
}

#[test]
fn juelichs_other_headers_are_understood() {
    for header in [
        "#framerate: 10.00\n#X,Y,Z: the agents coordinates (in cm)\n#ID: the agent ID\n\n#ID\tFR\tX\tY\tZ\tA\n",
        "# framerate: 10\n# coordinates in cm\n",
        "# 10 fps\n# PersID Frame x [cm] y [cm]\n",
    ] {
        let text = table(header, |id, frame, x, y| {
            format!("{id} {frame} {} {} 0 0.2", x * 100.0, y * 100.0)
        });
        assert_is_the_walk(&read(text), header);
    }
}

#[test]
fn a_given_rate_wins_over_the_files_with_a_warning() {
    let data = read_with(files::petrack(), &ReadOptions::new().rate(19.0)).unwrap();
    assert_eq!(data.span(), (0.0, 1.0));
    assert_eq!(data.warnings(), ["The file says 10 frames a second, but the given 19 is used."]);
}

#[test]
fn each_jupedsim_schema_gives_its_walk_and_its_geometry() {
    for schema in 1..=3 {
        let data = read(files::jupedsim(schema));
        assert_is_the_walk(&data, "JuPedSim");
        assert_eq!(data.geometry().unwrap().walkable[0].holes.len(), 1);
        let headings = [0.0, 1.0].map(|time| data.state_at(0, time).unwrap().heading);
        assert_eq!(headings, [None, (schema < 3).then_some(FRAC_PI_2)]);
        assert_eq!(
            files::read_geometry(files::jupedsim(schema), &data).ok().as_ref(),
            data.geometry()
        );
    }
}

#[test]
fn reading_a_database_changes_nothing_in_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run #1 100%.sqlite");
    std::fs::write(&path, files::jupedsim(2)).unwrap();
    rusqlite::Connection::open(&path).unwrap().execute_batch("PRAGMA journal_mode = WAL").unwrap();
    let before = std::fs::read(&path).unwrap();
    assert_is_the_walk(
        &Trajectories::read(&path, &ReadOptions::new()).unwrap(),
        "write-ahead logging",
    );
    assert_eq!(
        (std::fs::read(&path).unwrap(), folder.path().read_dir().unwrap().count()),
        (before, 1)
    );
}

#[test]
fn vaderes_people_wait_between_footsteps_and_finish_their_last() {
    let data = read(files::VADERE);
    assert_eq!((data.format(), data.times()), (Format::Vadere, &[0.0, 0.5, 1.0, 2.0, 2.5][..]));
    assert_eq!([1.5, 2.5].map(|time| place(&data, 0, time)), [[1.0, 0.0], [1.0, 0.5]]);
    assert_eq!((data.column("targetId").unwrap().number(4), data.warnings().len()), (Some(9.0), 0));
}

#[test]
fn pathfinders_z_is_the_floor_even_at_a_persons_height() {
    let data = read(files::pathfinder());
    assert_is_the_walk(&data, "Pathfinder");
    assert_eq!((data.format(), data.agents()[0].height()), (Format::Pathfinder, None));
    assert!((data.state_at(1, 0.0).unwrap().elevation - 0.7).abs() < 1e-6);
    assert_eq!(data.column("location").unwrap().label(0), Some("Room, \"1\""));
}

#[test]
fn sumos_persons_and_vehicles_may_share_an_id_and_riders_are_hidden() {
    let data = read(gzip(files::sumo_xml()));
    assert_eq!(
        kinds(&data),
        [("1".into(), Kind::Person), ("1".into(), Kind::Bus), ("a&b".into(), Kind::Person)]
    );
    assert_eq!(
        (data.span(), data.find("1"), data.find("vehicle:1")),
        ((60.0, 63.0), Some(0), Some(1))
    );
    assert_eq!(
        [60.0, 61.0, 62.0].map(|time| data.state_at(2, time).unwrap().hidden),
        [true, true, false]
    );
    for (agent, heading) in [(0, FRAC_PI_2), (1, 0.0)] {
        assert!((data.state_at(agent, 60.5).unwrap().heading.unwrap() - heading).abs() < 1e-5);
    }
    assert_eq!(data.column("edge").unwrap().label(0), Some("737320747"));
}

#[test]
fn sumos_csv_tells_persons_from_vehicles_with_one_prefix_or_two() {
    let converted = "timestep_time;vehicle_id;vehicle_type;vehicle_x;vehicle_y;person_id;person_x;person_y\n\
                     0;1.0;bike;0;0;;;\n0;;;;;1.0;0;4\n1;1.0;bike;5;0;;;\n1;;;;;1.0;1;4\n2;;;;;;;\n";
    for text in [files::SUMO_CSV, converted] {
        let data = read(text);
        assert_eq!(kinds(&data), [("1.0".into(), Kind::Person), ("1.0".into(), Kind::Bicycle)]);
        assert_eq!(
            (place(&data, 0, 1.0), data.span(), data.warnings().len()),
            ([1.0, 4.0], (0.0, 1.0), 0)
        );
    }
}

#[test]
fn xml_that_is_cut_short_is_read_as_far_as_it_goes() {
    let text = files::sumo_xml();
    for end in ["<timestep time=\"00:01:03", " x=\"30\""] {
        let data = read(&text[..text.find(end).unwrap()]);
        assert_eq!((data.span(), data.warnings().len()), ((60.0, 62.0), 1));
    }
}

#[test]
fn degrees_become_metres_from_the_south_west_corner() {
    let sumo = "timestep_time;vehicle_id;vehicle_x;vehicle_y;vehicle_speed\n0;a;10.001;60;5\n25;a;10;60.001;5\n";
    for text in [sumo, "id,t,lat,lon\na,0,60,10.001\na,25,60.001,10\n"] {
        // On the mean sphere a degree is 111.195 km to the north, and half that to the east at 60 degrees.
        let [east, north] = [0.0, 25.0].map(|time| place(&read(text), 0, time));
        assert!(
            (east[0] - 55.597).abs() < 0.01 && (north[1] - 111.195).abs() < 0.01,
            "{east:?} {north:?}"
        );
        assert_eq!([east[1], north[0]], [0.0, 0.0]);
    }
}

#[test]
fn a_label_gives_the_kind_and_a_height_column_the_height() {
    let data = read("id,t,x,y,label,height\n1,0,0,0,ped,175\n2,0,1,0,veh,150\n3,0,2,0,Biker,\n");
    assert_eq!(
        Vec::from_iter(data.agents().iter().map(|agent| agent.kind())),
        [Kind::Person, Kind::Car, Kind::Bicycle]
    );
    assert_eq!(
        Vec::from_iter(data.agents().iter().map(|agent| agent.height())),
        [Some(1.75), None, None]
    );
}

#[test]
fn pathfinders_closing_rows_keep_their_time_and_are_held_until_the_next_step() {
    let data = read("t,id,name,active,x,y,z\n0,0,a,1,0,0,0\n1,0,a,1,1,0,0\n1.75,0,a,0,2,0,0\n");
    assert_eq!(data.times(), [0.0, 1.0, 1.75, 2.0]);
    assert_eq!([1.75, 2.0].map(|time| place(&data, 0, time)), [[2.0, 0.0]; 2]);
}

fn only_kinds(data: &Trajectories) -> Vec<Kind> {
    data.agents().iter().map(|agent| agent.kind()).collect()
}

#[test]
fn a_sumo_type_is_read_word_by_word_and_an_unknown_one_is_named() {
    let types = ["myBike", "CityBus2", "truck_heavy", "veh_passenger", "DEFAULT_VEHTYPE", "lkw"];
    let rows = types.iter().enumerate().map(|(id, name)| format!("0;{id};{id};0;{name};a_0\n"));
    let text = "timestep_time;vehicle_id;vehicle_x;vehicle_y;vehicle_type;vehicle_lane\n"
        .to_owned()
        + &rows.collect::<String>();
    let data = read(&text);
    assert_eq!(
        only_kinds(&data),
        [Kind::Bicycle, Kind::Bus, Kind::Truck, Kind::Car, Kind::Car, Kind::Car]
    );
    assert_eq!(
        data.assumptions(),
        ["Vehicles whose type names no known kind are taken for cars: `lkw`."]
    );

    let given = ReadOptions::new().kind("lkw", Kind::Truck).kind("rad", Kind::Bicycle);
    let data = read_with(&text, &given).unwrap();
    assert_eq!((data.agents()[5].kind(), data.assumptions().len()), (Kind::Truck, 0));
    assert_eq!(data.warnings(), ["A kind is given for a type that no agent has: `rad`."]);
}

#[test]
fn a_bus_passenger_is_a_person_and_a_number_can_stand_for_a_kind() {
    let data = read("id,t,x,y,type\n1,0,0,0,bus_passenger\n2,0,1,0,city bus 4\n");
    assert_eq!(only_kinds(&data), [Kind::Person, Kind::Bus]);
    assert!(data.assumptions().iter().any(|note| note.contains("which agents are vehicles")));
    let numbered = "id,t,x,y,class\n1,0,0,0,1\n2,0,1,0,2\n";
    let data = read_with(numbered, &ReadOptions::new().kind("2", Kind::Car)).unwrap();
    assert_eq!(only_kinds(&data), [Kind::Person, Kind::Car]);
}

#[test]
fn a_car_that_sumo_samples_seldom_drives_across_the_network() {
    let rows = [0, 1, 2, 3, 4, 5, 105]
        .into_iter()
        .zip(0..)
        .map(|(x, step)| format!("{};a;{x};0\n", 10 * step));
    let data = read(
        "timestep_time;vehicle_id;vehicle_x;vehicle_y\n".to_owned() + &rows.collect::<String>(),
    );
    assert_eq!(place(&data, 0, 55.0), [55.0, 0.0]);
}
