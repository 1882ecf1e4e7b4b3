//! What a live scene costs. `cargo bench --bench live` prints every table, and `-- WORD...` only some:
//!
//! | Word | Measures |
//! |---|---|
//! | `streaming` | Frame times and memory while a world with a crowd in it streams in and out |
//! | `moving` | Moving instances, against a plain upload of all their matrices |
//! | `hidden` | The CPU time that hidden materials and hidden glass add to a frame |
//! | `texture` | A frame that brings a large texture |
//! | `still` | A still frame as the scene grows |

#[path = "../../examples/boxes/mod.rs"]
mod boxes;
mod hidden;
mod moving;
mod still;
mod streaming;
mod texture;
mod times;
mod town;
mod world;

use occlux::Error;
use occlux::headless::Gpu;

type Table = fn(&Gpu) -> Result<(), Error>;

/// Streaming goes first, so that no memory freed by a larger scene can mask growth.
const TABLES: [(&str, Table); 5] = [
    ("streaming", streaming::run),
    ("moving", moving::run),
    ("hidden", hidden::run),
    ("texture", texture::run),
    ("still", still::run),
];

fn main() -> Result<(), Error> {
    // `cargo bench` passes this flag and `cargo test` does not.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let words: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let gpu = Gpu::new()?;
    println!("{}", gpu.name());
    let is_chosen = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    TABLES.iter().filter(|(name, _)| is_chosen(name)).try_for_each(|(_, table)| table(&gpu))
}
