//! A crate's files, and the paths that each one names.

use std::collections::BTreeMap;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{UseTree, Visibility};

/// A path from the crate root, which is itself the empty one.
pub type Name = Vec<String>;

#[derive(Default)]
pub struct Sources {
    /// Each file, by its module. An inline module is part of its file.
    pub files: BTreeMap<Name, File>,
}

#[derive(Default)]
pub struct File {
    /// The paths into this crate, apart from re-exports.
    pub imports: Vec<Name>,
    /// What each `use` at the top of the file brings in, by the name that it gets.
    pub bindings: BTreeMap<String, Name>,
    /// The paths that a `pub use` passes on.
    pub exports: Vec<Name>,
    /// The first word of every other path, which is where other crates are named.
    pub outside: Vec<String>,
    /// Whether a `#[path]` brings in a file from somewhere else.
    pub has_path_attribute: bool,
}

impl Sources {
    /// Follows `mod` declarations from a crate's root file, whatever their `cfg`.
    pub fn read(root: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
        Self::parse(&|module| {
            let stem = root.with_file_name(module.join("/"));
            let paths = [stem.with_extension("rs"), stem.join("mod.rs")];
            let path = if module.is_empty() { Some(&root) } else { paths.iter().find(|path| path.is_file()) };
            std::fs::read_to_string(path.unwrap_or_else(|| panic!("{module:?} has no file"))).unwrap()
        })
    }

    pub fn parse(text_of: &dyn Fn(&[String]) -> String) -> Self {
        let (mut sources, mut pending) = (Self::default(), vec![Name::new()]);
        while let Some(module) = pending.pop() {
            let syntax =
                syn::parse_file(&text_of(&module)).unwrap_or_else(|error| panic!("{module:?}: {error}"));
            let mut reader = Reader { scope: module.clone(), depth: module.len(), ..Reader::default() };
            reader.visit_file(&syntax);
            pending.extend(reader.children.iter().cloned());
            sources.files.insert(module, reader.finish());
        }
        sources
    }

    /// The last file that a path names. The rest of the path is an item as that file knows it.
    pub fn file_named<'a>(&self, path: &'a [String]) -> &'a [String] {
        (0..=path.len()).rev().map(|end| &path[..end]).find(|start| self.files.contains_key(*start)).unwrap()
    }

    /// The path at which an item is defined.
    pub fn definition(&self, path: &[String]) -> Name {
        let file = self.file_named(path);
        let Some((item, rest)) = path[file.len()..].split_first() else { return path.to_vec() };
        match self.files[file].bindings.get(item) {
            // A macro is exported under the path that it already has.
            Some(source) if !path.starts_with(source) => self.definition(&[source, rest].concat()),
            _ => path.to_vec(),
        }
    }
}

/// A path as it is written.
struct Mention {
    scope: Name,
    words: Vec<String>,
    /// The name that a `use` gives it.
    binding: Option<String>,
    is_export: bool,
}

#[derive(Default)]
struct Reader {
    /// The module being read, and how much of that is the file's own name.
    scope: Name,
    depth: usize,
    children: Vec<Name>,
    mentions: Vec<Mention>,
    has_path_attribute: bool,
}

impl Reader {
    fn mention(&mut self, words: Vec<String>, binding: Option<String>, is_export: bool) {
        self.mentions.push(Mention { scope: self.scope.clone(), words, binding, is_export });
    }

    fn use_tree(&mut self, mut words: Vec<String>, tree: &UseTree, is_export: bool) {
        let (last, binding) = match tree {
            UseTree::Path(path) => {
                words.push(path.ident.to_string());
                return self.use_tree(words, &path.tree, is_export);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.use_tree(words.clone(), tree, is_export));
            }
            // Nothing could be followed through a glob's re-export, so it counts as an import.
            UseTree::Glob(_) => return self.mention([words, vec!["*".into()]].concat(), None, false),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        words.extend((last != "self").then(|| last.to_string()));
        let binding = binding.or(words.last().cloned());
        self.mention(words, binding, is_export);
    }

    /// A macro's body has no syntax tree, so each `a::b` in it is taken for a path.
    fn tokens(&mut self, tokens: TokenStream) {
        let (mut paths, mut colons) = (Vec::<Vec<String>>::new(), 0);
        for token in tokens {
            match (&token, paths.last_mut()) {
                (TokenTree::Punct(punct), _) if punct.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                (TokenTree::Ident(word), Some(path)) if colons == 2 => path.push(word.to_string()),
                (TokenTree::Ident(word), _) => paths.push(vec![word.to_string()]),
                (TokenTree::Group(group), _) => self.tokens(group.stream()),
                _ => {}
            }
            colons = 0;
        }
        paths.into_iter().filter(|path| path.len() > 1).for_each(|path| self.mention(path, None, false));
    }

    /// The path from the crate root, unless it starts with another crate or with a name from a `use`.
    fn absolute(&self, Mention { scope, words, .. }: &Mention) -> Option<Name> {
        let supers = words.iter().take_while(|word| *word == "super").count();
        match words[0].as_str() {
            "crate" => Some(words[1..].to_vec()),
            "self" => Some([scope, &words[1..]].concat()),
            "super" => Some([&scope[..scope.len() - supers], &words[supers..]].concat()),
            _ => {
                let is_child = self.children.contains(&[scope, &words[..1]].concat());
                is_child.then(|| [&scope[..], words].concat())
            }
        }
    }

    fn finish(self) -> File {
        let mut file = File { has_path_attribute: self.has_path_attribute, ..File::default() };
        for mention in self.mentions.iter().filter(|mention| mention.scope.len() == self.depth) {
            file.bindings.extend(mention.binding.clone().zip(self.absolute(mention)));
        }
        for mention in &self.mentions {
            let bound = || Some([file.bindings.get(&mention.words[0])?, &mention.words[1..]].concat());
            match self.absolute(mention).or_else(bound) {
                Some(path) if mention.is_export => file.exports.push(path),
                Some(path) => file.imports.push(path),
                None => file.outside.push(mention.words[0].clone()),
            }
        }
        file
    }
}

impl Visit<'_> for Reader {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.scope.push(module.ident.to_string());
        if module.attrs.iter().any(|attribute| attribute.path().is_ident("path")) {
            self.has_path_attribute = true;
        } else if module.content.is_none() {
            self.children.push(self.scope.clone());
        }
        visit::visit_item_mod(self, module);
        self.scope.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.use_tree(Vec::new(), &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let words: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        // A lone word in lower case is a variable or a function, even if a module has the same name.
        if words.len() > 1 || words[0].starts_with(char::is_uppercase) {
            self.mention(words, None, false);
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.tokens(call.tokens.clone());
    }

    /// `pub(in path)` uses nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}
}
