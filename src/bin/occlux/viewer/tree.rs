//! What the scene tree remembers between frames.

use occlux::model::Model;

use super::outline::Outline;

#[derive(Default)]
pub struct Tree {
    /// Made when it is first needed.
    outline: Option<Outline>,
    pub is_open: bool,
    pub words: String,
    /// The entry that was last chosen, in the tree or in the picture.
    pub chosen: Option<usize>,
    /// The placement that was clicked in the picture, until the tree has shown it.
    pub to_reveal: Option<usize>,
    /// The search field takes the keyboard in the next frame.
    pub wants_keyboard: bool,
}

impl Tree {
    pub fn outline(&mut self, model: &Model) -> &mut Outline {
        self.outline.get_or_insert_with(|| Outline::new(model))
    }

    /// The placements that a key acts on: those of the node that was last chosen.
    pub fn selection(&mut self, model: &Model) -> Option<Vec<usize>> {
        let entry = match self.to_reveal {
            Some(placement) => self.outline(model).entry_of(placement),
            None => self.chosen,
        }?;
        Some(self.outline(model).placements_of(entry).to_vec())
    }

    /// The placements of the chosen entry, if the tree has been made.
    pub fn chosen_placements(&self) -> &[usize] {
        self.outline.as_ref().zip(self.chosen).map_or(&[], |(outline, entry)| outline.placements_of(entry))
    }
}
