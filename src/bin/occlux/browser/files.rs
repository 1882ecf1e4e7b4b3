//! Files in a browser: those that were chosen or fetched are read in place, and what is written is a download.

use std::io::{self, Read};
use std::path::Path;

use occlux::import::FileSystem;

use crate::cli::page;

/// The browser's copy of what is read is never larger than this.
const SLICE_BYTES: usize = 16 << 20;

pub struct Files;

impl FileSystem for Files {
    fn open(&self, path: &Path) -> io::Result<(u64, Box<dyn Read>)> {
        let path = path.to_string_lossy().into_owned();
        let found = page::with(|page| page.file_size(&path));
        let size = found
            .as_f64()
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, found.as_string().unwrap_or_default()))?;
        Ok((size as u64, Box::new(Chosen { path, position: 0 })))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        page::with(|page| page.download(&path.file_name().unwrap_or_default().to_string_lossy(), bytes));
        Ok(())
    }
}

struct Chosen {
    path: String,
    position: u64,
}

impl Read for Chosen {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let most = into.len().min(SLICE_BYTES);
        let count = page::with(|page| page.read(&self.path, self.position as f64, &mut into[..most]))
            .map_err(|_| {
                io::Error::other("the browser cannot read it: it may have changed since it was chosen")
            })?;
        self.position += count as u64;
        Ok(count)
    }
}
