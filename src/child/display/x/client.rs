//! A second application on a child's X display. It takes the focus and presses one key, which is
//! too little for a crate that speaks the whole protocol.

use super::server::{COOKIE_LENGTH, COOKIE_SCHEME};
use crate::child::folder::open_unfollowed;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;

/// A connection to the X server, whose answers are not read after the start.
pub struct XClient {
    socket: UnixStream,
    /// The number of the requests of the extension XTEST.
    test_opcode: u8,
}

impl XClient {
    /// Connects to the display with `number`, with the cookie that `cookie_file` ends in.
    pub fn connect(number: u32, cookie_file: &Path) -> io::Result<Self> {
        let mut cookie = [0; COOKIE_LENGTH];
        let mut file = open_unfollowed(cookie_file)?;
        file.seek(SeekFrom::End(-(COOKIE_LENGTH as i64)))?;
        file.read_exact(&mut cookie)?;
        // The greeting has the byte order, the protocol's version 11.0, and the lengths of the
        // scheme's name and of the cookie. Those two follow, each padded to four bytes.
        let (scheme_length, cookie_length) = (COOKIE_SCHEME.len() as u8, COOKIE_LENGTH as u8);
        let head = [
            b'l',
            0,
            11,
            0,
            0,
            0,
            scheme_length,
            0,
            cookie_length,
            0,
            0,
            0,
        ];
        let mut socket = connect_abstract(&format!("/tmp/.X11-unix/X{number}"))?;
        socket.write_all(&[&head, COOKIE_SCHEME, &[0, 0], &cookie].concat())?;
        // The answer has eight bytes, of which the last two count the words that follow.
        let mut answer = [0; 8];
        socket.read_exact(&mut answer)?;
        let length = 4 * usize::from(u16::from_le_bytes([answer[6], answer[7]]));
        socket.read_exact(&mut vec![0; length])?;
        // The request QueryExtension has four words, and its reply has the opcode in its tenth
        // byte.
        socket.write_all(b"\x62\0\x04\0\x05\0\0\0XTEST\0\0\0")?;
        let mut reply = [0; 32];
        socket.read_exact(&mut reply)?;
        Ok(Self {
            socket,
            test_opcode: reply[9],
        })
    }

    /// Presses `C-g`, with XTEST's request FakeInput of nine words for each move of a key.
    pub fn press_quit(&mut self) -> io::Result<()> {
        const FAKE_INPUT: u8 = 2;
        let (down, up, control, letter_g) = (2, 3, 37, 42);
        for (event, key) in [
            (down, control),
            (down, letter_g),
            (up, letter_g),
            (up, control),
        ] {
            let head = [self.test_opcode, FAKE_INPUT, 9, 0, event, key];
            self.socket.write_all(&[&head[..], &[0; 30]].concat())?;
        }
        Ok(())
    }

    /// Sends the request SetInputFocus, of three words, for no window at the current time.
    pub fn focus_nothing(&mut self) -> io::Result<()> {
        const SET_INPUT_FOCUS: u8 = 42;
        self.socket
            .write_all(&[SET_INPUT_FOCUS, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    }
}

#[cfg(target_os = "linux")]
fn connect_abstract(name: &str) -> io::Result<UnixStream> {
    use std::os::linux::net::SocketAddrExt;
    UnixStream::connect_addr(&std::os::unix::net::SocketAddr::from_abstract_name(name)?)
}

#[cfg(not(target_os = "linux"))]
fn connect_abstract(_: &str) -> io::Result<UnixStream> {
    Err(io::ErrorKind::Unsupported.into())
}
