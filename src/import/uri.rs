//! What a URI may reach: its own data, or an ordinary local file.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::container::refuse_lfs_pointer;
use super::error::{At, Fault, Result, quoted, refuse};
use super::files;
use super::limits::{Budget, FILE_BYTES, reserved};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Reads an ordinary file.
pub(crate) fn read_file(path: &Path, budget: Option<&Budget>) -> Result<Vec<u8>> {
    let size = files::size(path)?;
    FILE_BYTES.check(size)?;
    budget.map_or(Ok(()), |budget| budget.spend(size))?;
    let mut bytes = reserved(size)?;
    // The kernel's endless pseudo-files pass for ordinary ones, but state a length of zero.
    files::open(path)?.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The folder that holds a file.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The bytes behind a URI. Without a folder, only data URIs are read.
pub(super) fn read(uri: &str, folder: Option<&Path>, budget: &Budget) -> Result<Vec<u8>> {
    if scheme(uri).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data")) {
        return read_data(uri, budget);
    }
    let from_file = || {
        let Some(folder) = folder else {
            return Err(Fault::unsupported("a scene given as bytes has no folder to find this file in"));
        };
        let bytes = read_file(&local_path(uri, folder)?, Some(budget))?;
        refuse_lfs_pointer(&bytes)?;
        Ok(bytes)
    };
    from_file().at(quoted(uri))
}

fn read_data(uri: &str, budget: &Budget) -> Result<Vec<u8>> {
    let Some((kind, data)) = uri.split_once(',') else { refuse!("the data URI has no comma") };
    budget.spend(data.len() as u64)?;
    let data = std::borrow::Cow::from(percent_decode_str(data));
    if !kind.to_ascii_lowercase().ends_with(";base64") {
        return Ok(data.into_owned());
    }
    BASE64.decode(data).map_err(|error| Fault::invalid(format_args!("the data URI is not base64: {error}")))
}

pub(crate) fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64.encode(bytes))
}

/// One letter before a colon is a Windows drive.
fn scheme(uri: &str) -> Option<&str> {
    let end = uri.find(|c: char| !(c.is_ascii_alphanumeric() || "+-.".contains(c)))?;
    (end > 1 && uri[end..].starts_with(':')).then(|| &uri[..end])
}

fn local_path(uri: &str, folder: &Path) -> Result<PathBuf> {
    let [decoded, literal] =
        [&*percent_decode_str(uri).decode_utf8_lossy(), uri].map(|text| text.replace('\\', "/"));
    // Two slashes, or Windows's `\??\`, lead to a share on the network or to a device.
    if scheme(uri).is_some() || decoded.starts_with("//") || decoded.starts_with("/??/") {
        return Err(Fault::unsupported("only local files and data URIs are read, never the network"));
    }
    // Some exporters do not encode, so a `%` may be part of the name.
    let [decoded, literal] = [decoded, literal].map(|name| folder.join(name));
    Ok(if !files::exists(&decoded) && files::exists(&literal) { literal } else { decoded })
}

/// The URI that reaches from the folder `to` what `uri` reaches from `from`, or `None` if `uri` names
/// no local file. Both folders are canonical.
pub(crate) fn rebased(uri: &str, from: &Path, to: &Path) -> Result<Option<String>> {
    let Ok(file) = local_path(uri, from) else { return Ok(None) };
    let file = match (files::canonical(folder_of(&file)), file.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => file,
    };
    let shared = file.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = to.components().skip(shared).map(|_| Component::ParentDir);
    let encode = |part: Component| Some(utf8_percent_encode(part.as_os_str().to_str()?, ESCAPED).to_string());
    match up.chain(file.components().skip(shared)).map(encode).collect::<Option<Vec<_>>>() {
        Some(parts) if shared > 0 => Ok(Some(parts.join("/"))),
        _ => refuse!("no relative URI reaches {} from there: save beside the source", quoted(uri)),
    }
}
