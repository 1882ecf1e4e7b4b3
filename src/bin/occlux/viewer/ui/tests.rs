//! Runs the viewer's own frames in a window that is never shown, and reads the words that they lay out.

use clap::Parser;
use egui::{Event, Key, Pos2, Rect, Vec2, vec2};
use occlux::headless::Gpu;

use crate::cli::args::ViewArgs;
use crate::viewer::action::Action;
use crate::viewer::app::App;
use crate::viewer::device::Device;

const PHONE: Vec2 = vec2(360.0, 640.0);
const DESKTOP: Vec2 = vec2(900.0, 560.0);
const TRIANGLE: &str = r#"{
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0}], "images": [{"uri": "lost.png"}],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
        {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}
    ],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]
}"#;

struct Viewer {
    app: App,
    context: egui::Context,
    size: Vec2,
    /// Each text of the last frame, where it is, and whether all of it shows.
    texts: Vec<(String, Rect, bool)>,
    folder: tempfile::TempDir,
}

impl Viewer {
    fn open(size: Vec2) -> Self {
        #[derive(Parser)]
        struct Command {
            #[command(flatten)]
            args: ViewArgs,
        }
        let (folder, context) = (tempfile::tempdir().unwrap(), egui::Context::default());
        let scene = folder.path().join("level.gltf");
        std::fs::write(&scene, TRIANGLE).unwrap();
        crate::viewer::theme::apply(&context);
        let mut app =
            App::new(&Device::watch(Gpu::new().unwrap()).unwrap(), &Command::parse_from(["occlux"]).args);
        app.open(&scene);
        while app.scene.is_none() {
            app.take_loaded().unwrap();
            std::thread::yield_now();
        }
        let mut viewer = Self { app, context, size, texts: Vec::new(), folder };
        viewer.send(Vec::new());
        viewer
    }

    /// egui needs further frames to place what is new.
    fn send(&mut self, mut events: Vec<Event>) {
        for _ in 0..4 {
            let (window, events) = (Rect::from_min_size(Pos2::ZERO, self.size), std::mem::take(&mut events));
            let input = egui::RawInput { screen_rect: Some(window), events, ..Default::default() };
            let mut output = self.context.run_ui(input, |ui| super::show(ui, &mut self.app, 0.1));
            output.textures_delta.clear();
            let texts = output.shapes.iter().filter_map(|clipped| {
                let egui::Shape::Text(text) = &clipped.shape else { return None };
                let (rect, within) = (text.visual_bounding_rect(), clipped.clip_rect.intersect(window));
                Some((text.galley.text().to_owned(), rect, within.expand(1.0).contains_rect(rect)))
            });
            self.texts = texts.collect();
        }
    }

    fn find(&self, words: &str) -> Option<Rect> {
        self.texts
            .iter()
            .find(|(text, _, is_whole)| text.contains(words) && *is_whole)
            .map(|&(_, rect, _)| rect)
    }

    #[track_caller]
    fn click(&mut self, words: &str) {
        let pos = self.find(words).unwrap_or_else(|| panic!("{words} is not in {:?}", self.texts)).center();
        let (button, modifiers) = (egui::PointerButton::Primary, Default::default());
        self.send(vec![Event::PointerMoved(pos)]);
        self.send(
            [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers }).into(),
        );
    }
}

#[test]
fn the_first_screen_says_what_this_is_and_how_to_move_and_offers_the_tour() {
    for (size, is_touched, how) in [(DESKTOP, false, "scroll to zoom"), (PHONE, true, "pinch to zoom")] {
        let mut viewer = Viewer::open(size);
        viewer.app.interface.is_touched = is_touched;
        viewer.send(Vec::new());
        for words in ["Occlux draws only what you can see", how, "Walk the tour", "Measure this level"] {
            assert!(viewer.find(words).is_some(), "{words} is not in {:?}", viewer.texts);
        }
        assert_eq!(viewer.texts.iter().any(|(text, ..)| text.contains("Space")), !is_touched);
        viewer.click("Walk the tour");
        assert!(viewer.app.actions == [Action::Play]);
    }
}

#[test]
fn the_help_fits_a_phone_and_can_be_closed_there() {
    for (size, is_touched) in [(PHONE, true), (PHONE, false), (vec2(640.0, 300.0), true), (DESKTOP, false)] {
        let mut viewer = Viewer::open(size);
        (viewer.app.interface.is_touched, viewer.app.interface.shows_help) = (is_touched, true);
        viewer.send(Vec::new());
        let beside = viewer.texts.iter().find(|(_, rect, _)| rect.left() < 0.0 || rect.right() > size.x);
        assert!(beside.is_none() && viewer.find("Why is this drawn?").is_some(), "{beside:?} in {size}");
        assert_eq!(viewer.find("Pinch").is_some(), is_touched);
        viewer.click("Close");
        assert!(!viewer.app.interface.shows_help);
    }
}

#[test]
fn a_missing_texture_is_reported_on_the_picture() {
    let mut viewer = Viewer::open(PHONE);
    assert!(viewer.app.interface.picture.unwrap().contains_rect(viewer.find("lost.png").unwrap()));
    viewer.click("Dismiss");
    assert!(viewer.find("lost.png").is_none());
}

#[test]
fn a_comparison_is_announced_and_escape_closes_the_help_before_it_quits() {
    let mut viewer = Viewer::open(DESKTOP);
    (viewer.app.will_compare, viewer.app.interface.shows_help) = (true, true);
    let escape = |pressed| Event::Key {
        key: Key::Escape,
        physical_key: None,
        pressed,
        repeat: false,
        modifiers: Default::default(),
    };
    viewer.send(vec![escape(true), escape(false)]);
    assert!(viewer.find("Drawing everything").is_some() && viewer.app.actions.is_empty());
    viewer.send(vec![escape(true)]);
    assert!(viewer.app.actions == [Action::Quit]);
}

#[test]
fn a_file_that_ends_in_path_is_played() {
    let mut viewer = Viewer::open(DESKTOP);
    let path = viewer.folder.path().join("walk.PATH");
    std::fs::write(&path, "0 0 5 0 0 0\n1 0 5 0 0 0\n").unwrap();
    viewer.app.open(&path);
    assert!(viewer.app.loader.is_none() && viewer.app.scene.unwrap().track.is_running());
}
