//! Spec files as a maintainer writes them, with their mistakes.

use super::folder::FileContents;
use super::*;
use crate::step::Fixture;
use crate::text::indent;
use encoding_rs::{ISO_8859_15, KOI8_R};
use proptest::prelude::*;
use screen::samples::seeded;
use std::path::Path;
use std::time::Duration;
use tempfile::TempDir;

fn load(bytes: impl AsRef<[u8]>) -> LoadedSpecs {
    let path = Path::new("/project/specs/a.yaml");
    let contents = FileContents::parse(path, bytes.as_ref(), &|code| {
        code.ends_with('(').then(|| "it is open".into())
    });
    let mut loaded = LoadedSpecs::default();
    loaded.add(contents, path, Path::new("/project"));
    loaded
}

fn tests(bytes: impl AsRef<[u8]>) -> Vec<Test> {
    let loaded = load(bytes);
    assert_eq!(loaded.errors, [""; 0]);
    let groups = loaded.groups.into_iter();
    groups.flat_map(|(_, tests)| tests).collect()
}

/// The test with the YAML `keys`, in a group of its own.
pub fn one_test(keys: &str) -> Test {
    let spec = format!("group: sample\ntests:\n  -\n{}", indent(keys, "    "));
    tests(spec).remove(0)
}

/// A spec whose one test is `entry`, which starts at 3:5.
fn with_entry(entry: &str) -> String {
    format!("group: g\ntests:\n  - {entry}\n")
}

/// A spec whose one test has a description and `keys`, which start at 4:5.
fn with_keys(keys: &str) -> String {
    with_entry(&format!("description: Look.\n    {keys}"))
}

/// The errors of `spec`. Without its limits, the reader would take far too long on some.
#[track_caller]
fn errors_in_time(spec: &str) -> Vec<String> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let spec = spec.to_owned();
    std::thread::spawn(move || sender.send(load(spec).errors));
    let errors = receiver.recv_timeout(Duration::from_secs(20));
    errors.expect("the spec was not read in time")
}

/// Asserts that `spec` has an error that holds `phrase`.
/// `place` is its `line:column`, its line alone, or `*` for anywhere.
#[track_caller]
fn refused(spec: &str, place: &str, phrase: &str) {
    let errors = errors_in_time(spec);
    let start = match place {
        "*" => "specs/a.yaml:".to_owned(),
        _ => format!("specs/a.yaml:{place}:"),
    };
    let is_expected = |error: &String| error.starts_with(&start) && error.contains(phrase);
    assert!(errors.iter().any(is_expected), "{errors:#?}");
}

const CLEAN: &str = "group: sample\ntests:\n  - description: |\n      Type café.\n      Look.\n";

#[track_caller]
fn reads_as_clean(bytes: impl AsRef<[u8]>) {
    let test = tests(bytes).remove(0);
    assert_eq!(test.name, "llm-test/sample/1");
    assert_eq!(test.description, "Type café.\nLook.\n");
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn line_ends_make_no_difference() {
    reads_as_clean(CLEAN.replace('\n', "\r\n"));
    reads_as_clean(CLEAN.replace('\n', "\r"));
    reads_as_clean(CLEAN.trim_end());
}

#[test]
fn document_markers_make_no_difference() {
    reads_as_clean(format!("# A comment\n---\n{CLEAN}...\n---\n"));
}

#[test]
fn the_case_of_keys_makes_no_difference() {
    reads_as_clean(CLEAN.replace("group", "GROUP").replace("desc", "Desc"));
}

#[test]
fn utf8_and_marked_utf16_are_read() {
    let marked = format!("\u{feff}{CLEAN}");
    reads_as_clean(&marked);
    reads_as_clean(utf16(&marked, u16::to_le_bytes));
    reads_as_clean(utf16(&marked, u16::to_be_bytes));
}

#[test]
fn any_other_encoding_is_refused_at_its_line() {
    let refusal =
        |place| format!("specs/a.yaml:{place}: this is not valid UTF-8; save the file as UTF-8");
    for (encoding, text) in [(ISO_8859_15, "Type €."), (KOI8_R, "Type привет.")] {
        let spec = with_entry(text);
        for spec in [spec.replace('\n', "\r"), spec] {
            assert_eq!(load(encoding.encode(&spec).0).errors, [refusal("3:10")]);
        }
    }
    let unmarked = utf16(&with_entry("Type a."), u16::to_le_bytes);
    assert_eq!(load(unmarked).errors, [refusal("1:2")]);
}

#[test]
fn bytes_that_belie_the_byte_order_mark_are_refused() {
    let errors = load(b"\xef\xbb\xbfgroup: caf\xe9\n").errors;
    let expected = "specs/a.yaml:1:11: this is not valid UTF-8; save the file as UTF-8";
    assert_eq!(errors, [expected]);
}

#[test]
fn utf32_is_refused() {
    let marked = format!("\u{feff}{CLEAN}");
    for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        let bytes: Vec<u8> = marked.chars().map(u32::from).flat_map(to_bytes).collect();
        assert_ne!(load(bytes).errors, [""; 0]);
    }
}

#[test]
fn text_that_looks_like_a_number_or_a_boolean_is_read_as_typed() {
    let test = tests("group: 1.10\ntests:\n  - name: 1e3\n    description: True\n").remove(0);
    assert_eq!(test.name, "llm-test/1-10/1e3");
    assert_eq!(test.description, "True");
}

#[test]
fn the_names_and_texts_of_files_are_read_as_typed() {
    let test = one_test("description: Look.\nfiles: {007: 0x10, b: null, c: }");
    let files = [("007", "0x10"), ("b", "null"), ("c", "")];
    let files = files.map(|(name, text)| (name.into(), Fixture::Text(text.into())));
    assert_eq!(test.files(), files.into());
}

/// A test with no options of its own, and one with some, in a group that has many.
fn plain_and_customized() -> [Test; 2] {
    let spec = "
x-more: &more {tags: [b], Allow_Eval: on}
group: g
requires: one, two
init: (a)
tags: a
skip: later
allow-eval: no
timeout: 5
tests:
  - First.
  - {description: Second., <<: *more, init: (b), skip: false}
";
    tests(spec).try_into().unwrap()
}

#[test]
fn a_test_inherits_its_groups_options() {
    let [plain, _] = plain_and_customized();
    assert_eq!(plain.skip().as_deref(), Some("later"));
    assert!(!plain.allow_eval());
    assert_eq!(plain.timeout(), Duration::from_secs(5));
}

#[test]
fn a_test_overrides_its_groups_switches() {
    let [_, customized] = plain_and_customized();
    assert_eq!(customized.skip(), None);
    assert!(customized.allow_eval());
}

#[test]
fn a_test_adds_to_its_groups_lists() {
    let [_, customized] = plain_and_customized();
    assert_eq!(customized.init(), vec!["(a)", "(b)"]);
    assert_eq!(customized.tags(), ["a", "b"]);
    assert_eq!(customized.requires(), ["one", "two"]);
}

#[test]
fn names_keep_the_letters_of_any_script() {
    assert_eq!(
        ["Auto Fill: C++", "U\u{308}ber", "日本語 2", "हिन्दी"].map(slug),
        ["auto-fill-c-", "über", "日本語-2", "हिन्दी"]
    );
}

#[test]
fn a_test_knows_where_it_starts() {
    let spec = "\
group: a
tests:
  - One.
---
group: 2
tests:

  - name: b
    description: Two.
  - |
    Three.
";
    let location = |test: &Test| test.location(Path::new("/project/specs"));
    let locations: Vec<String> = tests(spec).iter().map(location).collect();
    assert_eq!(locations, ["a.yaml:3:5", "a.yaml:8:5", "a.yaml:10:5"]);
}

#[test]
fn a_failure_can_be_expected_on_some_versions_only() {
    let fails_on = |keys: &str, version: &str| {
        let test = one_test(&format!("description: Look.\nexpected-failure: {keys}"));
        test.on_emacs(crate::step::Version::parse(version).as_ref())
            .expected_failure
    };
    let range = "{min-emacs: 28.2, max-emacs: 29}";
    let verdicts = ["28.1", "28.2", "29.4", "30.1"].map(|version| fails_on(range, version));
    assert_eq!(verdicts, [false, true, true, false]);
    assert!(fails_on("true", "30.1") && !fails_on("false", "30.1"));
    refused(
        &with_keys("expected-failure: {max-emcs: 28}"),
        "4:24",
        "max-emacs",
    );
    refused(&with_keys("expected-failure: {}"), "4:23", "needs true");
}

#[test]
fn a_misspelt_key_gets_a_suggestion() {
    let spec = with_entry("descripton: Type.");
    refused(&spec, "3:5", "did you mean \"description\"?");
}

#[test]
fn a_key_cannot_be_given_twice() {
    refused(&with_keys("description: Again."), "4:5", "given twice");
}

#[test]
fn text_that_yaml_takes_for_syntax_gets_advice_on_quotes() {
    for (entry, place, phrase) in [
        ("description: See this: a prompt", "3:26", "text in quotes"),
        ("See this one: a prompt", "3:5", "put it in quotes"),
        ("description: \"Type.", "3:18", "never closed"),
        ("description: !important one", "3:18", "YAML tag"),
        ("*scratch* is shown", "3", "put the text in quotes"),
    ] {
        refused(&with_entry(entry), place, phrase);
    }
}

#[test]
fn stray_characters_are_named() {
    refused("group: g\ntests:\n\t- Type.\n", "3:1", "YAML needs spaces");
    refused("```yaml\ngroup: g\n```\n", "1:1", "code fence");
    refused("group:\u{a0}g\ntests: [One.]\n", "1:7", "no-break space");
    refused(&with_entry("Type \x1b."), "3:10", "control characters");
}

#[test]
fn a_group_without_tests_is_a_start_with_that_set_up() {
    let folder = tempfile::tempdir().unwrap();
    let text = "group: a\ninit: (one)\n---\ngroup: a\ntests: [Look.]\n---\ngroup: a\ninit: (two)\n";
    std::fs::write(folder.path().join("a.yaml"), text).unwrap();
    let loaded = load_folder(folder.path(), folder.path(), &|_| None);
    let starts = loaded.starts.iter().map(|start| {
        let init = SetUpData::of(start).group["init"].clone();
        format!("{} {init}", start.name)
    });
    assert_eq!(
        Vec::from_iter(starts),
        [r#"llm-test/a "(one)""#, r#"llm-test/a~2 "(two)""#]
    );
    assert_eq!((loaded.groups.len(), loaded.errors.len()), (1, 0));
}

#[test]
fn what_is_missing_is_named() {
    refused(&with_entry("description:"), "3", "`description` is empty");
    refused("group: g\ntests: []\n", "2:8", "one or more tests");
    refused("tests: [One.]\n", "1:1", "`group` is missing");
    refused("group: g\nsetup: Look.\n", "1:1", "`tests` is missing");
    refused("# nothing\n", "1:1", "empty");
}

#[test]
fn unbalanced_lisp_is_refused_at_its_place() {
    refused(
        &with_keys("init: (setq a ("),
        "4:11",
        "unbalanced: it is open",
    );
}

#[test]
fn names_are_limited_in_length_and_number() {
    let long_name = format!("name: {}", "a".repeat(201));
    refused(&with_keys(&long_name), "4:11", "200 characters");
    let many_tags = format!("tags: {}", "a ".repeat(101));
    refused(&with_keys(&many_tags), "4:11", "100 names");
}

#[test]
fn a_wrong_value_is_told_what_its_key_needs() {
    refused(&with_keys("timeout: soon"), "4:14", "needs seconds");
    refused(&with_keys("record: maybe"), "4:13", "true or false");
    refused(&with_keys("mask: '('"), "4:11", "regular expression");
}

#[test]
fn files_stay_inside_the_childs_home() {
    for keys in ["files: {/etc/a: x}", "files: {a/../../b: x}"] {
        refused(&with_keys(keys), "4:13", "inside the child's home");
    }
}

#[test]
fn text_that_a_hash_would_cut_is_refused() {
    let one_line = with_entry("See issue #12 in the list.");
    refused(&one_line, "3:14", "\"#12 in the list.\"");
    let folded = with_entry("Open the list and\n    type # to comment.");
    refused(&folded, "4:9", "as a comment");
    let lisp = "group: g\ninit: (add-hook 'a #'b)\ntests: [One.]\n";
    refused(lisp, "2:19", "as a comment");
}

#[test]
fn a_comment_that_looks_meant_gets_a_warning_at_most() {
    let spec = r#"
group: g # mine
tests:
  - Type.  # slow
  - "Type #1" # quoted
  - |
    Type #2
"#;
    let loaded = load(spec);
    assert_eq!(loaded.errors, [""; 0]);
    assert_eq!(loaded.warnings.len(), 1);
}

#[test]
fn aliases_cannot_expand_to_countless_values() {
    let mut spec = "x-0: &a0 [x]\n".to_owned();
    for level in 1..12 {
        let aliases = format!("*a{}, ", level - 1).repeat(9);
        spec += &format!("x-{level}: &a{level} [{aliases}]\n");
    }
    refused(&spec, "*", "aliases");
}

#[test]
fn aliases_cannot_expand_to_huge_text() {
    let text = "a".repeat(100_000);
    let aliases = "*a, ".repeat(1000);
    refused(&format!("x-a: &a {text}\nx-b: [{aliases}]"), "1", "aliases");
}

#[test]
fn an_alias_cannot_hold_itself() {
    refused("x-a: &a [*a]\n", "1", "nested");
}

#[test]
fn deep_nesting_is_refused_quickly() {
    for level in ["[", "[\"]\", ", "- ", "? "] {
        refused(&level.repeat(1_000_000 / level.len()), "1", "nested");
    }
}

/// Loads a folder that has `files`, each a name and a text.
fn load_files(files: &[(&str, &str)]) -> LoadedSpecs {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    load_folder(folder.path(), folder.path(), &|_| None)
}

#[test]
fn an_editors_temporary_files_are_no_specs() {
    let names = [".#a.yaml", "a.yaml~", "#a.yaml#", "#a.yaml", "~$a.yaml"];
    let errors = load_files(&names.map(|name| (name, ":"))).errors;
    assert!(errors[0].contains("no .yaml"), "{errors:#?}");
}

#[test]
fn a_folder_reports_all_its_files_at_once_and_gives_no_groups() {
    let loaded = load_files(&[("a.yaml", ""), ("b.yaml", CLEAN), ("c.yaml", "")]);
    assert_eq!(loaded.errors.len(), 2);
    assert!(loaded.groups.is_empty());
}

#[test]
fn a_huge_file_is_refused() {
    let errors = load_files(&[("a.yaml", &"#".repeat((1 << 20) + 1))]).errors;
    let expected = "a.yaml:1:1: the file is larger than 1 MiB";
    assert!(errors[0].starts_with(expected), "{errors:#?}");
}

#[test]
fn two_tests_cannot_have_one_name() {
    let first = ("a.yaml", "group: Same\ntests: [One.]");
    let second = ("b.YML", "group: same\ntests: [Two.]");
    let errors = load_files(&[first, second]).errors;
    let expected = "b.YML:2:9: llm-test/same/1 is also the name of the test at a.yaml:2:9";
    assert!(errors[0].starts_with(expected), "{errors:#?}");
}

/// Mostly pieces of a spec and YAML's punctuation, and now and then any bytes.
fn piece_of_file() -> impl Strategy<Value = Vec<u8>> {
    let yaml = concat!(
        "group: g\n|tests:\n|  - |(description|init|files|mask|<<): |---\n| #|",
        "[-:#&*!|>'\"(?\\\\,\\[\\]{} \n\ta1é~]",
    );
    prop_oneof![
        1 => prop::collection::vec(any::<u8>(), 0..3),
        12 => yaml.prop_map(String::into_bytes),
    ]
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_bytes_make_the_reader_panic(pieces in prop::collection::vec(piece_of_file(), 0..25)) {
        let loaded = load(pieces.concat());
        prop_assert!(loaded.groups.len() + loaded.starts.len() + loaded.errors.len() > 0);
        prop_assert!(loaded.errors.iter().all(|error| error.starts_with("specs/a.yaml:")));
    }
}

#[test]
fn files_may_be_folders_and_bytes() {
    let files =
        one_test("description: x\nfiles: {a/: , b: !!binary AAEC, c: '!!binary AAEC'}").files();
    let bytes = Fixture::Bytes {
        bytes: [0, 1, 2].into(),
        executable: false,
    };
    let wanted = [
        Fixture::Folder,
        bytes,
        Fixture::Text("!!binary AAEC".into()),
    ];
    assert_eq!(Vec::from_iter(files.into_values()), wanted);
}

#[test]
fn a_wrong_value_for_the_childs_world_is_refused() {
    for (keys, place, words) in [
        ("width: 5", "4:12", "from 20 to 500"),
        ("now: 2031-02-29 09:00", "4:10", "as in 2031-03-04 09:00"),
        ("min-emacs: new", "4:16", "a version"),
        ("env: {A B: c}", "4:11", "no name for a variable"),
        ("env: {HOME: c}", "4:11", "cannot be changed"),
        ("files: {a/: text}", "4:17", "is a folder"),
        ("files: {a: !!binary é}", "4:16", "base64"),
        ("copy: {a: absent}", "4:15", "\"absent\" cannot be copied"),
    ] {
        refused(&with_keys(keys), place, words);
    }
}

#[test]
fn skip_with_a_lisp_form_points_to_min_emacs() {
    let warnings = load(with_keys("skip: (< emacs-major-version 29)")).warnings;
    assert!(
        warnings[0].starts_with("specs/a.yaml:4:11: warning") && warnings[0].contains("min-emacs")
    );
}

#[test]
fn a_copied_tree_keeps_only_the_links_that_stay_inside_it() {
    let folder = tempfile::tempdir().unwrap();
    let tree = folder.path().join("tree");
    std::fs::create_dir_all(tree.join("inner")).unwrap();
    std::fs::write(folder.path().join("outside"), "text").unwrap();
    let links = [
        ("inner/top", ".."),
        ("out", "../outside"),
        ("round", "inner/top/../outside"),
    ];
    for (name, target) in links {
        std::os::unix::fs::symlink(target, tree.join(name)).unwrap();
    }
    let copied = copy::read(&tree).unwrap().fixtures;
    assert_eq!(copied["inner/top"], Fixture::Link("..".into()));
    for name in ["out", "round"] {
        assert!(matches!(&copied[name], Fixture::Bytes { bytes, .. } if **bytes == *b"text"));
    }
}

#[test]
fn a_tree_past_the_limits_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let large = std::fs::File::create(folder.path().join("large")).unwrap();
    large.set_len(1 << 40).unwrap();
    assert!(matches!(
        copy::read(folder.path()),
        Err(copy::CopyError::TooLarge)
    ));
    large.set_len(0).unwrap();
    std::os::unix::fs::symlink(folder.path(), folder.path().join("itself")).unwrap();
    assert!(matches!(
        copy::read(folder.path()),
        Err(copy::CopyError::TooLarge)
    ));
}
