//! Knows other 3D formats by their first bytes, so that a refusal can say how to get glTF from one.

/// An OBJ file may open with a long comment, and an IFC file names its schema after a header.
const LOOKED_AT: usize = 64 << 10;

const BLENDER: &str = "import it into Blender and export glTF 2.0";

/// What the file is and what converts it, if it is of a known kind.
pub(super) fn advice(bytes: &[u8]) -> Option<String> {
    let text = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(LOOKED_AT)]).0;
    let text = text.trim_start();
    let starts = |marks: &[&str]| marks.iter().any(|mark| text.starts_with(mark));
    let is_zip = starts(&["PK\x03\x04"]);
    let (kind, how) = if starts(&["Kaydara FBX", "; FBX"]) || text.contains("FBXHeaderExtension") {
        ("an FBX", format!("run `FBX2glTF --binary FILE.fbx`, or {BLENDER}"))
    } else if text.contains("ISO-10303-21") && text.contains("IFC")
        || starts(&["<"]) && text.to_ascii_lowercase().contains("ifcxml")
        || is_zip && text.to_ascii_lowercase().contains(".ifc")
    {
        ("an IFC", "run IfcOpenShell's `IfcConvert FILE.ifc FILE.glb`".into())
    } else if starts(&["ISO-10303-21"]) {
        ("a STEP", "open it in FreeCAD and export glTF".into())
    } else if starts(&["BLENDER"]) {
        ("a Blender", "open it in Blender and export glTF 2.0".into())
    } else if starts(&["#usda", "PXR-USDC"]) || is_zip && text.contains(".usd") {
        ("a USD", BLENDER.into())
    } else if starts(&["ply\n", "ply\r"]) {
        ("a PLY", BLENDER.into())
    } else if starts(&["solid"]) && text.contains("facet") || is_binary_stl(bytes) {
        ("an STL", BLENDER.into())
    } else if is_obj(text) {
        ("an OBJ", format!("run `obj2gltf -i FILE.obj -o FILE.glb`, or {BLENDER}"))
    } else {
        return None;
    };
    Some(format!("this is {kind} file, and only glTF and GLB are read. To convert it, {how}"))
}

/// It has no mark, but its length follows from its count of triangles.
fn is_binary_stl(bytes: &[u8]) -> bool {
    let count = bytes.get(80..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count));
    count.is_some_and(|count| bytes.len() as u64 == 84 + 50 * u64::from(count))
}

fn is_obj(text: &str) -> bool {
    text.split(['\n', '\r']).any(|line| {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("v") => words.take(3).filter(|word| word.parse::<f32>().is_ok()).count() == 3,
            first => matches!(first, Some("mtllib" | "usemtl")),
        }
    })
}
