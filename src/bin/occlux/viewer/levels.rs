//! Generates a scene's levels of detail beside the frames, when they are first asked for.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use occlux::headless::Gpu;
use occlux::model::Capacity;
use occlux::{Detail, Error};

use super::notices::Notices;
use super::system::{self, Task};
use crate::cli::setup::Setup;
use crate::cli::source::Source;

type Outcome = Result<Vec<Option<Detail>>, Error>;

#[derive(Default)]
pub struct Levels {
    is_begun: bool,
    task: Option<Task<Outcome>>,
    /// The bits of the share done.
    progress: Arc<AtomicU32>,
}

impl Levels {
    pub fn update(
        &mut self,
        is_wanted: bool,
        gpu: &Gpu,
        source: &Arc<Source>,
        setup: &mut Setup,
        notices: &mut Notices,
    ) {
        if is_wanted && !std::mem::replace(&mut self.is_begun, true) {
            if let Err(error) = Capacity::new(&gpu.device.limits()).with_detail(true).check(&source.model) {
                return notices.warn(format_args!("There are no levels of detail: {error}"));
            }
            let (source, progress) = (source.clone(), self.progress.clone());
            self.task = Some(Task::start(async move || {
                source.model.generate_detail(&mut |share| {
                    progress.store(share.to_bits(), Ordering::Relaxed);
                    system::show_progress(source.name.as_ref(), share);
                })
            }));
        }
        if let Some(outcome) = self.task.take_if(|task| task.is_done()).and_then(Task::finish)
            && let Err(error) = outcome.and_then(|details| setup.add_detail(details))
        {
            notices.warn(format_args!("Not all meshes have levels of detail: {error}"));
        }
    }

    /// While they are being generated.
    pub fn progress(&self) -> Option<f32> {
        self.task.as_ref().map(|_| f32::from_bits(self.progress.load(Ordering::Relaxed)))
    }
}
