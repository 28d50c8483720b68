//! Compiles each native trampoline once for all children, and keeps it for later runs.
//!
//! An Emacs with native code needs one to redefine or advise a primitive. A child's home is new, so
//! each would spend most of a second on each. A child gives only the primitive's name, and a clean
//! Emacs compiles it, so no test can leave anything for the next.

use super::folder::Folder;
use super::program::Program;
use super::spawning::exclusively;
use crate::atomic;
use crate::deadline::Deadline;
use crate::step::Stop;
use crate::text::digest;
use once_cell::sync::Lazy;
use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, TryLockError};
use std::time::Duration;

/// Writes the trampoline of the primitive in `PRIMITIVE` to the file in `TRAMPOLINE`. The two
/// settings cut the time to a third: without the second, Emacs starts yet another for GCC.
const COMPILE: &str = r#"(let ((name (intern (getenv "PRIMITIVE"))))
  (setq gc-cons-threshold 100000000)
  (require 'comp)
  (setq comp-running-batch-compilation t)
  (copy-file (native-comp-unit-file (subr-native-comp-unit (comp-trampoline-compile name)))
             (getenv "TRAMPOLINE")))"#;

/// The Emacs and the primitive.
type TrampolineKey = (String, String);

/// A trampoline's bytes, once they are known. They are empty if it could not be compiled.
type Slot = Arc<Mutex<Option<Vec<u8>>>>;

static COMPILED: Lazy<Mutex<HashMap<TrampolineKey, Slot>>> = Lazy::new(Mutex::default);

const POLL: Duration = Duration::from_millis(5);

/// Puts the trampoline of `primitive` into `folder`, where the probe waits for it. Given an empty
/// file, the child compiles its own.
pub fn provide(
    program: &Program,
    primitive: &str,
    folder: &Folder,
    deadline: &Deadline,
) -> Result<(), Stop> {
    let key = (program.emacs.clone(), primitive.to_owned());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let slot = compiled.entry(key).or_default().clone();
    drop(compiled);
    let mut known = loop {
        match slot.try_lock() {
            Err(TryLockError::WouldBlock) => deadline.sleep(POLL)?,
            Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
            Ok(known) => break known,
        }
    };
    if known.is_none() {
        let bytes = read_or_compile(program, primitive, deadline).unwrap_or_default();
        // A compiler that this test's deadline has stopped says nothing about the next test.
        deadline.check()?;
        *known = Some(bytes);
    }
    write(known.as_deref().unwrap_or_default(), folder)
        .map_err(|error| Stop::DeadChild(format!("Cannot write to the child's folder: {error}.")))
}

/// The probe waits for the file to exist, so the file must be whole by then.
fn write(bytes: &[u8], folder: &Folder) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder.root())?;
    file.write_all(bytes)?;
    file.persist(folder.join("trampoline"))?;
    Ok(())
}

/// The trampoline from the compiled probe's folder, where no confined child can write. One that is
/// not there yet is compiled and put there.
fn read_or_compile(program: &Program, primitive: &str, deadline: &Deadline) -> io::Result<Vec<u8>> {
    // A trampoline fits only the build of Emacs that has compiled it.
    let built = fs::metadata(&program.emacs)?.modified()?;
    let name = digest(format!("{} {built:?} {primitive}", program.emacs).as_bytes());
    let kept = program.probe_folder.join("trampolines").join(name);
    fs::read(&kept).or_else(|_| {
        let bytes = compile(program, primitive, deadline)?;
        // Without the copy, the next run only takes longer.
        let _ = atomic::write(&kept, &bytes);
        Ok(bytes)
    })
}

fn compile(program: &Program, primitive: &str, deadline: &Deadline) -> io::Result<Vec<u8>> {
    let folder = Folder::create()?;
    let file = folder.join("trampoline");
    // Emacs itself runs GCC there, and conda-forge's build does not link in a temporary folder.
    let emacs_folder = Path::new(&program.emacs).parent();
    let mut command = Command::new(&program.emacs);
    command
        .args(["-Q", "--batch", "--eval", COMPILE])
        .current_dir(emacs_folder.unwrap_or(folder.root()))
        .env_clear()
        .envs(program.variables())
        .envs([("HOME", folder.home()), ("TMPDIR", folder.join("tmp"))])
        .env("PRIMITIVE", primitive)
        .env("TRAMPOLINE", &file)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut compiler = exclusively(|| command.spawn())?;
    while compiler.try_wait()?.is_none() {
        if deadline.sleep(POLL).is_err() {
            compiler.kill()?;
            compiler.wait()?;
        }
    }
    fs::read(file)
}
