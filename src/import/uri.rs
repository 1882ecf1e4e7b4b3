//! Reads and writes URIs: data, or the name of an ordinary local file.

use std::io::Read;
use std::path::{Component, Path};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::error::{Fault, Result, refuse};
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

pub(super) fn is_data(uri: &str) -> bool {
    scheme(uri).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data"))
}

pub(super) fn read_data(uri: &str, budget: &Budget) -> Result<Vec<u8>> {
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

/// The paths that a URI may mean, the likelier first. Some exporters do not encode, so a `%` may be part
/// of the name.
pub(super) fn local_names(uri: &str) -> Result<[String; 2]> {
    let remote = || Fault::unsupported("only local files and data URIs are read, never the network");
    if scheme(uri).is_some() {
        return Err(remote());
    }
    let names = [&*percent_decode_str(uri).decode_utf8_lossy(), uri].map(|text| text.replace('\\', "/"));
    // Two slashes, or Windows's `\??\`, lead to a share on the network or to a device.
    if names[0].starts_with("//") || names[0].starts_with("/??/") { Err(remote()) } else { Ok(names) }
}

/// The URI that leads from a folder to a file, unless they are on different drives. Neither path has a link.
pub(crate) fn relative(folder: &Path, file: &Path) -> Option<String> {
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let encode = |part: Component| Some(utf8_percent_encode(part.as_os_str().to_str()?, ESCAPED).to_string());
    let parts: Vec<_> = up.chain(file.components().skip(shared)).map(encode).collect::<Option<_>>()?;
    (shared > 0).then(|| parts.join("/"))
}
