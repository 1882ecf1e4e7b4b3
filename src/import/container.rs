//! The two wrappings of a glTF document: plain JSON, and the chunks of a GLB.

use std::borrow::Cow;
use std::io::Read;

use super::error::{Fault, Result, refuse};
use super::limits::FILE_BYTES;

const MAGIC: &[u8; 4] = b"glTF";
const JSON: &[u8; 4] = b"JSON";
pub(crate) const BIN: &[u8; 4] = b"BIN\0";

/// A chunk's type and contents.
pub(super) type Chunk<'a> = (&'a [u8; 4], &'a [u8]);

/// A file, split into its parts.
pub(crate) struct Container<'a> {
    pub json: Cow<'a, str>,
    /// A GLB's chunks after the JSON.
    pub chunks: Vec<Chunk<'a>>,
    pub is_glb: bool,
}

impl<'a> Container<'a> {
    /// Goes by the contents, so a file's name may end in anything.
    pub fn split(bytes: &'a [u8]) -> Result<Self> {
        FILE_BYTES.check(bytes.len() as u64)?;
        refuse_lfs_pointer(bytes)?;
        let is_glb = bytes.starts_with(MAGIC);
        let mut chunks = if is_glb { glb_chunks(bytes)? } else { vec![(JSON, bytes)] };
        if chunks.first().is_none_or(|(kind, _)| *kind != JSON) {
            refuse!("the GLB's first chunk is not JSON");
        }
        let text = chunks.remove(0).1;
        // Looking at the start first spares decoding a large file of some other kind.
        let start = encoding_rs::UTF_8.decode(&text[..text.len().min(4096)]).0;
        match start.trim_start().chars().next() {
            None if text.len() <= 4096 => refuse!("the file is empty"),
            None | Some('{') => Ok(Self { json: encoding_rs::UTF_8.decode(text).0, chunks, is_glb }),
            _ => refuse!(
                "not a glTF or GLB file: it starts with {:?}",
                start.chars().take(16).collect::<String>()
            ),
        }
    }

    /// Some exporters pad the JSON with zeros, and some editors end a file with Ctrl-Z.
    pub fn text(&self) -> &str {
        self.json.trim_end_matches(['\0', '\x1a', ' '])
    }

    /// Tells this version of the document from another.
    pub fn checksum(&self) -> u32 {
        crc32fast::hash(self.text().as_bytes())
    }

    pub fn bin(&self) -> Option<&'a [u8]> {
        self.chunks.iter().find(|(kind, _)| *kind == BIN).map(|(_, bytes)| *bytes)
    }
}

/// A checkout without Git LFS holds a few lines of text in place of each large file.
pub(super) fn refuse_lfs_pointer(bytes: &[u8]) -> Result<()> {
    if bytes.starts_with(b"version https://git-lfs") {
        refuse!("this is a Git LFS pointer, not the file itself: run `git lfs pull`");
    }
    Ok(())
}

/// The JSON chunk of a GLB, with nothing after it read.
pub(super) fn glb_json(mut file: impl Read) -> Result<Vec<u8>> {
    let (mut header, mut json) = ([[0; 4]; 5], Vec::new());
    file.read_exact(header.as_flattened_mut())?;
    let [magic, _, _, size, kind] = header;
    if (&magic, &kind) != (MAGIC, JSON) {
        refuse!("it is not a GLB");
    }
    file.take(u32::from_le_bytes(size).into()).read_to_end(&mut json)?;
    Ok(json)
}

fn glb_chunks(bytes: &[u8]) -> Result<Vec<Chunk<'_>>> {
    /// Real files have two.
    const MOST_CHUNKS: usize = 1024;
    let [_, version, length, ..] = bytes.as_chunks::<4>().0 else {
        refuse!("the file is truncated inside the GLB header");
    };
    let (version, length) = (u32::from_le_bytes(*version), u32::from_le_bytes(*length) as usize);
    if version != 2 {
        return Err(Fault::unsupported(format_args!("GLB version {version} is not supported, only 2")));
    }
    if length > bytes.len() {
        refuse!("the file is truncated: its header says {length} bytes, but it has {}", bytes.len());
    }
    let mut rest = bytes.get(12..length).unwrap_or_default();
    let mut chunks = Vec::new();
    while let [size, kind, ..] = rest.as_chunks::<4>().0 {
        let (size, left) = (u32::from_le_bytes(*size) as usize, rest.len() - 8);
        if size > left {
            refuse!("GLB chunk {} is truncated: it says {size} bytes, but {left} are left", chunks.len());
        }
        if chunks.len() == MOST_CHUNKS {
            refuse!("the GLB has more than {MOST_CHUNKS} chunks");
        }
        chunks.push((kind, &rest[8..8 + size]));
        rest = &rest[8 + size..];
    }
    Ok(chunks)
}

/// Wraps a document and its chunks as a GLB.
pub(crate) fn glb(json: &str, chunks: &[Chunk<'_>]) -> Result<Vec<u8>> {
    let all = || [(JSON, json.as_bytes())].into_iter().chain(chunks.iter().copied());
    let length = 12 + all().map(|(_, bytes)| 8 + bytes.len().next_multiple_of(4) as u64).sum::<u64>();
    FILE_BYTES.check(length)?;
    let mut file = super::limits::reserved(length)?;
    file.extend([*MAGIC, 2u32.to_le_bytes(), (length as u32).to_le_bytes()].as_flattened());
    for (kind, bytes) in all() {
        file.extend((bytes.len().next_multiple_of(4) as u32).to_le_bytes());
        file.extend(kind);
        file.extend(bytes);
        file.resize(file.len().next_multiple_of(4), if kind == JSON { b' ' } else { 0 });
    }
    Ok(file)
}
