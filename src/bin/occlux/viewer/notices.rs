//! Messages over the picture. Each also goes to standard error.

use std::fmt::Display;

use occlux::import::escaped;
use web_time::{Duration, Instant};

use crate::cli::output;

const SHOWN_FOR: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Notices {
    news: Option<(String, Instant)>,
    warning: Option<String>,
}

impl Notices {
    /// Shows a message for a few seconds.
    pub fn tell(&mut self, message: impl Display) {
        let message = escaped(&message.to_string());
        output::note(&message);
        self.news = Some((message, Instant::now()));
    }

    /// Shows a message until it is dismissed.
    pub fn warn(&mut self, message: impl Display) {
        let message = escaped(&message.to_string());
        output::note(format_args!("occlux: {message}"));
        self.warning = Some(message);
    }

    /// The latest message, and how much longer it is shown.
    pub fn news(&self) -> Option<(&str, Duration)> {
        let (message, since) = self.news.as_ref()?;
        Some((message, SHOWN_FOR.checked_sub(since.elapsed())?))
    }

    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    pub fn take_warning(&mut self) -> Option<String> {
        self.warning.take()
    }
}
