//! The camera path reader: whatever it accepts must be poses that a camera can take.
#![no_main]

use occlux::import::parse_path;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match parse_path(bytes, &Default::default()) {
    Ok(poses) => {
        assert!(!poses.is_empty());
        for pose in poses {
            assert!(pose.eye.is_finite() && pose.target.is_finite() && pose.eye != pose.target);
        }
    }
    Err(error) => assert!(!error.to_string().contains(char::is_control)),
});
