//! All the displays of one child, and which of them has the focus.

use super::pty::{ChildOutput, Terminal};
use super::surface::{Display, LiveView, NameLookup};
use super::x::{self, XClient, XDisplay};
use crate::child::folder::Folder;
use crate::child::launcher::ChildRecipe;
use crate::child::program::Program;
use crate::secrets::Secrets;
use crate::step::{DisplayKind, Stop};
use screen::{Grid, Layout, Screen, Size};
use std::cell::Cell;
use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Sender;

/// A child's ptys, and its X display if it has one.
pub struct Desktop {
    /// The first is the one that Emacs was started on, and the others are its clients'.
    terminals: Vec<Arc<Terminal>>,
    /// The child's ends of the clients' ptys. Closing one ends the thread that reads that pty.
    client_ends: Vec<OwnedFd>,
    x: Option<Arc<XDisplay>>,
    /// The terminal that has brought the last screen, and whether that screen was on X.
    focus: Cell<(usize, bool)>,
    output: Sender<ChildOutput>,
    view: LiveView,
}

impl Desktop {
    /// Makes `program` start on the display that `recipe` names, with `first` as its terminal.
    pub fn prepare(
        recipe: &ChildRecipe,
        program: &mut Program,
        folder: &Folder,
        first: Arc<Terminal>,
        output: Sender<ChildOutput>,
    ) -> Result<Self, Stop> {
        let is_graphical = recipe.display == DisplayKind::Graphical;
        if recipe.is_daemon || !is_graphical {
            let daemon = format!("--fg-daemon={}", folder.join("server").display());
            program.options.push(daemon);
        }
        if is_graphical {
            x::prepare(program, folder, recipe.size, recipe.is_daemon)?;
        }
        Ok(Self {
            terminals: vec![first],
            client_ends: Vec::new(),
            x: is_graphical.then(|| Arc::new(XDisplay::new(folder, recipe.takes_pictures))),
            focus: Cell::new((0, is_graphical)),
            output,
            view: recipe.view.clone(),
        })
    }

    /// Opens another pty, and returns the file name under which a client can use it.
    pub fn add_terminal(&mut self, size: Size) -> io::Result<PathBuf> {
        let (terminal, client_end) =
            Terminal::open(self.terminals.len(), size, self.output.clone())?;
        let (path, terminal) = (terminal.path()?, Arc::new(terminal));
        let read_terminal = terminal.clone();
        let is_closed = |error: io::Error| error.kind() != io::ErrorKind::Interrupted;
        let read = move || while !read_terminal.read().is_err_and(is_closed) {};
        std::thread::Builder::new()
            .name("llm-test-pty".into())
            .spawn(read)?;
        self.terminals.push(terminal);
        self.client_ends.push(client_end);
        Ok(path)
    }

    /// Has the terminal with `number` send `bytes`.
    pub fn send(&self, number: usize, bytes: &[u8]) -> io::Result<()> {
        self.terminals[number].write(bytes)
    }

    /// Gives the focus of the X display with `number` to no window.
    pub fn take_x_focus(&self, number: u32) -> io::Result<()> {
        self.x
            .iter()
            .try_for_each(|x| x.as_other_application(number, XClient::focus_nothing))
    }

    /// Presses `C-g` on the keyboard that has the focus, which Emacs notices even while it is busy.
    /// `number` is that of any X display.
    pub fn press_quit(&self, number: u32) -> io::Result<()> {
        match (self.focus.get(), &self.x) {
            ((_, true), Some(x)) => x.as_other_application(number, XClient::press_quit),
            ((terminal, _), _) => self.send(terminal, b"\x07"),
        }
    }

    /// Whether the focus is on the terminal that Emacs was started on.
    pub fn is_on_first_terminal(&self) -> bool {
        self.focus.get() == (0, false)
    }

    /// Resizes the terminal that has brought the last screen.
    pub fn resize(&self, size: Size) -> io::Result<()> {
        self.terminals[self.focus.get().0].resize(size)
    }

    /// The screen at a report that came through the terminal with `number`, which held `grid` then.
    pub fn screen(
        &self,
        (number, grid): (usize, Grid),
        layout: Layout,
        secrets: &Secrets,
        names: NameLookup,
    ) -> Result<Screen, Stop> {
        self.focus.set((number, layout.is_graphical));
        let display = self.focused();
        self.view.show(&display);
        display.screen(grid, layout, secrets, names)
    }

    /// Whether the child has drawn on the display with the focus since its last report.
    pub fn has_drawn(&self) -> bool {
        self.focused().has_drawn()
    }

    fn focused(&self) -> Arc<dyn Display> {
        match (self.focus.get(), &self.x) {
            ((_, true), Some(x)) => x.clone(),
            ((number, _), _) => self.terminals[number].clone(),
        }
    }
}
