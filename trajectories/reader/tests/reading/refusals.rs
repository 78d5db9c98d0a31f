//! What is ambiguous, too large or of another kind is refused with its cause and the way out.

use throng_trajectory_reader::{
    Error, Geometry, ReadOptions, Setting, Spelling, Trajectories, Unit, limits,
};

use crate::files::{self, at_ten, csv, gzip, read, read_with, table};

fn refusal(bytes: impl AsRef<[u8]>) -> Error {
    read_with(bytes, &at_ten()).unwrap_err()
}

#[test]
fn frames_with_no_rate_are_refused_in_each_callers_own_terms() {
    let error = read_with(csv(), &ReadOptions::new()).unwrap_err();
    assert!(error.message(Spelling::Command).contains("--rate"));
    assert!(error.message(Spelling::Python).contains("rate="));
    assert!(error.to_string().contains("ReadOptions::rate"));
    for rate in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_eq!(
            read_with(csv(), &ReadOptions::new().rate(rate)).unwrap_err().setting(),
            Some(Setting::Rate)
        );
    }
}

#[test]
fn columns_that_are_unnamed_or_ambiguous_are_refused() {
    for (header, cause) in [
        ("", "No header"),
        ("who,when,x,y\n", "`time` or the `frame`"),
        ("id,frame,x,X,y\n", "More than one column"),
    ] {
        let error = refusal(csv().replace("id,frame,x,y\n", header));
        assert!(
            error.setting() == Some(Setting::Columns) && error.to_string().contains(cause),
            "{error}"
        );
    }
    assert_eq!(refusal(csv().replace('.', ",")).setting(), Some(Setting::Columns));
}

#[test]
fn no_unit_means_metres_unless_speeds_would_be_absurd() {
    assert!(read_with(csv(), &at_ten()).unwrap().assumptions()[0].contains("metres"));
    let centimetres = table("id,frame,x,y\n", |id, frame, x, y| {
        format!("{id},{frame},{},{}", x * 100.0, y * 100.0)
    });
    assert_eq!(refusal(&centimetres).setting(), Some(Setting::Unit));
    assert!(read_with(&centimetres, &at_ten().unit(Unit::Metres)).is_ok());
    assert_eq!(refusal(csv().replace("x,y", "x/px,y/px")).setting(), Some(Setting::Unit));
}

#[test]
fn files_of_other_kinds_say_what_they_are() {
    for (bytes, cause) in [
        (&b"\x89HDF\r\n\x1a\n\0\0"[..], "PedPy"),
        (b"", "empty"),
        (b"\x89PNG\r\n\0\0", "binary"),
        (b"Dear reader,\n", "no table"),
        (b"id,frame,x,y\n", "no samples"),
        (files::WKT.as_bytes(), "geometry"),
        (files::NETWORK.as_bytes(), "SUMO network"),
        (files::SCENARIO.as_bytes(), "Vadere scenario"),
        (&gzip(files::jupedsim(2)), "gunzip"),
        (&files::database("CREATE TABLE other (a)"), "not JuPedSim's"),
    ] {
        let message = refusal(bytes).to_string();
        assert!(message.contains(cause), "{message}");
    }
    let absent = Trajectories::read("absent.csv", &at_ten()).unwrap_err();
    assert!(
        absent.io_kind() == Some(std::io::ErrorKind::NotFound)
            && absent.to_string().starts_with("absent.csv: ")
    );
}

#[test]
fn xml_entities_are_never_expanded() {
    let body =
        r#"<fcd-export><timestep time="0"><person id="&a;" x="0" y="0"/></timestep></fcd-export>"#;
    assert!(
        refusal(format!(r#"<!DOCTYPE d [<!ENTITY a "text">]>{body}"#))
            .to_string()
            .contains("entities")
    );
    assert_eq!(read(body).agents()[0].id().to_string(), "&a;");
}

#[test]
fn a_view_in_a_database_is_never_run() {
    let endless = "CREATE VIEW trajectory_data AS WITH RECURSIVE n(frame) AS (SELECT 0 UNION ALL SELECT frame + 1 FROM n)
                   SELECT frame, 1 AS id, 0 AS pos_x, 0 AS pos_y FROM n";
    assert!(refusal(files::database(endless)).to_string().contains("no table `trajectory_data`"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let long = "1".repeat(limits::LINE_BYTES + 1);
    let wide = ",a".repeat(limits::COLUMNS);
    for text in [
        csv() + &long,
        format!("<fcd-export><timestep time=\"{long}\"/></fcd-export>"),
        format!("<fcd-export>{}", "<a>".repeat(limits::NESTING)),
        format!("id,frame,x,y{wide}\n1,0,0,0\n"),
        format!("id,frame,x,y\n{},0,0,0\n", "a".repeat(limits::LABEL_BYTES + 1)),
        "id,frame,x,y\n1,0,1e300,0\n".to_owned(),
        "id,frame,x,y\n1,1e300,0,0\n".to_owned(),
    ] {
        let message = refusal(text).to_string();
        assert!(message.contains("limit"), "{message}");
    }
    let nested = Geometry::from_wkt(&"GEOMETRYCOLLECTION (".repeat(100_000), &read(files::VADERE));
    assert!(nested.unwrap_err().to_string().contains("limit"));
}

#[test]
fn a_gzip_stream_of_nothing_but_comments_is_refused_before_its_end() {
    let megabyte = gzip(format!("#{}\n", "a".repeat(1 << 20)));
    let bomb =
        [gzip(csv()), megabyte.repeat(2 * (limits::BYTES_WITHOUT_DATA >> 20) as usize)].concat();
    assert!(refusal(bomb).to_string().contains("with no data"));
}
