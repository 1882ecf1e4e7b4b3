//! What the program writes: text, progress and whole files.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use image::ImageEncoder;
use occlux::headless::Picture;
use occlux::import::escaped;
use web_time::{Duration, Instant};

use super::failure::Failure;

static WRITING: Mutex<()> = Mutex::new(());

/// Hold this while writing a file. The program does not exit meanwhile.
pub fn writing() -> MutexGuard<'static, ()> {
    WRITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Exits from any thread, once no file is half written.
pub fn exit(status: u8) -> ! {
    let _idle = writing();
    std::process::exit(status.into())
}

/// Writes a file whole or not at all.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let _busy = writing();
    Ok(occlux::import::write_atomically(path, bytes)?)
}

/// Refuses, before long work, a file that cannot be written.
pub fn check_writable(path: &Path) -> Result<(), Failure> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    tempfile::tempfile_in(folder)
        .map_err(|error| Failure::in_file(path, format!("cannot be written: {}", error.kind())))?;
    if path.is_dir() {
        return Err(Failure::in_file(path, "is a folder"));
    }
    Ok(())
}

pub fn write_png(path: &Path, picture: &Picture) -> Result<(), Failure> {
    let (rgb, mut png): (Vec<u8>, _) =
        (picture.color.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect(), Vec::new());
    image::codecs::png::PngEncoder::new(&mut png)
        .write_image(&rgb, picture.width, picture.height, image::ExtendedColorType::Rgb8)
        .map_err(|error| Failure::in_file(path, error))?;
    write(path, &png)
}

/// Prints a line of results. A reader that has gone away is no fault.
pub fn print(line: impl Display) -> Result<(), Failure> {
    let line = inert(&line.to_string());
    #[cfg(target_family = "wasm")]
    super::page::with(|page| page.print(&line));
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::in_file("standard output", error))
        }
        _ => Ok(()),
    }
}

/// Prints a line for the person watching, on standard error.
pub fn note(line: impl Display) {
    let line = inert(&line.to_string());
    #[cfg(target_family = "wasm")]
    super::page::with(|page| page.note(&line));
    _ = writeln!(std::io::stderr(), "{line}");
}

/// Text that a terminal only shows. Each character that it might obey, line breaks aside, is spelled as JSON
/// would spell it, so a JSON document keeps its value.
fn inert(text: &str) -> String {
    let spell = |c: char| {
        let plain = c.to_string();
        if c == '\n' || escaped(&plain) == plain { plain } else { format!("\\u{:04x}", u32::from(c)) }
    };
    text.chars().map(spell).collect()
}

/// Prints why the program stops, and returns its exit status.
pub fn report(failure: &Failure) -> u8 {
    note(format_args!("occlux: {failure}"));
    failure.status
}

/// A count with its thousands separated.
pub fn count(number: impl TryInto<u64>) -> String {
    indicatif::HumanCount(number.try_into().unwrap_or(u64::MAX)).to_string()
}

/// A bar on a terminal. Elsewhere, a line every few seconds.
pub struct Progress {
    bar: indicatif::ProgressBar,
    next_line: Instant,
}

impl Progress {
    const STEPS: f32 = 1000.0;
    const LINE_EVERY: Duration = Duration::from_secs(5);

    pub fn new(task: impl Display) -> Self {
        let style = indicatif::ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}% {eta:>4}");
        let bar = indicatif::ProgressBar::new(Self::STEPS as u64).with_message(task.to_string());
        bar.set_style(style.expect("the template is valid"));
        Self { bar, next_line: Instant::now() + Self::LINE_EVERY }
    }

    pub fn set(&mut self, share: f32) {
        self.bar.set_position((share * Self::STEPS) as u64);
        if !std::io::stderr().is_terminal() && Instant::now() >= self.next_line {
            self.next_line = Instant::now() + Self::LINE_EVERY;
            note(format_args!("{}: {:.0}%", self.bar.message(), share * 100.0));
        }
    }

    /// For the library's callbacks that count steps and could cancel.
    pub fn step(&mut self, done: u64, all: u64) -> ControlFlow<()> {
        self.set(done as f32 / all.max(1) as f32);
        ControlFlow::Continue(())
    }

    /// Runs through a list, showing how far it has got.
    pub fn over<T>(task: impl Display, items: &[T]) -> impl Iterator<Item = (usize, &T)> {
        let mut progress = Self::new(task);
        items.iter().enumerate().inspect(move |(index, _)| progress.set(*index as f32 / items.len() as f32))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
