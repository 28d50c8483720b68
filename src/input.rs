//! Reads standard input without a buffer, so that what is not read stays for the next reader.

use crate::deadline::{Deadline, SLICE};
use crate::step::Stop;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use std::io::Stdin;

/// Waits for the next byte. There is none once the input has ended or cannot be read.
pub fn read_byte(input: &Stdin, deadline: &Deadline) -> Result<Option<u8>, Stop> {
    let poll_timeout = Timespec::try_from(SLICE).unwrap_or_default();
    loop {
        deadline.check()?;
        let mut watched = [PollFd::new(input, PollFlags::IN)];
        let is_ready = poll(&mut watched, Some(&poll_timeout)).is_ok_and(|ready| ready > 0);
        if !is_ready {
            continue;
        }
        let mut buffer = [0];
        match rustix::io::read(input, &mut buffer) {
            Err(Errno::INTR | Errno::AGAIN) => {}
            Ok(0) | Err(_) => return Ok(None),
            Ok(_) => return Ok(Some(buffer[0])),
        }
    }
}
