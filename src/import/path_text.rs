//! The text of a camera path, in the forms that `docs/formats.md` lists.

use glam::{DVec3, Vec3};

use super::error::{At, Result, quoted, refuse};
use super::limits::{LINE_BYTES, PATH_BYTES, POSES};
use super::numbers::{self, Decimals};
use crate::markup::fields::{ADVICE, bare, fields, split};
use crate::model::Pose;

const COLUMNS: &str = "eye_x eye_y eye_z target_x target_y target_z";
/// What the name of a column may have before its axis.
const EYE: [&str; 8] = ["eye", "e", "pos", "position", "p", "cam", "camera", ""];
const TARGET: [&str; 6] = ["target", "t", "look", "lookat", "at", "tgt"];
/// Six columns with one of these hold angles or a direction, and would read as a wrong path.
const NOT_A_TARGET: &str = "yaw pitch roll heading rx rotx rotationx qx dx dirx directionx forwardx";
/// They start like comments, but stand where a number should be.
const SPREADSHEET_ERRORS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];

/// The poses, measured from `origin`.
pub(super) fn parse(bytes: &[u8], origin: DVec3) -> Result<Vec<Pose>> {
    PATH_BYTES.check(bytes.len() as u64)?;
    super::container::refuse_lfs_pointer(bytes)?;
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let (mut header, mut decimals, mut poses) = (None, Decimals::default(), Vec::new());
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))) {
        let mut read = || {
            let Some(cells) = six_cells(line, &mut header, poses.is_empty())? else { return Ok(()) };
            let mut numbers = [0.0; 6];
            for (column, cell) in cells.iter().enumerate() {
                numbers[column] = decimals.read(cell, number, origin[column % 3])?;
            }
            poses.push(pose(numbers)?);
            POSES.check(poses.len() as u64)
        };
        read().at(format_args!("line {number}"))?;
    }
    decimals.finish()?;
    if poses.is_empty() {
        refuse!("there is no pose: each line needs six numbers, {COLUMNS}");
    }
    Ok(poses)
}

pub(crate) fn pose(numbers: [f32; 6]) -> Result<Pose> {
    let (eye, target) = (Vec3::from_slice(&numbers[..3]), Vec3::from_slice(&numbers[3..]));
    if !(eye.is_finite() && target.is_finite()) {
        refuse!("a number is not finite");
    }
    if eye == target {
        refuse!("the eye and the target are both at {eye}, so the view has no direction");
    }
    Ok(Pose { eye, target })
}

/// The cells of a line's pose, in the order of [`COLUMNS`]. `None` for a blank line, a comment, a title or a header.
fn six_cells<'a>(line: &'a str, header: &mut Option<Header>, is_first: bool) -> Result<Option<[&'a str; 6]>> {
    LINE_BYTES.check(line.len() as u64)?;
    let before_hash = split(line, |c| c == '#').next().map_or(0, str::len);
    let (row, comment) = line.split_at(before_hash.min(line.find("//").unwrap_or(line.len())));
    if let Some(error) = SPREADSHEET_ERRORS.iter().find(|error| comment.starts_with(*error)) {
        refuse!("a cell holds the spreadsheet error {error}");
    }
    let is_blank = words(row).next().is_none();
    // A header may be a comment too, if it names only the six columns.
    let named = Header::new(if is_blank { comment.trim_start_matches(['#', '/', ' ']) } else { row });
    if let Some(named) = named.filter(|named| !is_blank || is_first && named.has_only_poses) {
        *header = Some(named);
        return Ok(None);
    }
    if is_blank || is_first && is_title(row) {
        let angle = words(row).find(|word| NOT_A_TARGET.split(' ').any(|name| name == letters(word)));
        return match angle.filter(|_| header.is_none() && words(row).count() == 6) {
            Some(word) => refuse!("the column {} is not one of {COLUMNS}", quoted(word)),
            None => Ok(None),
        };
    }
    header.as_ref().map_or_else(|| six_fields(row), |header| header.pick(row)).map(Some)
}

fn words(row: &str) -> impl Iterator<Item = &str> {
    row.split(|c: char| c.is_whitespace() || ",;()[]\"".contains(c)).filter(|word| !word.is_empty())
}

/// A pose with a slip in it has too many numbers to pass for a title, so it is reported and not skipped.
fn is_title(row: &str) -> bool {
    let is_numeric = |word: &&str| {
        word.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
            || numbers::parse(word).is_some()
    };
    let numeric = words(row).filter(is_numeric).count();
    let named = words(row).count() - numeric;
    named > 0 && (numeric < 3 || named > numeric)
}

/// A column's name without case, punctuation or a unit in brackets.
fn letters(name: &str) -> String {
    let name = name.split(['(', '[']).next().unwrap_or(name);
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The fields of a row that holds a pose and nothing else.
fn six_fields(row: &str) -> Result<[&str; 6]> {
    let mut bracketed = row.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    if let Some(number) = bracketed.find(|inside| numbers::parse(inside).is_some()) {
        refuse!("a spreadsheet means a negative number by ({number}): write a minus sign, or no brackets");
    }
    let fields = fields(row, 6).map_err(super::error::Fault::invalid)?;
    match (<[&str; 6]>::try_from(&fields[..]), fields.len()) {
        (Ok(six), _) => Ok(six),
        (_, count @ 7..) if row.contains(',') && !row.contains('.') => {
            refuse!("{count} fields, not 6; if some are decimal commas, {ADVICE}")
        }
        (_, count) => refuse!("a pose has 6 fields, not {count}: {COLUMNS}"),
    }
}

/// A row that names the six columns.
struct Header {
    /// A space stands for any run of them.
    separator: u8,
    /// The cell that holds each number of a pose.
    columns: [usize; 6],
    width: usize,
    /// No other column has a name.
    has_only_poses: bool,
}

impl Header {
    fn new(row: &str) -> Option<Self> {
        // Spares the rows of numbers.
        row.find(['x', 'X'])?;
        let separator = b";\t,".iter().copied().find(|byte| row.as_bytes().contains(byte)).unwrap_or(b' ');
        let names: Vec<String> = cells(row, separator).into_iter().map(letters).collect();
        let mut columns = [0; 6];
        for (number, column) in columns.iter_mut().enumerate() {
            let (stems, axis) =
                (if number < 3 { &EYE[..] } else { &TARGET[..] }, ['x', 'y', 'z'][number % 3]);
            let find = |stem: &&str| names.iter().position(|name| name.strip_suffix(axis) == Some(stem));
            *column = stems.iter().find_map(find)?;
        }
        let has_only_poses = names.iter().filter(|name| !name.is_empty()).count() == 6;
        Some(Self { separator, columns, width: names.len(), has_only_poses })
    }

    fn pick<'a>(&self, row: &'a str) -> Result<[&'a str; 6]> {
        // The rows may be spaced in another way than the header, which still gives their order.
        if self.width == 6
            && let Ok(fields) = six_fields(row)
        {
            let rank = |column| self.columns.iter().filter(|&&other| other < column).count();
            return Ok(self.columns.map(|column| fields[rank(column)]));
        }
        let all = cells(row, self.separator);
        // A short row can only have lost cells from its end if a separator marks the empty ones.
        let is_whole = self.columns.iter().all(|&column| column < all.len())
            && all.iter().skip(self.width).all(|cell| cell.is_empty())
            && (self.separator != b' ' || all.len() == self.width);
        if !is_whole {
            refuse!("{} fields, but the header has {}", all.len(), self.width);
        }
        Ok(self.columns.map(|column| all[column]))
    }
}

fn cells(row: &str, separator: u8) -> Vec<&str> {
    let is_spaced = separator == b' ';
    let parts = split(row, |c| c == char::from(separator) || is_spaced && c.is_whitespace());
    parts.map(bare).filter(|cell| !(is_spaced && cell.is_empty())).collect()
}
