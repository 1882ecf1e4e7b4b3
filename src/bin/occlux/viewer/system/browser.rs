//! The viewer has one thread in a browser: a worker, so that the page lives while it is busy.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::cli::names::stem;
use crate::cli::page;

/// Work that is done when the frame next waits.
pub struct Task<T>(Rc<RefCell<Option<T>>>);

impl<T: 'static> Task<T> {
    pub fn start(work: impl AsyncFnOnce() -> T + 'static) -> Self {
        let result = Rc::new(RefCell::new(None));
        let shared = result.clone();
        wasm_bindgen_futures::spawn_local(async move { _ = shared.replace(Some(work().await)) });
        Self(result)
    }

    pub fn is_done(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub fn finish(self) -> Option<T> {
        self.0.take()
    }
}

/// No frame is drawn during a load, so the page shows it.
pub fn show_progress(scene: &Path, share: f32) {
    page::with(|page| page.progress(&stem(scene), share));
}

/// The page hands over what was chosen, as if it had been dropped.
pub fn choose_scene(_: Option<&Path>) -> Task<Option<PathBuf>> {
    page::with(|page| page.choose());
    Task::start(async || None)
}

pub fn choose_destination(suggested: &Path) -> Task<Option<PathBuf>> {
    let suggested = suggested.to_owned();
    Task::start(async || Some(suggested))
}

pub fn spare_folder() -> PathBuf {
    PathBuf::new()
}

/// Makes paths mean the files of this set.
pub fn use_files(set: super::FileSet) {
    page::with(|page| page.use_files(set));
}
