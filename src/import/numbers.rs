//! Numbers as people type them and as spreadsheets export them.

use super::error::{Result, quoted, refuse};
use crate::markup::fields::ADVICE;

/// Reads the numbers of one file, and learns from all of them what a comma inside one means.
#[derive(Default)]
pub(super) struct Decimals {
    /// Some comma can only be a decimal one.
    comma: bool,
    point: bool,
    /// The first number that has a comma, and its line.
    first_comma: Option<(usize, String)>,
}

impl Decimals {
    /// The number less `origin`, rounded once.
    pub fn read(&mut self, field: &str, line: usize, origin: f64) -> Result<f32> {
        let number =
            if origin == 0.0 { parse(field) } else { parse_as(field).map(|far: f64| (far - origin) as f32) };
        let Some(number) = number else {
            if field.is_empty() {
                refuse!("a cell is empty");
            }
            if field.contains(',') {
                refuse!("{} is not a number: {ADVICE}", quoted(field));
            }
            refuse!("{} is not a number", quoted(field));
        };
        if !number.is_finite() {
            refuse!("{} is not finite", quoted(field));
        }
        self.point |= field.contains('.');
        if let Some((whole, fraction)) = field.split_once(',') {
            let whole = whole.trim_start_matches(|c: char| !c.is_ascii_digit());
            let may_be_thousands =
                fraction.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
            self.comma |= !may_be_thousands;
            self.first_comma.get_or_insert_with(|| (line, field.to_owned()));
        }
        Ok(number)
    }

    /// Refuses a file whose commas could be read two ways.
    pub fn finish(self) -> Result<()> {
        let Some((line, field)) = self.first_comma else { return Ok(()) };
        if self.point {
            refuse!("line {line}: {} has a comma, but other numbers have a point: {ADVICE}", quoted(&field));
        }
        if !self.comma {
            refuse!("line {line}: the comma in {} may mark decimals or thousands: {ADVICE}", quoted(&field));
        }
        Ok(())
    }
}

/// A number with a decimal point or comma, and perhaps a word processor's minus sign.
pub(super) fn parse(field: &str) -> Option<f32> {
    parse_as(field)
}

fn parse_as<T: std::str::FromStr>(field: &str) -> Option<T> {
    field.parse().ok().or_else(|| field.replace(',', ".").replace(['\u{2212}', '\u{2013}'], "-").parse().ok())
}

/// A coordinate on its way to a file, with no more digits than it takes to read it back.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(untagged)]
pub(crate) enum Coordinate {
    Near(f32),
    Far(f64),
}

impl Coordinate {
    pub fn new(number: f32, origin: f64) -> Self {
        if origin == 0.0 { Self::Near(number) } else { Self::Far(origin + f64::from(number)) }
    }
}

impl std::fmt::Display for Coordinate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Near(number) => number.fmt(f),
            Self::Far(number) => number.fmt(f),
        }
    }
}
