use super::samples::{area, grid, layout, screen, screen_with, seeded};
use super::style::Plain;
use super::*;
use proptest::prelude::*;
use serde_json::{Map, Value, json};

#[test]
fn a_snapshot_has_the_window_without_its_blanks() {
    let snapshot = json!(screen("ab  \n\x1b[48;2;180;238;180mcd\x1b[m").snapshot);
    let window = &snapshot["windows"][0];
    assert_eq!(window["lines"], json!(["ab", "cd"]));
    assert_eq!(window["cursor"], json!({"row": 1, "column": 2}));
    assert_eq!(window["mode-line"], "-UUU:**--F2  work");
    assert_eq!(
        window["highlights"],
        json!([{"row": 1, "text": "cd", "style": "background #b4eeb4"}])
    );
    assert_eq!(
        snapshot["minibuffer"],
        json!({"active": false, "prompt": "", "input": ""})
    );
}

#[test]
fn syntax_colours_and_a_themes_background_are_no_highlights() {
    let layout = Layout {
        plain: Plain {
            style: Style {
                background: 0x242424.into(),
                ..Style::default()
            },
            dark: true,
        },
        ..layout()
    };
    let output = b"\x1b[2;1H\x1b[48;2;36;36;36m\x1b[31mred \x1b[7mchosen";
    let screen = Screen::new(grid(output), &layout, &[]);
    assert_eq!(screen.whole_view().highlighted(None), ["chosen"]);
}

#[test]
fn continued_rows_read_as_one_line_and_the_menu_bar_does_not_count() {
    let screen = screen("0123456789 0123 abc\\\ndef\n日本語日本語日本語\\\\\n語x");
    assert!(
        screen.whole_view().shows("abcdef\n日本")
            && screen.whole_view().shows("日本語語x")
            && screen.whole_view().shows("def ")
            && screen.whole_view().shows("\n0123")
    );
    assert!(!screen.whole_view().shows("Options") && !screen.whole_view().shows("abc\\"));
    assert_eq!(screen.locate("cdef", None), Ok(Point { x: 18, y: 1 }));
    assert_eq!(screen.locate("x", None), Ok(Point { x: 2, y: 4 }));
}

#[test]
fn a_key_is_hidden_even_where_it_wraps() {
    let screen = screen("the key is sk-01234\\\n56789.");
    assert_eq!(
        screen.snapshot.windows[0].lines,
        ["the key is ********\\", "*****."].map(Into::into)
    );
    assert!(!screen.picture.plain().contains("56789"));
}

#[test]
fn a_transcript_is_the_same_for_the_mode_lines_of_emacs_28_and_30() {
    let transcript = |mode_line: &str| {
        let output = format!("\x1b[7;1H{mode_line}");
        Screen::new(grid(output.as_bytes()), &layout(), &[]).transcript(Detail::Styles)
    };
    assert_eq!(
        transcript("-UUU:**--F2  a L1"),
        transcript("-UU-:**-  F2  a   L1")
    );
    assert_ne!(
        transcript("-UUU:**--F2  a L1"),
        transcript("-UUU:----F2  a L1")
    );
}

#[test]
fn changes_are_told_when_they_are_shorter_and_an_error_is_told_again() {
    let mut narrator = Narrator::new(false);
    assert!(narrator.tell(&screen("one")).starts_with("Frame state:\n{"));
    assert_eq!(narrator.tell(&screen("one")), "Frame changes:\n{}");
    for _ in 0..2 {
        assert_eq!(
            narrator.tell(&screen_with("one", &["Boom"])),
            "Frame changes:\n{\"errors\":[\"Boom\"]}"
        );
    }
}

/// Applies a diff as its description says.
fn apply(old: &Map<String, Value>, changes: &Map<String, Value>) -> Value {
    let mut new = old.clone();
    for (name, change) in changes {
        match (name.as_str(), old.get(name), change) {
            (_, _, Value::Null) => drop(new.remove(name)),
            ("minibuffer", Some(Value::Object(old)), Value::Object(change)) => {
                new[name] = apply(old, change)
            }
            ("windows" | "lines", Some(Value::Array(old)), Value::Object(change)) => {
                let length = change
                    .get("length")
                    .map_or(old.len(), |length| length.as_u64().unwrap() as usize);
                let item = |index: usize| match (old.get(index), change.get(&index.to_string())) {
                    (Some(Value::Object(old)), Some(Value::Object(change))) => apply(old, change),
                    (old, change) => change.or(old).unwrap().clone(),
                };
                new[name] = (0..length).map(item).collect();
            }
            _ => drop(new.insert(name.clone(), change.clone())),
        }
    }
    new.into()
}

fn snapshots() -> impl Strategy<Value = Map<String, Value>> {
    let lines = || prop::collection::vec("(a long enough line |)[ab]?", 0..6);
    let window = (lines(), prop::option::of("[hH]"), 0..3).prop_map(|(lines, header, row)| {
        let mut window = json!({"buffer": "a buffer with a name", "lines": lines});
        window["cursor"] = json!({"row": row, "column": 0});
        if let Some(header) = header {
            window["header-line"] = header.into();
        }
        window
    });
    (
        prop::collection::vec(window, 1..4),
        prop::option::of(lines()),
        prop::option::of("[eE]"),
    )
        .prop_map(|(windows, mini, error)| {
            let minibuffer = mini.map_or(
                json!({"active": false}),
                |lines| json!({"active": true, "lines": lines}),
            );
            let parts = [
                ("windows".into(), windows.into()),
                ("minibuffer".into(), minibuffer),
            ];
            parts
                .into_iter()
                .chain(error.map(|error| ("errors".into(), json!([error]))))
                .collect()
        })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_diff_applied_to_the_old_snapshot_gives_the_new_one(
        old in snapshots(),
        new in snapshots(),
    ) {
        prop_assert_eq!(apply(&old, &diff(&old, &new)), Value::from(new));
    }

    #[test]
    fn no_output_and_no_layout_makes_the_reader_panic(
        pieces in prop::collection::vec(prop_oneof![
            prop::collection::vec(any::<u8>(), 0..8),
            "\x1b\\[[0-9;]{0,6}[@A-MPSTXbdmr]|[語é\u{301}\\\\ a\r\n]{1,12}"
                .prop_map(String::into_bytes),
        ], 0..60),
        edges in prop::array::uniform6(0..30_usize),
        selected in 0..4_usize,
    ) {
        let [left, right, text_left, text_right, top, bottom] = edges;
        let bars = Area { header_line: true, tab_line: true, ..area(top, bottom) };
        let area = Area { left, right, text_left, text_right, ..bars };
        let windows = vec![area.clone()];
        let layout = Layout { windows, minibuffer: area, selected, tab_bar: Some(top), ..layout() };
        let screen = Screen::new(grid(&pieces.concat()), &layout, &["aaaaaaaa".into()]);
        let _ = (screen.transcript(Detail::Styles), screen.whole_view().nearest("a語"));
        let _ = (screen.whole_view().highlighted(None), screen.whole_view().cursor_line());
        let _ = (screen.locate("a", None), screen.point_in_body(1, 1, None));
        prop_assert_eq!(screen.picture.rows.len(), 8);
    }
}

#[test]
fn every_line_of_a_transcript_reads_back_as_it_is_written() {
    let Transcript(lines) = screen("\x1b[7ma: b\x1b[m\n\n| window").transcript(Detail::Styles);
    assert_eq!(lines[1].to_string(), "| a: b");
    for line in lines {
        assert_eq!(line.to_string().parse(), Ok(line));
    }
}

#[test]
fn other_text_is_no_line_of_a_transcript() {
    for text in ["windows", "|a", "cursor: row 1", "highlight, inverse", ""] {
        assert!(text.parse::<Line>().is_err(), "{text}");
    }
}

fn transcript_text(screen: &Screen, detail: Detail) -> String {
    let lines: Vec<String> = screen
        .transcript(detail)
        .0
        .iter()
        .map(Line::to_string)
        .collect();
    lines.join("\n")
}

#[test]
fn text_in_its_backgrounds_colour_is_not_shown() {
    let screen = screen("a\x1b[31;41mb\x1b[m\x1b[37mc\x1b[44md");
    assert_eq!(screen.snapshot.windows[0].lines, ["a  d"].map(Into::into));
    assert!(transcript_text(&screen, Detail::Plain).contains("| a  d"));
}

#[test]
fn each_level_of_detail_adds_its_lines() {
    let screen = screen("0123456789 0123 abc\\\n\x1b[1mdef");
    let tells = |detail| {
        let text = transcript_text(&screen, detail);
        (
            text.contains("wraps over 2 rows"),
            text.contains("style, bold: def"),
        )
    };
    let levels = [Detail::Plain, Detail::Styles];
    assert_eq!(levels.map(tells), [(true, false), (true, true)]);
}

#[test]
fn strike_through_lasts_until_the_reset_and_goes_with_bold() {
    let snapshot = screen("a\x1b[9m\x1b[1mm 語\x1b(B\x1b[mb").styled_snapshot();
    assert_eq!(snapshot.windows[0].lines, ["am 語b"].map(Into::into));
    assert_eq!(
        json!(snapshot.windows[0].styles),
        json!([{"row": 0, "text": "m 語", "style": "bold, strike-through"}])
    );
}

#[test]
fn a_change_of_styles_alone_is_mentioned() {
    let mut narrator = Narrator::new(false);
    narrator.tell(&screen("one"));
    assert!(
        narrator
            .tell(&screen("\x1b[1mone"))
            .ends_with("{}\nOnly styles changed; look lists them.")
    );
    assert!(narrator.tell(&screen("\x1b[1mone")).ends_with("{}"));
}

#[test]
fn a_child_frame_on_a_terminal_is_a_window_of_its_own_and_covers_text() {
    let mut layout = layout();
    layout.frames =
        serde_json::from_value(json!([{"edges": [0, 0, 20, 8]}, {"edges": [2, 1, 5, 2]}])).unwrap();
    let floating = serde_json::from_value(json!({"row": 0, "column": 2})).unwrap();
    layout.windows.push(Area {
        frame: 1,
        floating,
        left: 2,
        text_left: 2,
        right: 5,
        text_right: 5,
        ..area(1, 2)
    });
    let snapshot = json!(Screen::new(grid(b"\x1b[2;1HabPOPfg"), &layout, &[]).snapshot);
    assert_eq!(snapshot["windows"][0]["lines"], json!(["ab   fg"]));
    assert_eq!(snapshot["windows"][1]["lines"], json!(["POP"]));
    assert_eq!(snapshot["windows"][1]["floating"]["column"], 2);
}

#[test]
fn a_line_that_has_only_moved_says_where_to() {
    let transcript = |rows: &[&str]| {
        Transcript(
            rows.iter()
                .map(|row| format!("| {row}").parse().unwrap())
                .collect(),
        )
    };
    let listed = |old, new| Change::list(&transcript(old).changes_to(&transcript(new)));
    assert_eq!(
        listed(&["a", "b", "c"], &["c", "a", "b"]),
        ["+ | c  (moved up)", "- | c"]
    );
    assert_eq!(
        listed(&["a", "b", "c"], &["b", "c", "a"]),
        ["- | a", "+ | a  (moved down)"]
    );
    assert_eq!(listed(&["a"], &["b"]), ["- | a", "+ | b"]);
}
