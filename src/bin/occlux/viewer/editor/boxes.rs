//! The boxes being edited, with their history. A box keeps its number for good.

use occlux::import::OccluderBox;

/// A number, and what to put back in it.
type Step = (usize, Option<OccluderBox>);

pub struct Boxes {
    numbered: Vec<Option<OccluderBox>>,
    saved: Vec<Option<OccluderBox>>,
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// The number that the gesture in progress is changing.
    dragged: Option<usize>,
    changed: Vec<usize>,
}

impl Boxes {
    pub fn new(boxes: Vec<OccluderBox>) -> Self {
        let numbered: Vec<_> = boxes.into_iter().map(Some).collect();
        Self {
            saved: numbered.clone(),
            numbered,
            undo: Vec::new(),
            redo: Vec::new(),
            dragged: None,
            changed: Vec::new(),
        }
    }

    pub fn numbered(&self) -> usize {
        self.numbered.len()
    }

    pub fn get(&self, number: usize) -> Option<&OccluderBox> {
        self.numbered.get(number)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &OccluderBox)> {
        self.numbered.iter().enumerate().filter_map(|(number, each)| Some((number, each.as_ref()?)))
    }

    /// One step of history. The number after the last adds a box.
    pub fn edit(&mut self, number: usize, new: Option<OccluderBox>) {
        self.end_gesture();
        if self.get(number) != new.as_ref() {
            let step = self.swap((number, new));
            self.undo.push(step);
            self.redo.clear();
        }
    }

    /// Replaces a box wherever the history has it, as if it had always been `new`.
    pub fn amend(&mut self, number: usize, old: &OccluderBox, new: &OccluderBox) {
        let steps = self.undo.iter_mut().chain(&mut self.redo).filter(|step| step.0 == number);
        let versions = steps.map(|step| &mut step.1).chain(self.numbered.get_mut(number)).flatten();
        versions.filter(|version| *version == old).for_each(|version| version.clone_from(new));
        self.changed.push(number);
    }

    /// Changes a box, as one step of history with the rest of the gesture.
    pub fn drag(&mut self, number: usize, new: OccluderBox) {
        if self.dragged == Some(number) {
            self.swap((number, Some(new)));
        } else if self.get(number) != Some(&new) {
            self.edit(number, Some(new));
            self.dragged = Some(number);
        }
    }

    pub fn end_gesture(&mut self) {
        self.dragged = None;
    }

    /// Returns the number that changed.
    pub fn undo(&mut self) -> Option<usize> {
        self.end_gesture();
        let step = self.undo.pop().map(|step| self.swap(step))?;
        self.redo.push(step);
        self.changed.last().copied()
    }

    pub fn redo(&mut self) -> Option<usize> {
        let step = self.redo.pop().map(|step| self.swap(step))?;
        self.undo.push(step);
        self.changed.last().copied()
    }

    pub fn can_undo_and_redo(&self) -> [bool; 2] {
        [!self.undo.is_empty(), !self.redo.is_empty()]
    }

    pub fn is_unsaved(&self) -> bool {
        (0..self.numbered()).any(|number| self.get(number) != self.saved.get(number).and_then(Option::as_ref))
    }

    /// Each box that an edit in the history has changed, as it now is.
    #[cfg(target_family = "wasm")]
    pub fn edited(&self) -> impl Iterator<Item = (usize, Option<&OccluderBox>)> {
        let touched: std::collections::BTreeSet<_> = self.undo.iter().map(|step| step.0).collect();
        touched.into_iter().map(|number| (number, self.get(number)))
    }

    pub fn mark_saved(&mut self) {
        self.saved.clone_from(&self.numbered);
    }

    pub fn take_changed(&mut self) -> Option<usize> {
        self.changed.pop()
    }

    fn swap(&mut self, (number, new): Step) -> Step {
        self.numbered.resize(self.numbered().max(number + 1), None);
        self.changed.push(number);
        (number, std::mem::replace(&mut self.numbered[number], new))
    }
}

#[cfg(test)]
#[test]
fn a_drag_is_one_step_and_undoing_back_to_a_save_leaves_nothing_unsaved() {
    use occlux::glam::{Quat, Vec3};
    let at = |x| OccluderBox::new(Vec3::X * x, Quat::IDENTITY, Vec3::ONE);
    let mut boxes = Boxes::new(vec![at(0.0)]);
    boxes.edit(1, Some(at(5.0)));
    [1.0, 2.0, 3.0].into_iter().for_each(|x| boxes.drag(0, at(x)));
    assert_eq!((boxes.undo(), boxes.get(0), boxes.is_unsaved()), (Some(0), Some(&at(0.0)), true));
    assert_eq!((boxes.undo(), boxes.get(1), boxes.is_unsaved()), (Some(1), None, false));
    assert_eq!(
        (boxes.undo(), boxes.redo(), boxes.redo(), boxes.get(0)),
        (None, Some(1), Some(0), Some(&at(3.0)))
    );

    boxes.mark_saved();
    assert!(!boxes.is_unsaved() && boxes.undo().is_some() && boxes.is_unsaved());
}

#[cfg(test)]
#[test]
fn adding_a_box_and_fitting_it_is_one_step_even_if_it_was_undone_meanwhile() {
    use occlux::glam::{Quat, Vec3};
    let [rough, fitted] =
        [1.0, 0.5].map(|half| OccluderBox::new(Vec3::ZERO, Quat::IDENTITY, Vec3::splat(half)));
    for is_undone_first in [false, true] {
        let mut boxes = Boxes::new(Vec::new());
        boxes.edit(0, Some(rough.clone()));
        is_undone_first.then(|| boxes.undo());
        boxes.amend(0, &rough, &fitted);
        boxes.undo();
        assert_eq!((boxes.get(0), boxes.can_undo_and_redo()), (None, [false, true]));
        assert_eq!((boxes.redo(), boxes.get(0)), (Some(0), Some(&fitted)));
    }
}
