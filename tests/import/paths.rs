//! Camera paths as people type and export them.

use occlux::glam::Vec3;
use occlux::import::{self, ErrorKind, ImportError, read_path, write_path};
use occlux::model::{Model, Pose};

use crate::file::{refused, write};

const POSES: [Pose; 2] = [
    Pose { eye: Vec3::new(-1.5, 2.0, 3.0), target: Vec3::new(4.0, 5.0, 6.125) },
    Pose { eye: Vec3::new(0.0, 9.0, 0.0), target: Vec3::ZERO },
];

fn parse_path(text: impl AsRef<[u8]>) -> Result<Vec<Pose>, ImportError> {
    import::parse_path(text, &Model::default())
}

#[test]
fn every_form_gives_the_clean_files_poses() {
    for text in [
        "-1.5 2 3 4 5 6.125\n0 9 0 0 0 0\n",
        "-1.5\t2\t3\t\t4\t5\t6.125\r\n0\t9\t0\t0\t0\t0",
        "\u{feff}-1.5,2,3,4,5,6.125,\r0, 9, 0, 0, 0, 0\r",
        "-1.5;2;3;4;5;6.125\n;;;;;\n0;9;0;0;0;0\n",
        "# tour\n\n  -1.5 2 3  4 5 6.125 # door\n// then down\n0 9 0 0 0 0\n\n",
        "(-1.5, 2, 3) (4, 5, 6.125)\n[0,9,0]; [0,0,0]",
        "\u{2212}1.5\u{a0}+2 3. 4e0 5 6125E-3\n0 9 0 0 0 0",
        "Fly-through 2\n\nfrom a, from b, from c, to a, to b, to c\n-1.5,2,3,4,5,6.125\n0,9,0,0,0,0",
        "eye_x eye_y eye_z target_x target_y target_z\n-1.5, 2, 3, 4, 5, 6.125\n0 9 0 0 0 0",
        "sep=;\n-1,5;2;3;4;5;6,125\n0;9;0;0;0;0",
        "-1,5 2 3 4 5 6,125\n0 9 0 0 0 0",
        "\"-1,5\",\"2\",\"3\",\"4\",\"5\",\"6,125\"\n0,9,0,0,0,0",
        ",eye_x,eye_y,eye_z,target_x,target_y,target_z\n0,-1.5,2,3,4,5,6.125\n1,0,9,0,0,0,0",
        "Frame;Target X (m);Target Y (m);Target Z (m);X;Y;Z;Note\n1;4;5;6.125;-1.5;2;3;\"a;b\"\n2;0;0;0;0;9;0;",
        "# tx ty tz ex ey ez\n4 5 6.125 -1.5 2 3\n0 0 0 0 9 0",
    ] {
        assert_eq!(parse_path(text).unwrap_or_else(|error| panic!("{text:?}: {error}")), POSES, "{text:?}");
    }
    let utf16: Vec<u8> =
        "\u{feff}-1.5 2 3 4 5 6.125\r\n0 9 0 0 0 0".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(parse_path(utf16).unwrap(), POSES);
}

#[test]
fn what_is_ambiguous_or_wrong_is_refused_with_its_line() {
    for (text, words) in [
        ("", &["no pose"][..]),
        ("x,y,z,tx,ty,tz\n", &["no pose"]),
        ("1 2 3 4 5 6\n\n1 2 3 4 5", &["line 3", "not 5"]),
        ("0 1 2 3 4 5 6", &["line 1", "not 7"]),
        ("O.5 2 3 4 5 6\n1 2 3 4 5 6", &["line 1", "\"O.5\" is not a number"]),
        ("1 2 3 4 5 6\nstop\n", &["line 2"]),
        ("nan nan nan nan nan nan\n1 2 3 4 5 6", &["line 1", "not finite"]),
        ("1 2 3 4 5 1e39", &["not finite"]),
        ("1 2 3 1 2 3", &["line 1", "no direction"]),
        ("1,5,2,5,3,5,4,5,5,5,6,5", &["line 1", "decimal commas"]),
        ("1,5 2,5 3,5", &["\"1,5\" may be two numbers"]),
        ("1 2 3 4 5 6\n1,234;2;3;4;5;6", &["line 2", "decimals or thousands"]),
        ("1,5;2.5;3;4;5;6", &["line 1", "other numbers have a point"]),
        ("1,234.5;2;3;4;5;6", &["thousands separator"]),
        ("(1.5),2,3,4,5,6", &["line 1", "minus sign"]),
        ("#DIV/0!,2,3,4,5,6\n1,2,3,4,5,6", &["line 1", "#DIV/0!"]),
        ("x,y,z,tx,ty,tz,t\n1,,3,4,5,6,7", &["line 2", "empty"]),
        (",x,y,z,tx,ty,tz\n0,1,,3,4,5,6", &["line 2", "empty"]),
        ("x y z yaw pitch roll\n1 2 3 4 5 6", &["line 1", "\"yaw\""]),
    ] {
        refused(parse_path(text), ErrorKind::Invalid, words);
    }
    refused(parse_path("1 ".repeat(40_000)), ErrorKind::Limit, &["line 1", "bytes in a line"]);
}

#[test]
fn a_written_path_reads_back_bit_for_bit() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut point = || Vec3::from_array([(); 3].map(|()| (rng.f32() - 0.5) * 10f32.powi(rng.i32(-20..20))));
    let poses: Vec<Pose> = (0..500).map(|_| Pose { eye: point(), target: point() }).collect();
    let folder = tempfile::tempdir().unwrap();
    let (path, model) = (folder.path().join("tour.path"), Model::default());
    write_path(&path, &poses, &model).unwrap();
    refused(
        write_path(&path, &[Pose { eye: Vec3::NAN, target: Vec3::X }], &model),
        ErrorKind::Invalid,
        &["tour.path", "not finite"],
    );
    assert_eq!(read_path(&path, &model).unwrap(), poses);
    refused(
        read_path(write(folder.path(), "bad.path", b"1 2"), &model),
        ErrorKind::Invalid,
        &["bad.path: line 1"],
    );
}
