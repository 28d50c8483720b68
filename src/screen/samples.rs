//! Screens and settings for tests, those of other crates too.

use crate::{Area, Emulator, Grid, Layout, Screen, Size};
use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;

/// The configuration of every property test: the same cases each time.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(28),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn grid(output: &[u8]) -> Grid {
    let mut emulator = Emulator::new(Size {
        width: 20,
        height: 8,
    });
    emulator.process(output);
    emulator.grid()
}

pub(crate) fn area(top: usize, bottom: usize) -> Area {
    Area {
        buffer: "work".into(),
        right: 20,
        text_right: 20,
        top,
        bottom,
        ..Area::default()
    }
}

pub(crate) fn layout() -> Layout {
    Layout {
        windows: vec![Area {
            mode_line: true,
            ..area(1, 6)
        }],
        minibuffer: area(7, 8),
        ..Layout::default()
    }
}

/// A terminal of 20 by 8 with a menu bar, and `body` in its one window.
pub fn screen_with(body: &str, errors: &[&str]) -> Screen {
    let output = format!(
        "File Options\x1b[7;1H-UUU:**--F2  work --\x1b[2;1H{}",
        body.replace('\n', "\r\n")
    );
    let mut screen = Screen::new(
        grid(output.as_bytes()),
        &layout(),
        &["sk-0123456789".into()],
    );
    screen.snapshot.errors = errors.iter().map(|error| error.to_string()).collect();
    screen
}

/// The same without errors.
pub fn screen(body: &str) -> Screen {
    screen_with(body, &[])
}
