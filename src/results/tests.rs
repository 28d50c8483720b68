use super::{Library, Survey};
use serde_json::json;
use std::path::Path;

/// The library of `text`, with a mutant for each of `places` that makes it `nil`. Its last
/// line defines what its second character names.
fn library(text: &str, places: &[(usize, usize)]) -> Option<Library> {
    let mutant = |(start, end): &(usize, usize)| {
        let kind = "drop a form";
        json!({"start": start, "end": end, "replacement": "nil", "kind": kind, "place": 0})
    };
    let mutants = Vec::from_iter(places.iter().map(mutant));
    let last = text.rfind('\n').map_or(0, |at| text[..=at].chars().count());
    let name = text.chars().nth(last + 1);
    let definitions = [json!({"name": name, "start": last, "end": text.chars().count()})];
    let survey =
        json!({"text": text, "places": places, "mutants": mutants, "definitions": definitions});
    let survey: Survey = serde_json::from_value(survey).unwrap();
    Library::new(Path::new("a.el"), survey, 7)
}

#[test]
fn positions_count_characters() {
    let library = library("é\n(ü (a))", &[(5, 8)]).unwrap();
    let mutant = &library.mutants[0];
    let start = library.position(mutant.range.start);
    assert_eq!((start.line, start.column), (2, 4));
    assert_eq!(&*library.text_with(mutant), "é\n(ü nil)");
}

#[test]
fn a_survey_with_a_position_outside_its_text_is_refused() {
    assert!(library("(a)", &[(0, 4)]).is_none());
}

#[test]
fn counters_nest_and_touch() {
    let library = library("(f(a)(b))", &[(0, 9), (2, 5), (5, 8)]).unwrap();
    assert_eq!(
        library
            .counting_text()
            .replace("llm-test-probe--reach ", ""),
        "(progn (7) (f(progn (8) (a))(progn (9) (b))))"
    );
}

#[test]
fn a_rank_outlives_an_edit_elsewhere() {
    let rank = |text, place| library(text, &[place]).unwrap().mutants[0].rank;
    assert_eq!(rank("(f (a))", (3, 6)), rank("(g)\n(f (a))", (7, 10)));
    assert_ne!(rank("(f (a))", (3, 6)), rank("(g (a))", (3, 6)));
}
