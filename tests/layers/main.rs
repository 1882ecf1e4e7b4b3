//! Holds the source to its layers, and free of import cycles.
//!
//! Every path counts as an import, whether it is in a `use`, a type, an expression or a macro's body.
//! Links in doc comments do not. A path leads to the file that defines its item, past any re-export.
//!
//! Between a module and the files in its folder:
//!
//! - `mod` and `pub use` are a table of contents, so they close no cycle.
//! - A file may use what a `mod.rs` above it defines, even while that `mod.rs` uses the file. That is how
//!   one type's methods are spread over a folder, and the folder is read as one thing.
//! - That allowance ends at the folder's edge. A loop that passes through a file outside is a cycle, and
//!   so is any loop between siblings.
//!
//! The check reads syntax and knows no types, so it does not see a call of a `pub(crate)` method.

mod manifests;
mod refusals;
mod rules;
mod sources;

use rules::{BINARY, LIBRARY, faults};
use sources::Sources;

fn assert_none(faults: impl IntoIterator<Item = String>) {
    let lines: Vec<String> = faults.into_iter().collect();
    assert!(lines.is_empty(), "\n{}\n", lines.join("\n"));
}

#[test]
fn the_library_keeps_its_layers() {
    assert_none(faults(&Sources::read("src/lib.rs"), &LIBRARY));
}

#[test]
fn the_program_keeps_its_layers() {
    assert_none(faults(&Sources::read("src/bin/occlux/main.rs"), &BINARY));
}
