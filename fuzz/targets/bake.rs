//! The bake reader: whatever it accepts must answer any camera, and be written and read again.
#![no_main]

use occlux::glam::Vec3;
use occlux::{Bake, Camera};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read(bytes);
    // Nearly every mutation breaks the length or the checksum, so each is also tried with both mended.
    if let Some(end) = bytes.len().checked_sub(4).filter(|&end| end >= 20) {
        let mut mended = bytes.to_vec();
        mended[12..20].copy_from_slice(&(bytes.len() as u64).to_le_bytes());
        let checksum = crc32fast::hash(&mended[..end]);
        mended[end..].copy_from_slice(&checksum.to_le_bytes());
        read(&mended);
    }
});

fn read(bytes: &[u8]) {
    let Ok(bake) = Bake::from_bytes(bytes) else { return };
    assert_eq!(Bake::from_bytes(&bake.to_bytes()).unwrap(), bake);
    let region = bake.region();
    for share in [0.0, 0.2, 0.45, 0.8, 1.0].map(Vec3::splat).into_iter().chain(Vec3::AXES) {
        let eye = region.min * (1.0 - share) + region.max * share;
        let Ok(camera) = Camera::look_at(eye, eye * 0.5 + 1.0, 1.0, 1.5, 0.1) else { continue };
        let visible = bake.visible_from(&camera);
        assert_eq!(visible.is_some(), bake.cell_bounds(&camera).is_some());
        assert!(visible.into_iter().flatten().all(|instance| (instance as usize) < bake.instances()));
    }
}
