//! What goes wrong with a file, and how it is told.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use super::escape::escaped;
use crate::markup::{Cause, MarkupError};

/// The kind of an [`ImportError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read or write a file.
    Io(std::io::ErrorKind),
    /// The contents are damaged, ambiguous or break the format's rules.
    Invalid,
    /// The file needs a version, an extension or a kind of URI that Occlux does not read.
    Unsupported,
    /// The contents pass one of the stated limits, or the memory that there is.
    Limit,
    /// The scene needs a file outside its own folder. [`LoadOptions::assets`](super::LoadOptions::assets)
    /// allows that.
    Outside,
}

/// Why a file could not be read or written. It displays as one line that names the file, the location
/// in it and the cause, with control characters escaped.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ImportError {
    path: Option<PathBuf>,
    fault: Fault,
    pub(super) outside: Vec<PathBuf>,
}

impl ImportError {
    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.fault.kind
    }

    /// The file, unless the input was bytes.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// For [`ErrorKind::Outside`], every file that the scene names and was not allowed to open, so that a
    /// host can ask its user about them.
    pub fn outside_files(&self) -> &[PathBuf] {
        &self.outside
    }
}

impl Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", escaped(&path.to_string_lossy()))?;
        }
        self.fault.fmt(f)
    }
}

impl std::error::Error for ImportError {}

/// An error that does not know its file yet. It gathers locations as it travels outward.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Fault {
    pub kind: ErrorKind,
    message: String,
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self { kind, message: shortened(&cause.to_string(), 400) }
    }

    pub fn invalid(cause: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, cause)
    }

    pub fn unsupported(cause: impl Display) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    pub fn at(self, location: impl Display) -> Self {
        Self { message: format!("{}: {}", shortened(&location.to_string(), 200), self.message), ..self }
    }

    pub fn in_file(self, path: Option<&Path>) -> ImportError {
        ImportError { path: path.map(Path::to_owned), fault: self, outside: Vec::new() }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&escaped(&self.message))
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error)
    }
}

impl From<MarkupError> for Fault {
    fn from(error: MarkupError) -> Self {
        Self::new(
            if let Cause::TooLong(_) = error.cause { ErrorKind::Limit } else { ErrorKind::Invalid },
            error,
        )
    }
}

impl From<ImportError> for Fault {
    fn from(error: ImportError) -> Self {
        error.fault
    }
}

/// Names the location of a failure.
pub(crate) trait At<T> {
    fn at(self, location: impl Display) -> Result<T>;
}

impl<T, E: Into<Fault>> At<T> for Result<T, E> {
    fn at(self, location: impl Display) -> Result<T> {
        self.map_err(|fault| fault.into().at(location))
    }
}

/// For what the scene can do without: `warn` hears of a fault, unless it is a limit.
pub(super) fn spared<T>(result: Result<T>, warn: impl FnOnce(Fault)) -> Result<Option<T>> {
    match result {
        Err(fault) if fault.kind != ErrorKind::Limit => {
            warn(fault);
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Returns an [`ErrorKind::Invalid`] fault.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::import::error::Fault::invalid(format_args!($($message)*)))
    };
}
pub(crate) use refuse;

/// What was left out or stood in for. A file with a million flaws must not print a million lines.
#[derive(Default)]
pub(super) struct Warnings {
    kept: Vec<String>,
    dropped: usize,
}

impl Warnings {
    const MOST: usize = 50;

    pub fn push(&mut self, warning: impl Display) {
        if self.kept.len() < Self::MOST {
            self.kept.push(escaped(&shortened(&warning.to_string(), 800)));
        } else {
            self.dropped += 1;
        }
    }

    pub fn finish(mut self) -> Vec<String> {
        if self.dropped > 0 {
            self.kept.push(format!("and {} more warnings", self.dropped));
        }
        self.kept
    }
}

/// Text from a file, in quotes and short enough for a message.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", shortened(text, 120))
}

/// Leaves out the middle, since the end of a message or of a path says as much as its start.
fn shortened(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(most / 2), text.ceil_char_boundary(text.len() - most / 2));
    format!("{}...{}", &text[..head], &text[tail..])
}
