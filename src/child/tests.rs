//! The warden, with a shell in the place of Emacs.

use super::display::Terminal;
use super::folder::Folder;
use super::process::{Process, ProcessTerminal, Warden};
use super::program::Program;
use super::{Confinement, kernel_support, trampoline};
use crate::deadline::{Cancellation, Deadline};
use crate::step::Stop;
use rustix::process::{Pid, Signal, kill_process};
use screen::Size;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

/// Ignores the polite signals, as an Emacs in a slow `kill-emacs-hook` does, and leaves an orphan
/// in a session of its own. Its other subprocess shows no environment, like a program of macOS.
/// Writes the ids of the warden, of itself and of those two.
const STUBBORN: &str = r#"#!/bin/sh
trap '' HUP TERM
orphan=$(perl -MPOSIX -e 'setsid; exec "sleep", 600' >/dev/null 2>&1 & echo $!)
env -i perl -MPOSIX -e 'setsid; sleep 600' &
echo $(ps -o ppid= -p $PPID) $$ $orphan $! >"$PIDS.new"
mv "$PIDS.new" "$PIDS"
while :; do sleep 600; done
"#;

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let give_up = Instant::now() + Duration::from_secs(30);
    while !condition() {
        assert!(Instant::now() < give_up, "waited in vain");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn is_running(pid: i32) -> bool {
    let mut ps = std::process::Command::new("ps");
    let state = ps
        .args(["-o", "stat=", "-p", &pid.to_string()])
        .output()
        .unwrap()
        .stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

fn deadline(allowed: Duration) -> Deadline {
    Deadline::new(allowed, Cancellation::default())
}

fn spawn(
    warden: &Warden,
    program: &Program,
    folder: &Folder,
    allowed: Duration,
) -> io::Result<Process> {
    let (output, _) = channel();
    let (master, slave) =
        Terminal::open(0, Size::checked(80, 40).unwrap(), output.clone()).unwrap();
    let pty = ProcessTerminal {
        master: Arc::new(master),
        slave,
        output,
    };
    Process::spawn(warden, program, folder, pty, &deadline(allowed))
}

fn start(warden: &Warden) -> (Process, Folder, [i32; 4]) {
    let scratch = tempfile::tempdir().unwrap();
    let (script, pids) = (scratch.path().join("stubborn"), scratch.path().join("pids"));
    std::fs::write(&script, STUBBORN).unwrap();
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    let path = std::env::var("PATH").unwrap();
    let program = Program {
        emacs: script.display().to_string(),
        env: vec![format!("PATH={path}"), format!("PIDS={}", pids.display())],
        ..Program::default()
    };
    let folder = Folder::create().unwrap();
    let process = spawn(warden, &program, &folder, Duration::MAX).unwrap();
    wait_until(|| pids.exists());
    let text = std::fs::read_to_string(pids).unwrap();
    let pids: Vec<i32> = text
        .split_whitespace()
        .map(|pid| pid.parse().unwrap())
        .collect();
    assert!(pids.iter().all(|pid| is_running(*pid)));
    (process, folder, pids.try_into().unwrap())
}

/// Calls `test` with each of the shells that `/bin/sh` may be, as far as they are installed.
fn for_each_shell(test: impl Fn(&Path)) {
    let folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    let find = |name| {
        folders
            .iter()
            .map(|folder| folder.join(name))
            .find(|file| file.is_file())
    };
    let shells: Vec<PathBuf> = ["sh", "bash", "dash", "busybox"]
        .into_iter()
        .filter_map(find)
        .collect();
    for shell in shells {
        // Bash and BusyBox behave by the name that they are called.
        let scratch = tempfile::tempdir().unwrap();
        let link = scratch.path().join("sh");
        std::os::unix::fs::symlink(&shell, &link).unwrap();
        println!("With {}", shell.display());
        test(&link);
    }
}

#[test]
fn a_warden_leaves_nothing_whether_or_not_it_can_list_its_children() {
    let usual = Warden::default().script;
    let without_proc = usual.replace("children=/proc/", "children=/absent/");
    assert_ne!(without_proc, usual);
    for_each_shell(|shell| {
        for script in [usual, &without_proc] {
            let (process, folder, pids) = start(&Warden { shell, script });
            drop(process);
            assert_eq!(pids.map(is_running), [false; 4]);
            assert!(!folder.root().exists());
        }
    });
}

#[test]
fn a_warden_that_is_killed_leaves_nothing() {
    for_each_shell(|shell| {
        let script = Warden::default().script;
        let (_process, folder, pids) = start(&Warden { shell, script });
        kill_process(Pid::from_raw(pids[0]).unwrap(), Signal::KILL).unwrap();
        wait_until(|| !pids.into_iter().any(is_running) && !folder.root().exists());
    });
}

#[test]
fn a_starter_that_cannot_run_its_shell_is_an_error_and_no_wait_for_ever() {
    if !kernel_support().confines {
        return;
    }
    let program = Program {
        confinement: Some(Confinement::default()),
        ..Program::default()
    };
    let folder = Folder::create().unwrap();
    let spawned = spawn(
        &Warden::default(),
        &program,
        &folder,
        Duration::from_millis(100),
    );
    assert_eq!(
        spawned.err().unwrap().kind(),
        io::ErrorKind::PermissionDenied
    );
}

#[test]
fn a_trampolines_compiler_is_stopped_at_the_deadline_and_tried_again_later_and_its_code_is_kept() {
    let folder = Folder::create().unwrap();
    let compiler = folder.join("compiler");
    let script = "#!/bin/sh\n[ -e \"$0.ready\" ] || exec sleep 600\necho code >\"$TRAMPOLINE\"\n";
    std::fs::write(&compiler, script).unwrap();
    std::fs::set_permissions(&compiler, PermissionsExt::from_mode(0o755)).unwrap();
    let program = Program {
        emacs: compiler.display().to_string(),
        probe_folder: folder.join("cache"),
        ..Program::default()
    };
    let provide = |allowed| trampoline::provide(&program, "car", &folder, &deadline(allowed));
    let short = Duration::from_millis(50);
    assert_eq!(provide(short), Err(Stop::OutOfTime(short)));
    std::fs::write(folder.join("compiler.ready"), "").unwrap();
    provide(Duration::MAX).unwrap();
    assert_eq!(std::fs::read(folder.join("trampoline")).unwrap(), b"code\n");
    let mut kept = folder.join("cache/trampolines").read_dir().unwrap();
    let kept_file = kept.next().unwrap().unwrap().path();
    assert_eq!(std::fs::read(kept_file).unwrap(), b"code\n");
}
