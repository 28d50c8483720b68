use super::files::{JUNIT_FILE, PAGE_FILE, RESULTS_FILE};
use super::*;
use crate::atomic;
use crate::driver::tests::after;
use crate::results::{StepSource, TestResult};
use crate::spec::tests::one_test;
use crate::step::tests::typed;
use crate::step::{Log, Outcome, Stop, Usage};
use serde_json::Value;
use std::path::{Path, PathBuf};

const HOSTILE: &str = "</script><b a=\"&\">\x1b[31m\nRan 1 tests";

fn result(keys: &str, outcome: Outcome) -> TestResult {
    let usage = Usage {
        input: 100,
        cached: 40,
        output: 7,
    };
    let result = TestResult::new(one_test(&format!("description: Look.\n{keys}")), outcome);
    TestResult {
        log: Some(Log {
            duration: Default::default(),
            ..after([typed("<i>")]).close()
        }),
        source: StepSource::Live {
            suggestions: Vec::new(),
        },
        usage,
        ..result
    }
}

fn reporter(directory: &str, report_folder: Option<PathBuf>) -> Reporter {
    Reporter::new(&ReportOptions {
        directory: directory.into(),
        report_folder,
        ..ReportOptions::default()
    })
}

fn written(name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut reporter = reporter("/project", Some(folder.path().join("out")));
    reporter.add(result("", Outcome::Passed("Fine.".into())));
    reporter.add(result("name: b", Outcome::Failed(HOSTILE.into())));
    reporter.add(result(
        "name: c\nexpected-failure: true",
        Outcome::Error(Stop::DeadChild("Dead.".into())),
    ));
    reporter.add(result(
        "name: d\nexpected-failure: true",
        Outcome::Failed("Known.".into()),
    ));
    reporter.add(TestResult::new(
        one_test("name: e\ndescription: Later."),
        Outcome::Skipped("Later.".into()),
    ));
    let summary = reporter.close();
    assert!(summary.starts_with(
        "llm-test: 0 replayed, 4 live, 0 drifted, 428 tokens (400 in, of them 160 cached; 28 out)"
    ));
    assert!(summary.ends_with("out/index.html"));
    std::fs::read_to_string(folder.path().join("out").join(name)).unwrap()
}

#[test]
fn only_the_place_of_a_failure_starts_a_line_and_no_escape_reaches_the_terminal() {
    let account = reporter("/project", None)
        .add(result("", Outcome::Failed(HOSTILE.into())))
        .message
        .unwrap();
    assert!(
        account.starts_with("specs/a.yaml:4:5: llm-test/sample/1 failed\n")
            && !account.contains('\x1b')
    );
    assert!(
        account
            .lines()
            .skip(1)
            .all(|line| line.is_empty() || line.starts_with(' '))
    );
    assert!(!account.contains("1. type-text") && account.contains("| <i>"));
}

#[test]
fn results_json_still_holds_all_that_format_1_promised() {
    let read = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let (sample, now) = (
        read(include_str!("../../test/formats/results-1.json")),
        read(&written("results.json")),
    );
    assert_eq!(
        (&now["format"], now["tests"].as_array().unwrap().len()),
        (&sample["format"], 5)
    );
    for (index, test) in sample["tests"].as_array().unwrap().iter().enumerate() {
        test.as_object()
            .unwrap()
            .iter()
            .for_each(|(name, value)| assert_eq!(&now["tests"][index][name], value));
    }
}

#[test]
fn junit_is_well_formed_and_tells_failures_from_errors() {
    let xml = written("junit.xml");
    let mut reader = quick_xml::Reader::from_str(&xml);
    let mut names = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(tag) => names.push(tag.name().as_ref().to_owned()),
            quick_xml::events::Event::Eof => break,
            _ => {}
        }
    }
    let count = |name: &str| names.iter().filter(|other| *other == name).count();
    assert_eq!(
        ["testcase", "failure", "error", "skipped", "b"].map(count),
        [5, 1, 1, 1, 0]
    );
    assert!(!xml.contains('\x1b'));
}

#[test]
fn the_page_holds_no_markup_from_a_test() {
    let html = written("index.html");
    assert_eq!(
        (
            html.matches("</script>").count(),
            html.matches("<i>").count()
        ),
        (2, 0)
    );
}

#[test]
fn a_report_that_cannot_be_written_is_named() {
    assert!(
        reporter("/", Some("/dev/null/out".into()))
            .close()
            .contains("/dev/null/out/results.json cannot be written")
    );
}

#[test]
fn junit_has_files_a_timestamp_and_a_note_on_an_expected_failure() {
    let xml = written("junit.xml");
    assert_eq!(xml.matches(r#"file="specs/a.yaml" line="4""#).count(), 5);
    assert!(xml.contains(" timestamp=\"20"));
    assert_eq!(
        xml.matches("<system-out>An expected failure: Known.")
            .count(),
        1
    );
}

/// A folder with this release's reports, or with the first release's `results.json`.
fn shard(parent: &Path, name: &str, is_old: bool) -> PathBuf {
    let folder = parent.join(name);
    for file in [RESULTS_FILE, JUNIT_FILE, PAGE_FILE] {
        let text = match (file, is_old) {
            (RESULTS_FILE, true) => include_str!("../../test/formats/results-1.json").to_owned(),
            (PAGE_FILE, true) => "<html></html>".to_owned(),
            _ => written(file),
        };
        atomic::write(&folder.join(file), &text).unwrap();
    }
    folder
}

#[test]
fn merging_takes_each_folder_once_and_those_of_the_first_release_too() {
    let scratch = tempfile::tempdir().unwrap();
    let (new, old) = (
        shard(scratch.path(), "new", false),
        shard(scratch.path(), "old", true),
    );
    let page_file = merge(&new, &[new.clone(), old.clone(), old.join(".")]).unwrap();
    let read = |file: &Path| std::fs::read_to_string(file).unwrap();
    let results: Value = serde_json::from_str(&read(&new.join(RESULTS_FILE))).unwrap();
    let sample: Value = serde_json::from_str(&read(&old.join(RESULTS_FILE))).unwrap();
    assert_eq!(
        results["tests"].as_array().unwrap()[5..],
        *sample["tests"].as_array().unwrap()
    );
    let xml = read(&new.join(JUNIT_FILE));
    assert!(xml.contains(r#"<testsuites name="llm-test" tests="10" failures="2" errors="2""#));
    assert_eq!(xml.matches("<testcase ").count(), 10);
    let parts = page::parts_of(&read(&page_file)).unwrap();
    assert_eq!(
        (parts.len(), &parts[1]["tests"][0]["result"]),
        (2, &sample["tests"][0])
    );
}

#[test]
fn a_damaged_part_is_named_and_nothing_is_merged() {
    let scratch = tempfile::tempdir().unwrap();
    let part = shard(scratch.path(), "part", false);
    let whole = written(RESULTS_FILE);
    for damaged in [
        &whole[..300],
        &whole.replace("\"line\": 4", "\"line\": \"4\""),
    ] {
        atomic::write(&part.join(RESULTS_FILE), damaged).unwrap();
        let problem = merge(&scratch.path().join("all"), std::slice::from_ref(&part)).unwrap_err();
        assert!(problem.to_string().contains("part/results.json is damaged"));
        assert!(!scratch.path().join("all").exists());
    }
}

#[test]
fn tests_that_end_with_the_same_error_or_lack_tell_it_once() {
    let mut reporter = reporter("/project", None);
    let mut add = |name: &str, reason: &str, lacks: bool| {
        let test = one_test(&format!("description: Look.\nname: {name}"));
        let mut result = TestResult::new(test, Outcome::Error(Stop::SetUp(reason.into())));
        if lacks {
            result.note_lack(format!("Record {name}."), "have none. Record them.".into());
        }
        let summary = serde_json::json!(reporter.add(result)).to_string();
        assert!(!summary.contains(reason), "{summary}");
    };
    for name in ["one", "two", "three"] {
        add(name, "No dash.", false);
        add(&format!("new-{name}"), &format!("No {name}.yaml."), true);
    }
    add("four", "No compat.", false);
    assert_eq!(
        reporter.take_shared_messages(),
        [
            "specs/a.yaml:4:5: llm-test/sample/one reached no verdict\n  No dash.\n  \
             The same goes for 2 more: sample/two, sample/three",
            "llm-test: 3 tests have none: sample/new-one, sample/new-two, sample/new-three\n  \
             Record them.",
            "specs/a.yaml:4:5: llm-test/sample/four reached no verdict\n  No compat.",
        ]
    );
}

#[test]
fn a_jobs_summary_has_every_failure_in_a_fence_that_its_text_cannot_close() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("summary");
    atomic::write(&file, "Earlier\n").unwrap();
    let mut reporter = Reporter::new(&ReportOptions {
        job_summary: Some(file.clone()),
        ..ReportOptions::default()
    });
    for _ in 0..12 {
        reporter.add(result("", Outcome::Failed("```\n<b>".into())));
    }
    reporter.close();
    let summary = std::fs::read_to_string(file).unwrap();
    assert!(summary.starts_with("Earlier\n") && summary.contains("0 passed, 12 failed"));
    assert_eq!(summary.matches("````text\n").count(), 12);
}

#[test]
fn on_github_a_failure_is_one_escaped_line_at_its_spec() {
    let mut reporter = Reporter::new(&ReportOptions {
        github_workspace: Some("/".into()),
        ..ReportOptions::default()
    });
    let mut annotation =
        |outcome| serde_json::json!(reporter.add(result("", outcome)))["annotation"].take();
    assert!(annotation(Outcome::Passed("Fine.".into())).is_null());
    let line = annotation(Outcome::Failed("5%\r\n::warning::x".into()));
    let (head, message) = line.as_str().unwrap()[2..].split_once("::").unwrap();
    assert!(
        head.starts_with("error file=") && !head.contains("file=/"),
        "{head}"
    );
    assert!(
        head.ends_with(",line=4,col=5,title=llm-test/sample/1"),
        "{head}"
    );
    assert_eq!(message, "The test failed.%0A5%25\\u{d}%0A::warning::x");
}

#[test]
fn a_merged_junit_file_names_the_emacs_of_a_test_that_ran_twice() {
    let parent = tempfile::tempdir().unwrap();
    let run = |folder: &str, name: &str, emacs: &str| {
        let mut result = result(&format!("name: {name}"), Outcome::Failed("a < b".into()));
        result.log.as_mut().unwrap().environment.emacs = emacs.into();
        let mut reporter = reporter("/project", Some(parent.path().join(folder)));
        reporter.add(result);
        reporter.close();
        parent.path().join(folder)
    };
    let merged = |folders: &[PathBuf]| {
        merge(&parent.path().join("all"), folders).unwrap();
        std::fs::read_to_string(parent.path().join("all").join(JUNIT_FILE)).unwrap()
    };
    let matrix = merged(&[run("1", "x", "28.2"), run("2", "x", "30.2")]);
    for part in [
        "/x (Emacs 28.2)\"",
        "/x (Emacs 30.2)\"",
        "message=\"a &lt; b\"",
    ] {
        assert!(matrix.contains(part), "{matrix}");
    }
    assert!(!merged(&[run("1", "x", "28.2"), run("2", "y", "28.2")]).contains("(Emacs"));
}
