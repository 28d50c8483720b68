use super::*;
use crate::screen::tests::seeded;
use crate::text::indent;
use proptest::prelude::*;

fn load(bytes: impl AsRef<[u8]>) -> Loaded {
    let mut loaded = Loaded::default();
    loaded.add(
        Path::new("/project/specs/a.yaml"),
        Path::new("/project"),
        Ok(bytes.as_ref().to_vec()),
    );
    loaded
}

fn tests(bytes: impl AsRef<[u8]>) -> Vec<Test> {
    let loaded = load(bytes);
    assert_eq!(loaded.errors, [""; 0]);
    loaded
        .groups
        .into_iter()
        .flat_map(|(_, tests)| tests)
        .collect()
}

/// The test with the YAML `keys`, in a group of its own.
pub fn one_test(keys: &str) -> Test {
    tests(format!(
        "group: sample\ntests:\n  -\n{}",
        indent(keys, "    ")
    ))
    .remove(0)
}

#[track_caller]
fn refused(text: &str, place: &str, words: &str) {
    let errors = load(text).errors;
    let expected = |error: &String| {
        error.starts_with(&format!("specs/a.yaml:{place}")) && error.contains(words)
    };
    assert!(errors.iter().any(expected), "{errors:#?}");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "group: sample\ntests:\n  - description: |\n      Type café.\n      Look.\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        format!("# A comment\n---\n{clean}...\n---\n").into_bytes(),
        clean.trim_end().into(),
        clean
            .replace("group", "GROUP")
            .replace("description", "Description")
            .into_bytes(),
        utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{clean}"), u16::to_be_bytes),
        utf16(clean, u16::to_le_bytes),
        clean.chars().map(|c| c as u8).collect(),
    ];
    for variant in variants {
        let test = tests(&variant).remove(0);
        assert_eq!(
            (test.name.as_str(), test.description.as_str()),
            ("llm-test/sample/1", "Type café.\nLook.\n")
        );
    }
}

#[test]
fn text_that_looks_like_a_number_or_a_boolean_is_read_as_typed() {
    let test = tests("group: 1.10\nfiles: {007: 0x10, b: null, c: }\ntests:\n  - name: 1e3\n    description: True\n")
        .remove(0);
    assert_eq!(
        (test.name.as_str(), test.description.as_str()),
        ("llm-test/1-10/1e3", "True")
    );
    assert_eq!(
        test.files(),
        [("007", "0x10"), ("b", "null"), ("c", "")]
            .map(|(a, b)| (a.into(), b.into()))
            .into()
    );
}

#[test]
fn a_test_adds_to_its_group_and_overrides_its_switches() {
    let [first, second] = &tests(
        "x-more: &more {tags: [b], Allow_Eval: on}\ngroup: g\nrequires: one, two\ninit: (a)\ntags: a\nskip: later\n\
         allow-eval: no\ntimeout: 5\ntests:\n  - First.\n  - {description: Second., <<: *more, init: (b), skip: false}\n",
    )[..] else {
        panic!("two tests");
    };
    assert_eq!(
        (first.skip(), first.allow_eval(), first.timeout().as_secs()),
        (Some("later".into()), false, 5)
    );
    assert_eq!(
        (second.skip(), second.allow_eval(), second.init()),
        (None, true, vec!["(a)", "(b)"])
    );
    assert_eq!(
        (second.tags(), second.requires().len()),
        (vec![&"a".to_owned(), &"b".to_owned()], 2)
    );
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
    let tests = tests(
        "group: a\ntests:\n  - One.\n---\ngroup: 2\ntests:\n\n  - name: b\n    description: Two.\n  - |\n    Three.\n",
    );
    let places: Vec<String> = tests
        .iter()
        .map(|test| test.location(Path::new("/project")))
        .collect();
    assert_eq!(
        places,
        ["specs/a.yaml:3:5", "specs/a.yaml:8:5", "specs/a.yaml:10:5"]
    );
}

#[test]
fn each_slip_gets_its_place_and_its_remedy() {
    let test = |keys: &str| format!("group: g\ntests:\n  - description: Look.\n    {keys}\n");
    refused(
        "group: g\ntests:\n  - descripton: Type.\n",
        "3:5",
        "did you mean \"description\"?",
    );
    refused("group: g\ntests:\n\t- Type.\n", "3:1", "YAML needs spaces");
    refused(
        "group: g\ntests:\n  - description: See this: a prompt\n",
        "3:26",
        "put the text in quotes",
    );
    refused(
        "group: g\ntests:\n  - See this one: a prompt\n",
        "3:5",
        "put it in quotes",
    );
    refused(
        "group: g\ntests:\n  - description: \"Type.\n",
        "3:18",
        "never closed",
    );
    refused(
        "group: g\ntests:\n  - description: !important one\n",
        "3:18",
        "YAML tag",
    );
    refused(
        "group: g\ntests:\n  - *scratch* is shown\n",
        "3:",
        "put the text in quotes",
    );
    refused(
        "group: g\ntests:\n  - Type \x1b.\n",
        "3:10",
        "control characters",
    );
    refused(
        "group: g\ntests:\n  - description:\n",
        "3:",
        "`description` is empty",
    );
    refused("group: g\ntests: []\n", "2:8", "one or more tests");
    refused("tests: [One.]\n", "1:1", "`group` is missing");
    refused("```yaml\ngroup: g\n```\n", "1:1", "code fence");
    refused("group:\u{a0}g\ntests: [One.]\n", "1:7", "no-break space");
    refused("# nothing\n", "1:1", "empty");
    refused(&test("description: Again."), "4:5", "given twice");
    refused(
        &test("init: (setq a (list 1)"),
        "4:11",
        "never closed; add a `)`",
    );
    refused(&test("init: (a))"), "4:11", "remove it");
    refused(
        &test(&format!("name: {}", "a".repeat(201))),
        "4:11",
        "200 characters",
    );
    refused(
        &test(&format!("tags: {}", "a ".repeat(101))),
        "4:11",
        "100 names",
    );
    refused(&test("timeout: soon"), "4:14", "needs seconds");
    refused(&test("record: maybe"), "4:13", "true or false");
    refused(&test("mask: '('"), "4:11", "regular expression");
    refused(
        &test("files: {/etc/a: x}"),
        "4:13",
        "inside the child's home",
    );
    refused(
        &test("files: {a/../../b: x}"),
        "4:13",
        "inside the child's home",
    );
}

#[test]
fn text_that_a_hash_would_cut_gets_a_message() {
    refused(
        "group: g\ntests:\n  - See issue #12 in the list.\n",
        "3:14",
        "\"#12 in the list.\"",
    );
    refused(
        "group: g\ntests:\n  - Open the list and\n    type # to comment.\n",
        "4:9",
        "as a comment",
    );
    refused(
        "group: g\ninit: (add-hook 'a #'b)\ntests: [One.]\n",
        "2:19",
        "as a comment",
    );
    let commented = load(
        "group: g # mine\ntests:\n  - Type.  # slow\n  - \"Type #1\" # quoted\n  - |\n    Type #2\n",
    );
    assert_eq!((commented.errors.len(), commented.warnings.len()), (0, 1));
}

#[test]
fn balanced_lisp_may_hold_parentheses_in_strings_characters_and_comments() {
    assert_eq!(
        lisp_syntax::imbalance(r#"(a ?( ?\) ?\C-[ ?" "(\"" b? [c]) ; ("#),
        None
    );
}

#[test]
fn a_file_that_would_grow_without_bound_is_refused() {
    let levels =
        (1..12).map(|n| format!("x-{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)));
    refused(
        &format!("x-0: &a0 [x]\n{}", levels.collect::<String>()),
        "",
        "aliases",
    );
    refused(
        &format!(
            "x-a: &a {}\nx-b: [{}]",
            "a".repeat(100_000),
            "*a, ".repeat(1000)
        ),
        "1:",
        "aliases",
    );
    refused("x-a: &a [*a]\n", "1:", "nested");
    for level in ["[", "[\"]\", ", "- ", "? "] {
        refused(&level.repeat(1_000_000 / level.len()), "1:", "nested");
    }
}

#[test]
fn a_folder_reports_all_its_files_at_once_and_ignores_litter() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    [".#a.yaml", "a.yaml~", "#a.yaml#"]
        .iter()
        .for_each(|name| write(name, ":"));
    assert!(load_folder(folder.path(), folder.path()).errors[0].contains("no .yaml"));
    write("a.yaml", "group: Same\ntests: [One.]");
    write("b.YML", "group: same\ntests: [Two.]");
    write("c.yaml", &"#".repeat((1 << 20) + 1));
    let loaded = load_folder(folder.path(), folder.path());
    assert!(
        loaded.groups.is_empty()
            && loaded.errors[0].starts_with("c.yaml:1:1: the file is larger than 1 MiB")
    );
    assert!(
        loaded.errors[1]
            .starts_with("b.YML:2:9: llm-test/same/1 is also the name of the test at a.yaml:2:9")
    );
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_bytes_make_the_reader_panic(pieces in prop::collection::vec(prop_oneof![
        1 => prop::collection::vec(any::<u8>(), 0..3),
        12 => "group: g\n|tests:\n|  - |(description|init|files|mask|<<): |[-:#&*!|>'\"(?\\\\,\\[\\]{} \n\ta1é~]|---\n| #"
            .prop_map(String::into_bytes),
    ], 0..25)) {
        let loaded = load(pieces.concat());
        prop_assert!(!loaded.groups.is_empty() || !loaded.errors.is_empty());
        prop_assert!(loaded.errors.iter().all(|error| error.starts_with("specs/a.yaml:")));
    }
}
