//! How text is drawn, and the words for that.

use serde::{Deserialize, Serialize};

/// A colour, in the form in which Emacs sent it to the display.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "u32")]
pub enum Color {
    /// The terminal's default foreground or background.
    #[default]
    Default,
    Indexed(u8),
    Rgb(u8, u8, u8),
}

/// xterm's first sixteen colours.
const PALETTE: [u32; 16] = [
    0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f,
    0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

const BLACK: Color = Color::Rgb(0, 0, 0);
const WHITE: Color = Color::Rgb(255, 255, 255);
/// What Emacs asks a terminal for when a face says `white`.
const NAMED_WHITE: Color = Color::Rgb(0xe5, 0xe5, 0xe5);

impl Color {
    /// This colour by its red, green and blue, unless it is the terminal's own.
    fn as_rgb(self) -> Self {
        // xterm's colours 16 to 231 are a cube with six levels a side, and the rest are greys.
        let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
        let [_, red, green, blue] = match self {
            Self::Default | Self::Rgb(..) => return self,
            Self::Indexed(n @ 0..16) => PALETTE[usize::from(n)].to_be_bytes(),
            Self::Indexed(n @ 16..232) => {
                let cube = n - 16;
                [0, level(cube / 36), level(cube / 6 % 6), level(cube % 6)]
            }
            Self::Indexed(n) => [8 + 10 * (n - 232); 4],
        };
        Self::Rgb(red, green, blue)
    }

    /// `#rrggbb`, unless this is the terminal's own.
    pub fn hex(self) -> Option<String> {
        match self.as_rgb() {
            Self::Rgb(red, green, blue) => Some(format!("#{red:02x}{green:02x}{blue:02x}")),
            _ => None,
        }
    }

    /// This colour by its red, green and blue, or `other` if it is the terminal's own.
    pub(super) fn or(self, other: Self) -> Self {
        if self == Self::Default {
            other.as_rgb()
        } else {
            self.as_rgb()
        }
    }
}

/// Reads Emacs's number for a terminal colour: an index for the first eight colours, and `0xrrggbb`
/// for the others.
impl From<u32> for Color {
    fn from(number: u32) -> Self {
        match number.to_be_bytes() {
            [0, 0, 0, index @ 0..8] => Self::Indexed(index),
            [_, red, green, blue] => Self::Rgb(red, green, blue),
        }
    }
}

impl Serialize for Color {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.hex().serialize(serializer)
    }
}

/// How a cell is drawn.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Style {
    pub foreground: Color,
    pub background: Color,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub strike_through: bool,
    pub inverse: bool,
}

/// How a frame draws text that has no face. Every style is judged against it.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(default)]
pub struct Plain {
    /// The style of the face `default`.
    pub style: Style,
    /// Whether Emacs assumes that the terminal's default background is black, rather than white.
    pub dark: bool,
}

impl Plain {
    /// `style` with the colours that it leaves to the frame or to the terminal filled in.
    pub(super) fn resolve(&self, style: Style) -> Style {
        let (own_foreground, own_background) = if self.dark {
            (WHITE, BLACK)
        } else {
            (BLACK, WHITE)
        };
        Style {
            foreground: style
                .foreground
                .or(self.style.foreground.or(own_foreground)),
            background: style
                .background
                .or(self.style.background.or(own_background)),
            ..style
        }
    }

    /// The colours in which the glyphs and their ground appear, after any inverse video.
    pub(super) fn ink_and_paper(&self, style: Style) -> (Color, Color) {
        let Style {
            foreground,
            background,
            inverse,
            ..
        } = self.resolve(style);
        if inverse {
            (background, foreground)
        } else {
            (foreground, background)
        }
    }

    /// Whether text in `style` stands on another colour than its window's `background`.
    pub(super) fn has_own_background(&self, style: Style, background: Color) -> bool {
        let of_window = Style {
            background,
            ..self.style
        };
        self.ink_and_paper(style).1 != self.ink_and_paper(of_window).1
    }

    /// Whether text in `style` has its background's colour.
    pub(super) fn hides(&self, style: Style) -> bool {
        let (ink, paper) = self.ink_and_paper(style);
        // Faces such as `org-hide` say `white`, and mean a light terminal's own background.
        ink == paper || (ink == NAMED_WHITE && paper == WHITE && style.background == Color::Default)
    }

    /// What sets `style` apart from plain text, as in `bold, foreground #d02040`, if anything.
    pub(super) fn describe(&self, style: Style) -> Option<String> {
        let (own, plain) = (self.resolve(style), self.resolve(self.style));
        let switches = [
            ("bold", own.bold, plain.bold),
            ("italic", own.italic, plain.italic),
            ("underline", own.underline, plain.underline),
            ("strike-through", own.strike_through, plain.strike_through),
            ("inverse", own.inverse, plain.inverse),
        ];
        let colors = [
            ("foreground", own.foreground, plain.foreground),
            ("background", own.background, plain.background),
        ];
        let mut words = Vec::new();
        for (name, is_on, is_usual) in switches {
            match (is_on, is_usual) {
                (true, false) => words.push(name.to_owned()),
                (false, true) => words.push(format!("not {name}")),
                _ => {}
            }
        }
        for (name, color, usual) in colors {
            if color != usual {
                words.push(format!("{name} {}", color.hex().unwrap_or_default()));
            }
        }
        (!words.is_empty()).then(|| words.join(", "))
    }

    /// Like [`Self::describe`], for a run of blanks. Bold and italic are ignored, and so is the
    /// foreground unless inverse video or a line makes it visible.
    pub(super) fn describe_blank(&self, style: Style) -> Option<String> {
        let shows_foreground = style.inverse || style.underline || style.strike_through;
        let foreground = if shows_foreground {
            style.foreground
        } else {
            self.style.foreground
        };
        let (bold, italic) = (self.style.bold, self.style.italic);
        self.describe(Style {
            foreground,
            bold,
            italic,
            ..style
        })
    }

    /// Describes how a theme has changed the face `default`, if it has.
    pub(super) fn describe_itself(&self) -> Option<String> {
        let unthemed = Self {
            style: Style::default(),
            dark: false,
        };
        unthemed.describe(self.style)
    }
}
