//! Reads the answers of `accept` from standard input.

use super::terminal;
use crate::accept::{Answerer, Prompt};
use crate::child::spawning::exclusively;
use crate::deadline::Deadline;
use crate::input::read_byte;
use crate::step::Stop;
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
use std::io::{IsTerminal, Write, stdin, stdout};
use std::process::{Command, Stdio};

/// A maintainer at a shell. On a terminal an answer is a key, and otherwise a line.
pub struct ShellUser {
    pub deadline: Deadline,
    /// The shell's command that starts the user's editor.
    pub editor: Option<String>,
}

impl ShellUser {
    /// The next key or line, whose first letter counts. There is none at the end of the input.
    fn read_answer(&self) -> Result<Option<u8>, Stop> {
        const CONTROL_D: u8 = 4;
        let input = stdin();
        if let Ok(usual) = tcgetattr(&input) {
            let mut for_keys = usual.clone();
            for_keys.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
            // What was typed before the question could be read is dropped.
            let _ = tcsetattr(&input, OptionalActions::Flush, &for_keys);
            let _ = stdout().flush();
            let key = read_byte(&input, &self.deadline);
            let _ = tcsetattr(&input, OptionalActions::Now, &usual);
            return Ok(key?.filter(|key| *key != CONTROL_D));
        }
        let mut first = None;
        while let Some(byte) = read_byte(&input, &self.deadline)? {
            match byte {
                b'\n' => return Ok(first.or(Some(byte))),
                _ => first = first.or(Some(byte).filter(u8::is_ascii_graphic)),
            }
        }
        Ok(first)
    }
}

impl Answerer for ShellUser {
    fn tell(&mut self, text: &str) {
        terminal::print(text);
    }

    fn ask(&mut self, prompt: &Prompt) -> Result<char, Stop> {
        terminal::end_progress();
        // The terminal's buffer keeps this back until keys can be read.
        let _ = write!(stdout(), "{} ", prompt.line);
        let answer = self
            .read_answer()
            .map(|key| char::from(key.unwrap_or(b'q')));
        let echo = answer.iter().filter(|key| key.is_ascii_graphic());
        terminal::print_painted(&String::from_iter(echo));
        answer
    }

    fn edit(
        &mut self,
        Prompt {
            script: (file, line),
            ..
        }: &Prompt,
    ) -> bool {
        let Some(editor) = &self.editor else {
            self.tell("Set EDITOR to have the script opened.");
            return false;
        };
        let mut command = Command::new("sh");
        command
            .args(["-c", &format!("{editor} \"$@\""), "sh", &format!("+{line}")])
            .arg(file);
        if !stdin().is_terminal() {
            // The later lines are answers.
            command.stdin(Stdio::null());
        }
        let status = exclusively(|| command.spawn()).and_then(|mut editor| editor.wait());
        status.is_ok_and(|status| status.success())
    }
}
