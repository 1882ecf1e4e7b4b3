//! What a shader might do to a mesh's pixels, judged from its words. A doubt counts as a yes.

use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::shader::{ShaderImport, Source};

/// Bevy's vertex shaders, which put each vertex where the mesh, its skin and its morphs say.
const STOCK_VERTEX_SHADERS: [&str; 2] = ["bevy_pbr::render::mesh", "bevy_pbr::prepass::prepass"];

enum Known {
    /// One of Bevy's modules, by its path. Those discard only under shader defs, which the pipeline shows.
    Stock(String),
    Custom {
        /// The word by which another shader would import it.
        name: String,
        words: HashSet<String>,
    },
    Unreadable,
}

impl Known {
    fn new(shader: &Shader) -> Self {
        let (ShaderImport::AssetPath(path) | ShaderImport::Custom(path)) = &shader.import_path;
        let is_stock =
            ["bevy_pbr::", "bevy_render::", "bevy_core_pipeline::"].iter().any(|it| path.starts_with(it));
        match &shader.source {
            _ if is_stock => Self::Stock(path.clone()),
            Source::SpirV(_) => Self::Unreadable,
            Source::Wgsl(text) | Source::Wesl(text) => Self::Custom {
                name: path.rsplit(['/', ':']).next().unwrap_or_default().into(),
                words: words(text).map(String::from).collect(),
            },
        }
    }
}

/// The identifiers and keywords of a shader, without those in line comments.
fn words(source: &str) -> impl Iterator<Item = &str> {
    // A block comment may end after the two slashes, and then code follows.
    let code = source.lines().map(|line| match line.split_once("//") {
        Some((code, comment)) if !line.contains("*/") && !comment.contains('\r') => code,
        _ => line,
    });
    code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty())
}

#[derive(Resource, Default)]
pub(in crate::render) struct Shaders {
    all: HashMap<AssetId<Shader>, Known>,
    has_changed: bool,
}

impl Shaders {
    pub(super) fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    pub(super) fn is_stock_vertex_shader(&self, shader: AssetId<Shader>) -> bool {
        matches!(self.all.get(&shader), Some(Known::Stock(path)) if STOCK_VERTEX_SHADERS.contains(&path.as_str()))
    }

    /// Whether any of these words is in the shader, or in a custom module that it may use. WESL can name a module without
    /// importing it, so each one whose name appears is taken to be used.
    pub(super) fn may_say(&self, shader: AssetId<Shader>, any_of: &[&str]) -> bool {
        let (mut open, mut reached) = (vec![shader], HashSet::from([shader]));
        while let Some(shader) = open.pop() {
            let words = match self.all.get(&shader) {
                Some(Known::Stock(_)) => continue,
                Some(Known::Custom { words, .. }) => words,
                Some(Known::Unreadable) | None => return true,
            };
            if any_of.iter().any(|&word| words.contains(word)) {
                return true;
            }
            let named = self
                .all
                .iter()
                .filter(|(_, it)| matches!(it, Known::Custom { name, .. } if words.contains(name)));
            open.extend(named.map(|(&id, _)| id).filter(|&id| reached.insert(id)));
        }
        false
    }
}

/// Takes each shader in the same frame as Bevy's pipeline cache does.
pub(in crate::render) fn extract(
    mut shaders: ResMut<Shaders>,
    assets: Extract<Res<Assets<Shader>>>,
    mut events: Extract<MessageReader<AssetEvent<Shader>>>,
) {
    if shaders.all.is_empty() {
        shaders.all.extend(assets.iter().map(|(id, shader)| (id, Known::new(shader))));
    }
    for event in events.read() {
        if let AssetEvent::Added { id } | AssetEvent::Modified { id } | AssetEvent::Removed { id } = *event {
            shaders.all.remove(&id);
            shaders.all.extend(assets.get(id).map(|shader| (id, Known::new(shader))));
            shaders.has_changed = true;
        }
    }
}
