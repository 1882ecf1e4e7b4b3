//! Knows other 3D formats by their extensions, so that a refusal can say how to get glTF from one.

use std::path::Path;

use super::container::{self, Container};
use super::error::{Fault, Result};

/// Refuses a file that has another format's extension, unless it is glTF all the same.
pub(super) fn refuse(path: &Path, bytes: &[u8]) -> Result<()> {
    const BLENDER: &str = "import it into Blender and export glTF 2.0";
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let (kind, how) = match &*extension {
        "obj" => ("an OBJ", "run `obj2gltf -i FILE.obj -o FILE.glb`, or export glTF 2.0 from Blender"),
        "fbx" => ("an FBX", "run `FBX2glTF --binary FILE.fbx`, or export glTF 2.0 from Blender"),
        "ifc" | "ifczip" | "ifcxml" => ("an IFC", "run IfcOpenShell's `IfcConvert FILE.ifc FILE.glb`"),
        "step" | "stp" => ("a STEP", "open it in FreeCAD and export glTF"),
        "blend" => ("a Blender", "open it in Blender and export glTF 2.0"),
        "usd" | "usda" | "usdc" | "usdz" => ("a USD", BLENDER),
        "ply" => ("a PLY", BLENDER),
        "stl" => ("an STL", BLENDER),
        _ => return Ok(()),
    };
    container::refuse_lfs_pointer(bytes)?;
    Container::split(bytes).map(drop).map_err(|_| {
        Fault::unsupported(format_args!(
            "this is {kind} file, and only glTF and GLB are read. To convert it, {how}"
        ))
    })
}
