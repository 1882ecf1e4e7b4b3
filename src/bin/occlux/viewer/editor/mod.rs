//! Adds, moves and saves occluder boxes.

mod boxes;
pub mod gizmo;
mod judge;
mod new_box;
pub mod panel;
mod save;

use std::path::PathBuf;
use std::sync::Arc;

use occlux::debug::Lines;
use occlux::glam::Affine3A;
use occlux::import::OccluderBox;
use occlux::model::{OccluderShape, Proxies, Ray, Staged};
use occlux::{Camera, Culler, Occluder, OccluderId};

use self::boxes::Boxes;
use self::judge::{Fit, Judge};
use super::notices::Notices;
use super::picked::Picked;
use super::projection::apparent_size;
use super::system::FileSet;
use super::theme;
use crate::cli::failure::Failure;
use crate::cli::source::Source;

/// Boxes that look smaller than this are not outlined.
const SMALLEST_OUTLINED: f32 = 0.05;
const UNCHECKED: egui::Color32 = egui::Color32::from_rgb(70, 210, 255);

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Move,
    Turn,
    Size,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Toggle,
    Use(Tool),
    FillObject,
    AddAtClick,
    Fit,
    Delete,
    Undo,
    Redo,
    Save,
}

pub struct Editor {
    source: Arc<Source>,
    /// Where a save finds the scene's file.
    pub files: FileSet,
    pub boxes: Boxes,
    /// The culler's occluder for each number of `boxes`.
    live: Vec<Option<OccluderId>>,
    pub judge: Judge,
    /// Why this scene cannot be edited, if it cannot.
    refusal: Option<&'static str>,
    pub is_open: bool,
    pub selected: Option<usize>,
    tool: Tool,
    saved_to: Option<PathBuf>,
}

impl Editor {
    pub fn new(
        source: &Arc<Source>,
        staged: &Staged,
        proxies: Proxies,
        is_moving: bool,
        files: FileSet,
    ) -> Self {
        let marks = source.model.occluders.iter().zip(&staged.occluders);
        let refusal = if is_moving {
            Some("This scene is animated, so its occluders cannot be edited.")
        } else {
            (!proxies.authored()).then_some("Authored occluders are turned off by --proxies.")
        };
        Self {
            source: source.clone(),
            files,
            boxes: Boxes::new(OccluderBox::all_in(&source.model)),
            live: marks
                .filter(|(mark, _)| matches!(mark.shape, OccluderShape::Box(_)))
                .map(|(_, &id)| id)
                .collect(),
            judge: Judge::new(source.clone()),
            refusal,
            is_open: false,
            selected: None,
            tool: Tool::Move,
            saved_to: None,
        }
    }

    /// The selected box and its number, while the editor is open.
    pub fn current(&self) -> Option<(usize, &OccluderBox)> {
        let number = self.selected.filter(|_| self.is_open && self.refusal.is_none())?;
        Some((number, self.boxes.get(number)?))
    }

    pub fn perform(
        &mut self,
        command: Command,
        picked: Option<&Picked>,
        notices: &mut Notices,
    ) -> Result<(), Failure> {
        if let Some(refusal) = self.refusal.filter(|_| command != Command::Toggle) {
            return Err(Failure::input(refusal));
        }
        match (command, self.current().map(|(number, current)| (number, current.clone())), picked) {
            (Command::Toggle, ..) => self.is_open ^= true,
            (Command::Use(tool), ..) => self.tool = tool,
            (Command::FillObject, _, Some(picked)) => self.add(new_box::filling(picked.bounds)),
            (Command::AddAtClick, _, Some(picked)) => self.add(new_box::in_wall(&self.source.model, picked)),
            (Command::FillObject | Command::AddAtClick, _, None) => notices.tell("Click a wall first"),
            (Command::Fit, Some((number, asked)), _) => self.judge.fit(Fit { number, asked, is_new: false }),
            (Command::Delete, Some((number, _)), _) => self.boxes.edit(number, None),
            (Command::Fit | Command::Delete, None, _) => {}
            (Command::Undo, ..) => self.selected = self.boxes.undo().or(self.selected),
            (Command::Redo, ..) => self.selected = self.boxes.redo().or(self.selected),
            (Command::Save, ..) => self.save(self.destination(), notices)?,
        }
        Ok(())
    }

    fn add(&mut self, mut new: OccluderBox) {
        let number = self.boxes.numbered();
        new.name = format!("occluder {}", number + 1);
        self.judge.fit(Fit { number, asked: new.clone(), is_new: true });
        self.boxes.edit(number, Some(new));
        (self.selected, self.is_open) = (Some(number), true);
    }

    /// Selects the nearest box under the pointer that is in front of the clicked object or inside it.
    pub fn click(&mut self, ray: Ray, picked: Option<&Picked>) {
        let entries = self.boxes.iter().filter_map(|(number, each)| {
            let distance = ray.enters(each.bounds())?;
            let is_near = |picked: &Picked| {
                distance <= picked.point.distance(ray.at(0.0))
                    || picked.bounds.aabb().intersects(each.bounds().aabb())
            };
            picked.is_none_or(is_near).then_some((number, distance))
        });
        self.selected = entries.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(number, _)| number);
    }

    /// Takes in the checker's answers, and gives the culler the boxes that have changed.
    pub fn update(&mut self, culler: &mut Culler, notices: &mut Notices) {
        let current = self.current().map(|(number, _)| number);
        self.judge.update(&mut self.boxes, current, notices);
        self.live.resize(self.boxes.numbered(), None);
        while let Some(number) = self.boxes.take_changed() {
            let removed = self.live[number].take().map_or(Ok(()), |id| culler.remove_occluder(id));
            let added = self.boxes.get(number).map(|each| {
                let transform = Affine3A::from_rotation_translation(each.rotation.normalize(), each.position);
                culler.add_occluder(Occluder::Box(each.half_extents), transform)
            });
            match removed.and(added.transpose()) {
                Ok(id) => self.live[number] = id,
                Err(error) => notices.warn(error),
            }
        }
    }

    pub fn outline(&self, lines: &mut Lines, camera: &Camera) {
        if !self.is_open || self.refusal.is_some() {
            return;
        }
        for (number, each) in self.boxes.iter() {
            let (overhang, bounds) = (self.judge.verdict(number).flatten(), each.bounds());
            let verdict =
                self.judge.verdict(number).map(|overhang| overhang.map_or(theme::ON, |_| theme::BAD));
            let [r, g, b, _] = verdict.unwrap_or(UNCHECKED).to_array();
            if self.selected == Some(number) {
                lines.on_top([r, g, b, 255]).bounds(bounds);
                if let Some(overhang) = overhang {
                    let radius = overhang.position.distance(camera.eye()) * 0.012;
                    lines.on_top([r, g, b, 255]).sphere(occlux::Sphere::new(overhang.position, radius));
                }
            } else if overhang.is_some() || apparent_size(camera, bounds) > SMALLEST_OUTLINED {
                lines.on_top([r, g, b, 110]).bounds(bounds);
            }
        }
    }

    /// A box that the checker has found to stick out.
    pub fn first_too_big(&self) -> Option<(usize, &OccluderBox)> {
        self.boxes.iter().find(|&(number, _)| self.judge.verdict(number).flatten().is_some())
    }
}
