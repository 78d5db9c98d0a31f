//! A table gives the same result however it was saved.

use throng_trajectory_reader::{ReadOptions, Table, Trajectories, Unit, Values};

use crate::files::{assert_is_the_walk, at_ten, csv, gzip, place, read, read_with, table, walk};

#[test]
fn every_way_of_saving_a_table_gives_the_clean_files_result_with_no_warning() {
    let clean = csv();
    let (header, rows) = clean.split_once('\n').unwrap();
    let centimetres = |header| {
        table(header, |id, frame, x, y| format!("{id},{frame},{},{}", x * 100.0, y * 100.0))
    };
    let variants = [
        ("semicolons and decimal commas", clean.replace(',', ";").replace('.', ",")),
        ("tabs", clean.replace(',', "\t")),
        ("runs of tabs", clean.replace(',', "\t\t")),
        ("bars", clean.replace(',', " | ")),
        ("aligned with decimal commas", clean.replace(',', "   ").replace('.', ",")),
        ("capitals", clean.to_uppercase()),
        ("a byte-order mark and CRLF", format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
        ("carriage returns", clean.replace('\n', "\r")),
        ("blank and comment lines", clean.replace('\n', "\n\n# a \"note\n,,,\n")),
        ("a NUL", format!("# \0\n{clean}")),
        ("a title", format!("Run 3, 2 people, 1 door\nsep=,\n{clean}")),
        ("a row of units", centimetres("id,frame,x,y\n,-,[cm],[cm]\n")),
        ("units in names", centimetres("Track ID,Frame,X (cm),y_cm\n")),
        ("unsorted", format!("{header}\n{}\n", Vec::from_iter(rows.lines().rev()).join("\n"))),
        ("no last line ending", clean.trim_end().to_owned()),
        ("trailing separators", clean.replace('\n', ",\n")),
        (
            "ids as floats",
            table("id,frame,x,y\n", |id, frame, x, y| format!("{id}.0,{frame}.0,{x:e},{y:+}")),
        ),
        (
            "an index",
            table(",id,frame,x,y\n", |id, frame, x, y| {
                format!("{},{id},{frame},{x},{y}", 2 * frame + id)
            }),
        ),
        (
            "tuples",
            table("Step,AgentID,pos\n", |id, frame, x, y| format!("{frame},{id},\"({x}, {y})\"")),
        ),
        (
            "arrays",
            table("Step,AgentID,pos\n", |id, frame, x, y| format!("{frame},{id},[ {x}  {y} ]")),
        ),
        (
            "numpy's tuples",
            table("Step,AgentID,pos\n", |id, frame, x, y| {
                format!("{frame},{id},\"(np.float64({x}), np.float64({y}))\"")
            }),
        ),
        (
            "quoted decimal commas",
            table("id,frame,x,y\n", |id, frame, x, y| {
                format!("{id},{frame},\"{x}\",\"{y}\"").replace('.', ",")
            }),
        ),
        (
            "a cell of two lines",
            table("id,note,frame,x,y\n", |id, frame, x, y| {
                format!("{id},\"one\ntwo\",{frame},{x},{y}")
            }),
        ),
    ];
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let binary = [
        ("UTF-16", utf16),
        ("gzip", gzip(&clean)),
        ("Latin-1", [b"# J\xfclich\n", clean.as_bytes()].concat()),
    ];
    for (name, bytes) in
        variants.map(|(name, text)| (name, text.into_bytes())).into_iter().chain(binary)
    {
        let data = read_with(bytes, &at_ten()).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_is_the_walk(&data, name);
        assert_eq!(data.warnings(), [""; 0], "{name}");
    }
}

#[test]
fn rows_that_cannot_be_used_are_dropped_with_a_warning_that_says_where() {
    let missing = "Dropped 1 row with a missing or unreadable position, at line 42.";
    let cut = "Dropped 1 row with its end cut short, at line 42.";
    for (line, warning) in [
        ("1,20,,\n", missing),
        ("1,20,NaN,inf\n", missing),
        (",20,1,1\n", "Dropped 1 row with no id, at line 42."),
        ("1,20,2,5,1,5\n", "Dropped 1 row with too few or too many cells, at line 42."),
        ("1,19,9.000,9.000\n", "Dropped 1 row that repeats an earlier row's id and time."),
        (
            "Total,380,47.500,80.000\n",
            "Dropped 1 row with a total or a mean in place of an id, at line 42.",
        ),
        ("1,20,2.5", cut),
        ("1,20,2.500,1", cut),
        ("1,20,\"2.5\n", cut),
    ] {
        let data = read_with(csv().replace('\n', "\r\n") + line, &at_ten()).unwrap();
        assert_is_the_walk(&data, line);
        assert_eq!(data.warnings(), [warning]);
    }
}

#[test]
fn a_stray_quote_costs_only_its_own_row() {
    let data = read_with(csv().replace("1,3,0.375", "1,3,\"0.375"), &at_ten()).unwrap();
    assert_eq!(data.times().len(), 39);
}

#[test]
fn a_missing_cell_between_spaces_does_not_shift_the_others() {
    let text = table("id frame x y z\n", |id, frame, x, y| format!("{id} {frame} {x} {y} 1.7"))
        + "1 20 2.5 1.7\n";
    assert_is_the_walk(&read_with(text, &at_ten()).unwrap(), "a missing y");
}

#[test]
fn a_gzip_stream_that_is_cut_short_is_read_as_far_as_it_goes() {
    let whole = gzip(csv());
    let data = read_with(&whole[..whole.len() - 8], &at_ten()).unwrap();
    assert_is_the_walk(&data, "no checksum");
    assert!(data.warnings()[0].contains("cut short"));
}

#[test]
fn named_columns_replace_a_header_or_stand_for_a_missing_one() {
    let options = at_ten().unit(Unit::Millimetres).columns(["frame", "-", "id", "y", "x"]);
    for header in ["", "a b c d e f\n", "0 1 2 3 4 5\n"] {
        let text =
            table(header, |id, frame, x, y| format!("{frame} 7 {id} {} {} 9.5", y * 1e3, x * 1e3));
        let data = read_with(text, &options).unwrap();
        assert_is_the_walk(&data, header);
        assert!(data.columns().is_empty());
    }
}

#[test]
fn thousands_are_told_from_decimals_by_the_files_other_numbers() {
    for text in
        ["id;t;x;y\n1;0;1.234,5;0\n1;1,5;1.235;0\n", "id;t;x;y\n1;0;1,234.5;0\n1;1.5;1,235;0\n"]
    {
        assert_eq!([0.0, 1.5].map(|time| place(&read(text), 0, time)[0]), [1234.5, 1235.0]);
    }
}

#[test]
fn times_may_be_clock_times_dates_or_milliseconds() {
    for (name, first, last, seconds) in [
        ("time", "1:00:00:00", "1:00:00:01.5", 86_400.0),
        ("time", "2024-02-29T12:00:00Z", "2024-02-29 13:00:01.5+01:00", 1_709_208_000.0),
        ("timestamp", "1709208000000", "1709208001500", 1_709_208_000.0),
        ("timestamp_ms", "2000", "3500", 2.0),
    ] {
        assert_eq!(
            read(format!("id,{name},x,y\na,{first},0,0\na,{last},1,0\n")).span(),
            (seconds, seconds + 1.5)
        );
    }
}

#[test]
fn an_extra_column_is_found_by_its_name_as_written() {
    let data = read("id,t,x,y,Speed (m/s),wait_s,wait_ms\na,0,0,0,1,2,3\n");
    let names = ["Speed (m/s)", "wait_s", "wait_ms", "speed (km/h)"];
    let found = names.map(|name| data.column(name).and_then(|column| column.number(0)));
    assert_eq!(found, [Some(1.0), Some(2.0), Some(3.0), None]);
}

#[test]
fn extra_columns_hold_numbers_or_texts_and_follow_their_rows() {
    let data = read("id,t,x,y,v [m/s],state\nb,1,0,0,NA,7\na,0,0,0,1.5,\nb,0,0,0,2,\"w\x1b[0m\"\n");
    let (speed, state) = (data.column("V").unwrap(), data.column("state").unwrap());
    assert_eq!(
        (speed.unit(), [0, 1, 2].map(|sample| speed.number(sample))),
        (Some("m/s"), [Some(1.5), Some(2.0), None])
    );
    let expected = Values::Categories {
        codes: vec![Values::MISSING, 1, 0],
        labels: vec!["7".into(), "w [0m".into()],
    };
    assert_eq!(state.values(), &expected);
}

#[test]
fn columns_in_memory_are_read_as_a_file_is() {
    let table = Table::new()
        .texts("AgentID", walk().map(|(id, ..)| id.to_string()))
        .integers("Step", Vec::from_iter(walk().map(|(_, frame, ..)| frame.into())))
        .numbers("x", Vec::from_iter(walk().map(|(.., x, _)| x)))
        .numbers("y", Vec::from_iter(walk().map(|(.., y)| y)));
    assert_is_the_walk(&Trajectories::from_table(&table, &at_ten()).unwrap(), "a table");
    assert!(Trajectories::from_table(&table, &ReadOptions::new()).is_err());
    let ragged = Trajectories::from_table(&table.numbers("v", vec![1.0]), &at_ten());
    assert!(ragged.unwrap_err().to_string().contains("`v` has 1 values and `AgentID` has 40"));
}
