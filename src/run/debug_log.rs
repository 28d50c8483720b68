//! The log of a test's conversation that `llm-test-debug` asks for.

use crate::secrets::Secrets;
use crate::settings::{DebugTarget, Settings};
use crate::spec::slug;
use crate::task::{Controller, NoticeKind};
use crate::text::printable;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where one test's conversation is logged.
pub enum DebugLog {
    Off,
    Messages {
        controller: Arc<dyn Controller>,
        test: String,
    },
    File {
        file: File,
        path: PathBuf,
    },
    Unwritable(io::Error),
}

impl DebugLog {
    /// The log that `settings` ask for, for the test with the name `test`.
    pub fn open(test: &str, settings: &Settings, controller: &Arc<dyn Controller>) -> Self {
        match settings.debug {
            None => Self::Off,
            Some(DebugTarget::Messages) => Self::Messages {
                controller: controller.clone(),
                test: test.to_owned(),
            },
            Some(DebugTarget::File) => {
                Self::create_file(test, &settings.directory).unwrap_or_else(Self::Unwritable)
            }
        }
    }

    fn create_file(test: &str, folder: &Path) -> io::Result<Self> {
        let short_name: String = slug(test.trim_start_matches("llm-test/"))
            .chars()
            .take(50)
            .collect();
        let prefix = format!("llm-test-debug-{short_name}-");
        let temporary = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(".log")
            .tempfile_in(folder)?;
        let (file, path) = temporary.keep()?;
        Ok(Self::File { file, path })
    }

    /// Adds `text`, which is called only if there is a log.
    pub fn write(&self, secrets: &Secrets, text: &dyn Fn() -> String) {
        let safe_text = || printable(&secrets.hide(text().trim_end()));
        match self {
            Self::Messages { controller, test } => {
                controller.notify(NoticeKind::Log, format!("{test}: {}", safe_text()).into())
            }
            Self::File { file, .. } => {
                let mut file: &File = file;
                let _ = writeln!(file, "{}\n", safe_text());
            }
            Self::Off | Self::Unwritable(_) => {}
        }
    }

    /// Tells the maintainer where the file is, or why there is none.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::File { path, .. } => Some(format!("The debug log is {}", path.display())),
            Self::Unwritable(error) => Some(format!("The debug log cannot be written: {error}")),
            Self::Off | Self::Messages { .. } => None,
        }
    }
}
