//! Runs the checker beside the window, so that a large scene never stalls a drag.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use occlux::Obb;
use occlux::check::{Checker, Overhang};
use occlux::glam::Vec3;
use occlux::import::OccluderBox;

use super::boxes::Boxes;
use crate::cli::source::Source;
use crate::viewer::notices::Notices;
use crate::viewer::system::Task;

/// Boxes checked at a time, when all are.
const BATCH: usize = 128;

/// The answer about a number's box as it was when asked.
enum Answer {
    Checked(usize, Obb, Option<Overhang>),
    Fitted(Fit, Option<Obb>),
}

/// A box to shrink into solid geometry.
pub struct Fit {
    pub number: usize,
    pub asked: OccluderBox,
    /// Fitting is then part of the step that added it.
    pub is_new: bool,
}

pub struct Judge {
    source: Arc<Source>,
    /// Made when it is first needed.
    checker: Arc<OnceLock<Checker>>,
    working: Option<Task<Vec<Answer>>>,
    to_fit: Vec<Fit>,
    verdicts: HashMap<usize, (Obb, Option<Overhang>)>,
    /// Check every box, and not only the selected one.
    pub checks_all: bool,
}

impl Judge {
    pub fn new(source: Arc<Source>) -> Self {
        let (checker, verdicts) = Default::default();
        Self { source, checker, working: None, to_fit: Vec::new(), verdicts, checks_all: false }
    }

    /// The latest verdict on a number, which during a drag is a frame or two old.
    pub fn verdict(&self, number: usize) -> Option<Option<Overhang>> {
        self.verdicts.get(&number).map(|&(_, overhang)| overhang)
    }

    pub fn is_busy(&self) -> bool {
        self.working.is_some()
    }

    pub fn fit(&mut self, fit: Fit) {
        self.to_fit.push(fit);
    }

    pub fn update(&mut self, boxes: &mut Boxes, selected: Option<usize>, notices: &mut Notices) {
        let answers = self.working.take_if(|task| task.is_done()).and_then(Task::finish);
        for answer in answers.into_iter().flatten() {
            match answer {
                Answer::Checked(number, bounds, overhang) => {
                    _ = self.verdicts.insert(number, (bounds, overhang))
                }
                Answer::Fitted(.., None) => {
                    notices.tell("No useful part of the box is inside solid geometry")
                }
                Answer::Fitted(Fit { number, asked, is_new }, Some(fitted)) => {
                    let new = if fitted == asked.bounds() { continue } else { resized(&asked, fitted) };
                    if is_new {
                        boxes.amend(number, &asked, &new);
                    } else if boxes.get(number) == Some(&asked) {
                        boxes.edit(number, Some(new));
                    }
                }
            }
        }
        if !self.is_busy() {
            self.start(boxes, selected);
        }
    }

    fn start(&mut self, boxes: &Boxes, selected: Option<usize>) {
        let others = (0..boxes.numbered()).take_while(|_| self.checks_all);
        let stale = |number| {
            let bounds = boxes.get(number)?.bounds();
            self.verdicts.get(&number).is_none_or(|&(judged, _)| judged != bounds).then_some((number, bounds))
        };
        let to_check: Vec<_> = selected.into_iter().chain(others).filter_map(stale).take(BATCH).collect();
        let to_fit = std::mem::take(&mut self.to_fit);
        if to_check.is_empty() && to_fit.is_empty() {
            return;
        }
        let (source, checker) = (self.source.clone(), self.checker.clone());
        self.working = Some(Task::start(async move || {
            let checker = checker.get_or_init(|| Checker::new(&source.model));
            let check = |(number, bounds)| Answer::Checked(number, bounds, checker.check_box(bounds));
            let fit = |fit: Fit| {
                let fitted = checker.fit(fit.asked.bounds());
                Answer::Fitted(fit, fitted)
            };
            to_check.into_iter().map(check).chain(to_fit.into_iter().map(fit)).collect()
        }));
    }
}

fn resized(old: &OccluderBox, bounds: Obb) -> OccluderBox {
    let mut new = old.clone();
    (new.position, new.half_extents) = (bounds.center, Vec3::from(bounds.half_axes.map(Vec3::length)));
    new
}
