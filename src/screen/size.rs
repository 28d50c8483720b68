//! The size of a frame.

use std::ops::RangeInclusive;
use thiserror::Error;

/// A frame's columns and rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Size {
    pub width: u16,
    pub height: u16,
}

/// A size that no frame can have.
#[derive(Debug, PartialEq, Error)]
#[error("The frame can be 20 to 500 wide and 8 to 200 high, not {width} by {height}.")]
pub struct SizeOutOfRange {
    width: u64,
    height: u64,
}

impl Size {
    pub const WIDTHS: RangeInclusive<u16> = 20..=500;
    pub const HEIGHTS: RangeInclusive<u16> = 8..=200;

    /// The size, if it is within the limits.
    pub fn checked(width: u64, height: u64) -> Result<Self, SizeOutOfRange> {
        match (u16::try_from(width), u16::try_from(height)) {
            (Ok(width), Ok(height))
                if Self::WIDTHS.contains(&width) && Self::HEIGHTS.contains(&height) =>
            {
                Ok(Self { width, height })
            }
            _ => Err(SizeOutOfRange { width, height }),
        }
    }
}
