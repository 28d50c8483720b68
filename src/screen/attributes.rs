//! The attributes that a check asks of text: given in words, or those of a face.

use super::style::{Color, Plain, Style};
use serde::Deserialize;
use std::str::FromStr;
use thiserror::Error;

/// The attributes that a check requires of text. A field that is `None` matches any value.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Attributes {
    foreground: Option<Color>,
    background: Option<Color>,
    bold: Option<bool>,
    italic: Option<bool>,
    underline: Option<bool>,
    strike_through: Option<bool>,
    inverse: Option<bool>,
}

/// The error for a word in a check's `style` that names no attribute.
#[derive(Debug, Clone, PartialEq, Error)]
#[error(
    "`style` cannot hold {0:?}. It lists some of bold, italic, underline, strike-through, \
     inverse, each of which may follow `not`, and foreground or background with #rrggbb or \
     `default`."
)]
pub struct UnknownAttribute(String);

impl FromStr for Attributes {
    type Err = UnknownAttribute;

    fn from_str(text: &str) -> Result<Self, UnknownAttribute> {
        let text = text.to_lowercase();
        let mut words = text.split([',', ' ']).filter(|word| !word.is_empty());
        let mut attributes = Self::default();
        while let Some(word) = words.next() {
            let is_wanted = word != "not";
            let name = if is_wanted {
                word
            } else {
                words.next().unwrap_or(word)
            };
            match name {
                "bold" => attributes.bold = Some(is_wanted),
                "italic" => attributes.italic = Some(is_wanted),
                "underline" => attributes.underline = Some(is_wanted),
                "strike-through" => attributes.strike_through = Some(is_wanted),
                "inverse" => attributes.inverse = Some(is_wanted),
                "foreground" if is_wanted => {
                    attributes.foreground = Some(color(words.next().unwrap_or(word))?)
                }
                "background" if is_wanted => {
                    attributes.background = Some(color(words.next().unwrap_or(word))?)
                }
                _ if name != word => return Err(UnknownAttribute(format!("not {name}"))),
                _ => return Err(UnknownAttribute(name.to_owned())),
            }
        }
        if attributes == Self::default() {
            return Err(UnknownAttribute(text));
        }
        Ok(attributes)
    }
}

fn color(word: &str) -> Result<Color, UnknownAttribute> {
    if word == "default" {
        return Ok(Color::Default);
    }
    let digits = word.strip_prefix('#').filter(|digits| digits.len() == 6);
    let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let [_, red, green, blue] = number
        .ok_or(UnknownAttribute(word.to_owned()))?
        .to_be_bytes();
    Ok(Color::Rgb(red, green, blue))
}

/// Whether a highlight that is `described` in words has the `wanted` words. A wish for the absence
/// of something holds if the description is silent on it.
pub(super) fn description_has(described: &str, wanted: &str) -> bool {
    let mentions = |name: &str| described.split(", ").any(|part| part.starts_with(name));
    wanted.split(',').map(str::trim).all(|wish| {
        let absent = wish.strip_prefix("not ").or(wish.strip_suffix(" default"));
        match absent.filter(|_| wish.parse::<Attributes>().is_ok()) {
            Some(name) => !mentions(name),
            None => described.contains(wish),
        }
    })
}

impl Attributes {
    /// `style` with these attributes in place of its own.
    pub(super) fn applied_to(&self, style: Style) -> Style {
        Style {
            foreground: self.foreground.unwrap_or(style.foreground),
            background: self.background.unwrap_or(style.background),
            bold: self.bold.unwrap_or(style.bold),
            italic: self.italic.unwrap_or(style.italic),
            underline: self.underline.unwrap_or(style.underline),
            strike_through: self.strike_through.unwrap_or(style.strike_through),
            inverse: self.inverse.unwrap_or(style.inverse),
        }
    }

    /// Whether text in `style` has these attributes. For a blank, only the attributes that are
    /// visible on a blank count.
    pub(super) fn hold_for(&self, style: Style, is_blank: bool, plain: &Plain) -> bool {
        let wanted = self.applied_to(style);
        if is_blank {
            return plain.describe_blank(wanted) == plain.describe_blank(style);
        }
        plain.resolve(wanted) == plain.resolve(style) || self.hold_by_swapping(style, plain)
    }

    /// Whether text in `style` has nothing that these attributes would not give to plain text.
    pub(super) fn account_for(&self, style: Style, is_blank: bool, plain: &Plain) -> bool {
        let alone = self.applied_to(plain.style);
        if is_blank {
            return plain.describe_blank(alone) == plain.describe_blank(style);
        }
        let look = |of: Style| {
            let switches = [of.bold, of.italic, of.underline, of.strike_through];
            (switches, plain.ink_and_paper(of))
        };
        look(alone) == look(style)
    }

    /// Whether `style` shows the wanted inverse video as swapped colours. Emacs draws it that way
    /// when it knows both colours.
    fn hold_by_swapping(&self, style: Style, plain: &Plain) -> bool {
        let others = Self {
            foreground: None,
            background: None,
            inverse: None,
            ..*self
        };
        self.inverse == Some(true)
            && others.applied_to(style) == style
            && plain.ink_and_paper(style) == plain.ink_and_paper(self.applied_to(plain.style))
    }
}
