//! Finds each node's markup, in its extras, its name and its mesh's extras.

use serde_json::value::RawValue;

use super::error::{At, Result};
use super::schema::{Document, Node};
use crate::markup::{Markup, from_name};

/// Reads nodes' markup, taking each mesh's own once.
pub(crate) struct MarkupReader<'a> {
    document: &'a Document<'a>,
    meshes: Vec<Option<Markup>>,
}

impl<'a> MarkupReader<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, meshes: vec![None; document.meshes.len()] }
    }

    /// A node's markup: key by key, its own extras, or else what it inherits.
    pub fn of(&mut self, node: &Node<'_>) -> Result<Markup> {
        Ok(read(node.extras)?.or(self.inherited(node)?))
    }

    /// What a node's name says, or else its mesh's extras, where Blender puts the properties of
    /// object data.
    pub fn inherited(&mut self, node: &Node<'_>) -> Result<Markup> {
        let mut markup = Markup::default();
        if let Some(index) = node.mesh {
            let mesh = index.of(&self.document.meshes, "meshes")?;
            markup = match self.meshes[index.index()] {
                Some(known) => known,
                None => read(mesh.extras).at(format_args!("meshes[{index}]"))?,
            };
            self.meshes[index.index()] = Some(markup);
        }
        markup.occluder = node.name.as_deref().and_then(from_name).or(markup.occluder);
        Ok(markup)
    }
}

fn read(extras: Option<&RawValue>) -> Result<Markup> {
    Ok(extras.map(|extras| Markup::from_extras(extras.get())).transpose()?.unwrap_or_default())
}
