//! Rows far below the header, which are read in batches, follow the same rules as the first ones.

use throng_trajectory_reader::Trajectories;

use crate::files::{at_ten, gzip, read_with};

const FRAMES: usize = 30_000;

fn read(bytes: impl AsRef<[u8]>) -> Trajectories {
    read_with(bytes, &at_ten()).unwrap()
}

/// One person's walk, with a note in each row.
fn long_table(row: impl Fn(usize, f64) -> String) -> String {
    let rows = (0..FRAMES).map(|frame| row(frame, frame as f64 / 8.0) + "\n");
    "id,frame,x,y,note\n".to_owned() + &String::from_iter(rows)
}

fn assert_same_samples(data: &Trajectories, expected: &Trajectories) {
    assert_eq!(data.agents().len(), 1);
    assert!(data.times() == expected.times() && data.positions() == expected.positions());
}

#[test]
fn a_long_table_gives_one_result_however_it_was_saved() {
    let clean = long_table(|frame, x| format!("1,{frame},{x},0.5,a"));
    let expected = read(&clean);
    assert_eq!(expected.times().len(), FRAMES);
    assert_eq!(expected.positions()[FRAMES - 1].x - expected.positions()[0].x, 29_999.0 / 8.0);
    let variants = [
        clean.replace(',', ";").replace('.', ",").into_bytes(),
        clean.replace(',', " \t ").into_bytes(),
        clean.replace(',', " , ").replace('\n', "\r\n\r\n# 1,2,3,4,5\r\n").into_bytes(),
        long_table(|frame, x| format!("\"1\",{frame},\"{x}\",0.5,a")).into_bytes(),
        // The middle line of this note would be a whole row by itself.
        long_table(|frame, x| match frame {
            ..1_000 => format!("1,{frame},{x},0.5,a"),
            _ => format!("1,{frame},{x},0.5,\"a\n2,0,0,0,b\nc\""),
        })
        .into_bytes(),
        gzip(&clean),
    ];
    for variant in variants {
        let data = read(variant);
        assert_same_samples(&data, &expected);
        assert!(data.warnings().is_empty(), "{:?}", data.warnings());
    }
}

#[test]
fn a_bad_row_late_in_a_long_table_is_dropped_and_its_line_is_named() {
    let text = long_table(|frame, x| match frame {
        10_000 => format!("1,{frame},nan,0.5,a"),
        15_000 => format!("1,soon,{x},0.5,a"),
        20_000 => format!("1,{frame},{x},0.5,a,b"),
        25_000 => format!(",{frame},{x},0.5,a"),
        _ => format!("1,{frame},{x},0.5,a"),
    });
    let data = read(text + "1,30000,37");
    assert_eq!(data.times().len(), FRAMES - 4);
    assert_eq!(
        data.warnings(),
        [
            "Dropped 1 row with a missing or unreadable position, at line 10002.",
            "Dropped 1 row with a missing or unreadable time, at line 15002.",
            "Dropped 1 row with too few or too many cells, at line 20002.",
            "Dropped 1 row with no id, at line 25002.",
            "Dropped 1 row with its end cut short, at line 30002.",
        ]
    );
}
