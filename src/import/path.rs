//! Camera paths: one pose a line, as six numbers.

use std::io::Read;
use std::path::Path;

use glam::{DVec3, Vec3};

use super::atomic::{refuse_to_replace, write_atomically};
use super::error::{At, Fault, ImportError, Result, quoted, refuse};
use super::limits::{LINE_BYTES, PATH_BYTES, POSES};
use super::numbers::{self, ADVICE, Coordinate, Decimals, bare, split};
use crate::model::{Model, Pose};

const COLUMNS: &str = "eye_x eye_y eye_z target_x target_y target_z";
/// They start like comments, but stand where a number should be.
const SPREADSHEET_ERRORS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];

/// Reads a camera path for a model from a file. See [`parse_path`] for its form.
///
/// # Errors
/// If the file cannot be read, or as [`parse_path`].
pub fn read_path(path: impl AsRef<Path>, model: &Model) -> Result<Vec<Pose>, ImportError> {
    let read = || {
        // A pipe is welcome here: the user named it, and a script may be making the path.
        let mut bytes = Vec::new();
        super::files::open(path.as_ref())?.take(PATH_BYTES.most() + 1).read_to_end(&mut bytes)?;
        parse(&bytes, model.origin)
    };
    read().map_err(|fault| fault.in_file(Some(path.as_ref())))
}

/// Reads a camera path from text: one pose a line, as `eye_x eye_y eye_z target_x target_y target_z`.
/// The text is in the coordinates of the scene's file, and the poses are in the model's.
///
/// Spaces, tabs, commas or semicolons part the numbers. Blank lines, `#` comments and a header are
/// skipped, and a header that names the six columns may put them in any order among others.
///
/// ```
/// let model = occlux::model::Model::default();
/// let poses = occlux::import::parse_path("0, 1.7, 5, 0, 1.7, 0  # the door", &model)?;
/// assert_eq!(poses[0].eye.y, 1.7);
/// # Ok::<(), occlux::import::ImportError>(())
/// ```
///
/// # Errors
/// If there is no pose, a line is not six finite numbers, an eye is at its target, or a comma could
/// be read two ways.
pub fn parse_path(text: impl AsRef<[u8]>, model: &Model) -> Result<Vec<Pose>, ImportError> {
    parse(text.as_ref(), model.origin).map_err(|fault| fault.in_file(None))
}

/// Writes a model's poses as a camera path, atomically. The path is in the coordinates of the scene's file,
/// with the digits that read back to the same poses.
///
/// # Errors
/// If the path could not be read back, or the file cannot be written or is one that the scene uses.
pub fn write_path(path: impl AsRef<Path>, poses: &[Pose], model: &Model) -> Result<(), ImportError> {
    let line = |&pose| numbers_of(pose, model.origin).map(|number| number.to_string()).join(" ") + "\n";
    let (path, text) = (path.as_ref(), poses.iter().map(line).collect::<String>());
    refuse_to_replace(path, model.files())
        .and_then(|()| parse(text.as_bytes(), model.origin))
        .map_err(|fault| fault.in_file(Some(path)))?;
    write_atomically(path, text.as_bytes())
}

/// A pose as a file holds it.
pub(crate) fn numbers_of(Pose { eye, target }: Pose, origin: DVec3) -> [Coordinate; 6] {
    std::array::from_fn(|k| Coordinate::new([eye, target][k / 3][k % 3], origin[k % 3]))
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

fn parse(bytes: &[u8], origin: DVec3) -> Result<Vec<Pose>> {
    PATH_BYTES.check(bytes.len() as u64)?;
    super::container::refuse_lfs_pointer(bytes)?;
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut reader = Reader { origin, ..Reader::default() };
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))) {
        reader.line(line, number).at(format_args!("line {number}"))?;
    }
    reader.decimals.finish()?;
    if reader.poses.is_empty() {
        refuse!("there is no pose: each line needs six numbers, {COLUMNS}");
    }
    Ok(reader.poses)
}

#[derive(Default)]
struct Reader {
    origin: DVec3,
    header: Option<Header>,
    decimals: Decimals,
    poses: Vec<Pose>,
}

impl Reader {
    fn line(&mut self, line: &str, number: usize) -> Result<()> {
        LINE_BYTES.check(line.len() as u64)?;
        let comment =
            split(line, |c| c == '#').next().map_or(0, str::len).min(line.find("//").unwrap_or(line.len()));
        let (row, comment) = line.split_at(comment);
        let row = row.trim_end_matches('\x1a');
        if let Some(error) = SPREADSHEET_ERRORS.iter().find(|error| comment.starts_with(*error)) {
            refuse!("a cell holds the spreadsheet error {error}");
        }
        if words(row).next().is_none() || row.starts_with("```") {
            // NumPy writes its header as a comment.
            let named = Header::new(comment.trim_start_matches(['#', '/', ' ']));
            if let Some(header) = named.filter(|header| self.poses.is_empty() && header.named == 6) {
                self.header = Some(header);
            }
            return Ok(());
        }
        if let Some(header) = Header::new(row) {
            self.header = Some(header);
            return Ok(());
        }
        if self.poses.is_empty() && is_heading(row) {
            return if self.header.is_some() { Ok(()) } else { refuse_angles(row) };
        }
        let cells = self.header.as_ref().map_or_else(|| six_fields(row), |header| header.pick(row))?;
        let mut numbers = [0.0; 6];
        for (column, cell) in cells.into_iter().enumerate() {
            numbers[column] = self.decimals.read(cell, number, self.origin[column % 3])?;
        }
        POSES.check(self.poses.len() as u64 + 1)?;
        self.poses.push(pose(numbers)?);
        Ok(())
    }
}

fn words(row: &str) -> impl Iterator<Item = &str> {
    row.split(|c: char| c.is_whitespace() || ",;|()[]".contains(c)).map(bare).filter(|word| !word.is_empty())
}

/// A title or a row of names. A pose with a slip in it has too many numbers to pass for one, so it
/// is reported and not skipped.
fn is_heading(row: &str) -> bool {
    let is_numeric =
        |word: &&str| word.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit());
    let numeric = words(row).filter(|word| is_numeric(word) || numbers::parse(word).is_some()).count();
    let named = words(row).count() - numeric;
    named > 0 && (numeric < 3 || named > numeric)
}

/// Six columns of a position and angles, or a direction, would read as a wrong path with no error.
fn refuse_angles(heading: &str) -> Result<()> {
    const NOT_A_TARGET: [&str; 12] = [
        "yaw",
        "pitch",
        "roll",
        "rx",
        "rotx",
        "rotationx",
        "dx",
        "dirx",
        "directionx",
        "forwardx",
        "qx",
        "heading",
    ];
    match words(heading).find(|word| NOT_A_TARGET.contains(&letters(word).as_str())) {
        Some(word) if words(heading).count() == 6 => {
            refuse!("the column {} is not one of {COLUMNS}", quoted(word))
        }
        _ => Ok(()),
    }
}

/// A column's name without case, punctuation or a unit in brackets.
fn letters(name: &str) -> String {
    let name = name.split(['(', '[']).next().unwrap_or(name);
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn six_fields(row: &str) -> Result<[&str; 6]> {
    let mut bracketed = row.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    if let Some(number) = bracketed.find(|inside| numbers::parse(inside).is_some()) {
        refuse!("a spreadsheet means a negative number by ({number}): write a minus sign, or no brackets");
    }
    numbers::fields(row, 6)?.try_into().map_err(|fields: Vec<_>| {
        let count = fields.len();
        if count > 6 && row.contains(',') && !row.contains('.') {
            return Fault::invalid(format_args!(
                "{count} fields, not 6; if some are decimal commas, {ADVICE}"
            ));
        }
        Fault::invalid(format_args!("a pose has 6 fields, not {count}: {COLUMNS}"))
    })
}

/// A row that names the six columns.
struct Header {
    /// `None` for runs of spaces.
    separator: Option<char>,
    /// The cell that holds each number of a pose.
    cells: [usize; 6],
    /// How many cells have a name.
    named: usize,
    width: usize,
}

impl Header {
    fn new(row: &str) -> Option<Self> {
        const EYE: [&str; 8] = ["eye", "e", "pos", "position", "p", "cam", "camera", ""];
        const TARGET: [&str; 6] = ["target", "t", "look", "lookat", "at", "tgt"];
        // Spares the rows of numbers.
        row.find(['x', 'X'])?;
        let separator = [';', '\t', ',', '|'].into_iter().find(|&separator| row.contains(separator));
        let names: Vec<String> = cells(row, separator).into_iter().map(letters).collect();
        let mut cells = [0; 6];
        for (column, cell) in cells.iter_mut().enumerate() {
            let (stems, axis) =
                (if column < 3 { &EYE[..] } else { &TARGET[..] }, ['x', 'y', 'z'][column % 3]);
            *cell = stems
                .iter()
                .find_map(|stem| names.iter().position(|name| name.strip_suffix(axis) == Some(stem)))?;
        }
        Some(Self {
            separator,
            cells,
            named: names.iter().filter(|name| !name.is_empty()).count(),
            width: names.len(),
        })
    }

    fn pick<'a>(&self, row: &'a str) -> Result<[&'a str; 6]> {
        let all = cells(row, self.separator);
        let fits = self.cells.iter().all(|&cell| cell < all.len())
            && all.iter().skip(self.width).all(|cell| cell.is_empty());
        // A short row can only have lost cells from its end if a separator marks the empty ones.
        if fits
            && (self.separator.is_some() || all.len() == self.width && !row.contains([',', ';', '(', '[']))
        {
            return Ok(self.cells.map(|cell| all[cell]));
        }
        if self.named > 6 {
            refuse!("{} fields, but the header has {}", all.len(), self.width);
        }
        // The rows are spaced in another way than the header, which still gives their order.
        let fields = six_fields(row)?;
        Ok(self.cells.map(|cell| fields[self.cells.iter().filter(|&&other| other < cell).count()]))
    }
}

fn cells(row: &str, separator: Option<char>) -> Vec<&str> {
    match separator {
        Some(separator) => split(row, |c| c == separator).map(bare).collect(),
        None => split(row, char::is_whitespace).map(bare).filter(|cell| !cell.is_empty()).collect(),
    }
}
