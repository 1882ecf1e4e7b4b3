//! What a page asks of the viewer. Each call is answered once, with a value or with why not.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use occlux::glam::Vec2;
use occlux::model::Model;
use occlux::{Mode, Settings, import, scenes};
use serde::Deserialize;
use serde_json::{Value, json};

use super::edits::Edits;
use super::news::{self, tell};
use super::view::{FilePose, FileSections};
use crate::cli::failure::Failure;
use crate::viewer::action::Action;
use crate::viewer::app::App;
use crate::viewer::scene::Scene;
use crate::viewer::system::{self, FileSet};

/// As `Call` in `web/site/messages.d.ts`.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Call {
    /// The files that a scene names under its folder.
    List {
        path: PathBuf,
        files: FileSet,
    },
    /// The user has chosen all the files of a set that `is_chosen`, so the scene may open any of them. The
    /// calls in `then` take effect before its first frame, if it has one.
    Open {
        path: PathBuf,
        files: FileSet,
        is_chosen: bool,
        then: Vec<Value>,
    },
    OpenBuiltIn {
        name: String,
        then: Vec<Value>,
    },
    Panel {
        is_shown: bool,
    },
    Mode {
        mode: String,
    },
    Restore {
        edits: Edits,
    },
    Camera {
        pose: FilePose,
    },
    Freeze {
        pose: Option<FilePose>,
    },
    Cut {
        sections: FileSections,
    },
    Hide {
        nodes: Vec<Node>,
        is_hidden: bool,
    },
    Isolate {
        nodes: Vec<Node>,
    },
    ShowAll,
    Walk {
        is_on: bool,
    },
    /// In CSS pixels from the canvas's top left.
    Pick {
        x: f32,
        y: f32,
    },
    Measure,
    Cancel,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Node {
    Index(u32),
    Name(String),
}

/// The calls that are not yet answered, each with the page's number for it.
#[derive(Default)]
pub struct Calls {
    /// Those that came with an `Open` have no number, and their faults are warnings.
    waiting: VecDeque<(Option<u32>, Value)>,
    /// With the calls that came with it.
    opening: Option<(u32, Vec<Value>)>,
    picking: Option<u32>,
    measuring: Option<u32>,
}

fn answer(id: u32, outcome: Result<Value, Failure>) {
    tell(match outcome {
        Ok(value) => json!({ "type": "answer", "id": id, "value": value }),
        Err(failure) => json!({ "type": "answer", "id": id, "error": failure.to_string() }),
    });
}

impl Calls {
    pub fn add(&mut self, id: u32, call: Value) {
        self.waiting.push_back((Some(id), call));
    }

    /// Whether a frame is due for their sake.
    pub fn can_go_on(&self, app: &App) -> bool {
        !self.waiting.is_empty() && app.question.is_none()
    }

    /// Answers the `Open` that a load or a question has ended.
    pub fn end_opening(&mut self, app: &mut App, outcome: Result<(), Failure>) {
        match (self.opening.take(), outcome) {
            (Some((id, then)), Ok(())) => {
                then.into_iter().rev().for_each(|call| self.waiting.push_front((None, call)));
                answer(id, Ok(Value::Null));
            }
            (Some((id, _)), Err(failure)) => answer(id, Err(failure)),
            (None, Err(failure)) => app.notices.warn(failure),
            (None, Ok(())) => {}
        }
    }

    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    /// Call this before a frame.
    pub fn perform(&mut self, app: &mut App) {
        while self.opening.is_none()
            && self.picking.is_none()
            && app.loader.is_none()
            && let Some((id, call)) = self.waiting.pop_front()
        {
            app.pacing.note_change();
            let call = serde_json::from_value(call)
                .map_err(|error| Failure::input(format!("bad arguments: {error}")));
            match (id, call.and_then(|call| self.begin(id.unwrap_or(0), call, app)).transpose()) {
                (Some(id), Some(outcome)) => answer(id, outcome),
                (None, Some(Err(failure))) => app.notices.warn(failure),
                _ => {}
            }
        }
    }

    /// Call this after a frame.
    pub fn finish(&mut self, app: &mut App) {
        if let Some(id) = self.picking.take_if(|_| app.actions.is_empty()) {
            answer(id, Ok(app.scene.as_ref().map_or(Value::Null, news::picked)));
        }
        if let Some(id) = self.measuring.take_if(|_| app.measuring.is_none()) {
            // A page that asks has its own way to show the verdict. With no outcome and no warning, it was cancelled.
            let outcome = app.measured.take().map(|it| json!({ "figures": it.json, "page": it.page }));
            answer(id, app.notices.warning().map_or(Ok(outcome.into()), |cause| Err(Failure::input(cause))));
        }
    }

    /// The answer, unless that has to wait.
    fn begin(&mut self, id: u32, call: Call, app: &mut App) -> Result<Option<Value>, Failure> {
        match call {
            Call::List { path, files } => {
                system::use_files(files);
                return Ok(Some(json!(import::named_files(path)?)));
            }
            Call::Open { path, files, is_chosen, then } => {
                (app.offered, app.args.options.assets.folders) =
                    (files, is_chosen.then(|| "/".into()).into_iter().collect());
                app.open(&path);
                if app.loader.is_none() {
                    // It was a camera path.
                    return app
                        .notices
                        .take_warning()
                        .map_or(Ok(Some(Value::Null)), |cause| Err(Failure::input(cause)));
                }
                self.opening = Some((id, then));
                return Ok(None);
            }
            Call::OpenBuiltIn { name, then } => {
                if !scenes::NAMES.contains(&name.as_str()) {
                    return Err(Failure::input(format!(
                        "There is no scene called {name}. There are {}",
                        scenes::NAMES.join(", ")
                    )));
                }
                app.open(name.as_ref());
                self.opening = Some((id, then));
                return Ok(None);
            }
            Call::Panel { is_shown } => app.interface.hides_panel = !is_shown,
            Call::Mode { mode } => match mode.parse::<Settings>()? {
                settings if settings.baked => {
                    return Err(Failure::input("baked needs a bake, and a page has none"));
                }
                settings if settings == Mode::Frustum.into() => app.choices.is_on = false,
                settings => (app.choices.culling, app.choices.is_on) = (settings, true),
            },
            Call::Restore { edits } => edits.restore(scene(app)?),
            Call::Camera { pose } => {
                let scene = scene(app)?;
                scene.jump(pose.in_model(&scene.source.model)?);
            }
            Call::Freeze { pose } => {
                let scene = scene(app)?;
                let pose = pose.map(|pose| pose.in_model(&scene.source.model)).transpose()?;
                if scene.frozen.is_some() {
                    scene.toggle_freeze();
                }
                if let Some(pose) = pose {
                    scene.jump(pose);
                    scene.toggle_freeze();
                }
            }
            Call::Cut { sections } => {
                let scene = scene(app)?;
                scene.reveal.sections = sections.in_model(&scene.source.model)?;
            }
            Call::Hide { nodes, is_hidden } => {
                let scene = scene(app)?;
                scene.reveal.set_hidden(&placements_under(&nodes, &scene.source.model)?, is_hidden);
            }
            Call::Isolate { nodes } => {
                let scene = scene(app)?;
                let placements = placements_under(&nodes, &scene.source.model)?;
                scene.reveal.show_all();
                scene.reveal.isolate(&placements);
            }
            Call::ShowAll => scene(app)?.reveal.show_all(),
            Call::Walk { is_on } => {
                let scene = scene(app)?;
                if scene.track.is_playing() != is_on {
                    scene.toggle_play();
                }
            }
            Call::Pick { x, y } => {
                scene(app)?;
                let at = egui::pos2(x, y);
                let Some(picture) = app.interface.picture.filter(|picture| picture.contains(at)) else {
                    return Ok(Some(Value::Null));
                };
                let at = (at - picture.center()) / picture.size() * 2.0;
                app.actions.push(Action::Pick { at: Vec2::new(at.x, -at.y), culled: false });
                self.picking = Some(id);
                return Ok(None);
            }
            Call::Measure if app.measuring.is_some() || self.measuring.is_some() => {
                return Err(Failure::input("the level is already being measured"));
            }
            Call::Measure => {
                scene(app)?;
                app.actions.push(Action::Measure);
                self.measuring = Some(id);
                return Ok(None);
            }
            Call::Cancel => {
                app.measuring = None;
                app.actions.retain(|&action| action != Action::Measure);
            }
        }
        Ok(Some(Value::Null))
    }
}

fn scene(app: &mut App) -> Result<&mut Scene, Failure> {
    app.scene.as_mut().ok_or_else(|| Failure::input("no model is loaded"))
}

/// The placements of some nodes, and of all below them. A name stands for every node that has it.
fn placements_under(nodes: &[Node], model: &Model) -> Result<Vec<usize>, Failure> {
    let mut by_name = HashMap::<&str, Vec<u32>>::new();
    model.names.iter().for_each(|(&node, name)| by_name.entry(name).or_default().push(node));
    let mut is_under = HashMap::new();
    for node in nodes {
        let indices = match node {
            Node::Index(index) => std::slice::from_ref(index),
            Node::Name(name) => {
                by_name.get(&**name).ok_or_else(|| Failure::input(format!("no node is called {name}")))?
            }
        };
        is_under.extend(indices.iter().map(|&index| (index, true)));
    }
    let mut answer_for = |node: u32| {
        let upward = std::iter::successors(Some(node), |node| model.parents.get(node).copied());
        let unknown: Vec<_> = upward.clone().take_while(|node| !is_under.contains_key(node)).collect();
        let answer = upward.into_iter().nth(unknown.len()).is_some_and(|known| is_under[&known]);
        is_under.extend(unknown.into_iter().map(|node| (node, answer)));
        answer
    };
    Ok((0..model.placements.len()).filter(|&at| answer_for(model.placements[at].node)).collect())
}
