//! A tool that reads a level, changes its markup and writes it again.

use occlux::glam::{Quat, Vec3};
use occlux::import::{self, ErrorKind, ImportError, OccluderBox};

pub const YARD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/yard.gltf");

#[test]
fn a_level_is_read_edited_and_exported() -> Result<(), ImportError> {
    let model = import::load(YARD)?;
    let names: Vec<&str> = model.placements.iter().map(|placed| model.name(placed.node)).collect();
    assert_eq!(names, ["wall", "front", "behind"]);
    assert_eq!((model.occluders.len(), model.rooms.len(), model.portals.len()), (1, 1, 1));

    let folder = tempfile::tempdir().unwrap();
    let (edited, exported) = (folder.path().join("edited.gltf"), folder.path().join("exported.glb"));
    let mut boxes = OccluderBox::all_in(&model);
    boxes.push(OccluderBox::new(Vec3::Z * 9.0, Quat::IDENTITY, Vec3::splat(0.4)));
    import::save_occluders(&model, &edited, &boxes)?;
    import::export(&import::load(&edited)?, &exported)?;
    let again = import::load(&exported)?;
    assert_eq!((again.placements.len(), again.occluders.len()), (3, 2));
    assert_eq!(again.bounds(), model.bounds());
    Ok(())
}

#[test]
fn a_camera_path_is_read_and_a_damaged_scene_is_refused() -> Result<(), ImportError> {
    let poses = import::parse_path("0 1 2 0 1 0\n3 4 5 0 1 0\n", &import::load(YARD)?)?;
    assert_eq!((poses.len(), poses[1].eye), (2, Vec3::new(3.0, 4.0, 5.0)));
    assert_eq!(
        import::from_bytes(b"{\"asset\":", None).err().map(|error| error.kind()),
        Some(ErrorKind::Invalid)
    );
    Ok(())
}
