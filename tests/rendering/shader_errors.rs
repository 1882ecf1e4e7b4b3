//! Custom shaders that are refused.

use wgpu::{TextureFormat, TextureUsages};

use crate::harness::*;

const SURFACE: &str = "fn surface(s: Surface, at: Fragment) -> Surface { return s; }\n";

#[test]
fn a_fault_is_reported_at_its_own_line() {
    let in_vertex = |line: &str| {
        format!("fn vertex(v: Vertex, it: Instance) -> Vertex {{\n    {line}\n    return v;\n}}\n")
    };
    let textures: String = (0..5).map(|nth| format!("var t{nth}: texture_2d<f32>;\n")).collect();
    let two_samplers = "var t: texture_2d<f32>;\nvar a: sampler; var b: sampler;\n".to_owned()
        + &in_vertex("let x = textureSampleLevel(t, a, v.uv, 0.0) + textureSampleLevel(t, b, v.uv, 0.0);");
    let cases: [(String, u32, &str); 17] = [
        (in_vertex("let x = ;"), 3, "expected"),
        (in_vertex("let x = wind;"), 3, "wind"),
        (in_vertex("let x = v.position + v.uv;"), 3, "Add"),
        (in_vertex("let x = dpdx(v.uv);"), 2, "derivatives"),
        ("fn helper() {\n".into(), 3, "expected"),
        ("\nstruct Vertex { x: f32 }\n".into(), 3, "Vertex"),
        ("\nfn vertex(v: Vertex) -> Vertex { return v; }\n".into(), 3, "(Vertex, Instance) -> Vertex"),
        (format!("\nfn cut() {{ discard; }}\n{}", in_vertex("cut();")), 3, "Alpha::Mask"),
        ("var<storage> all: array<f32>;\n".into(), 2, "can bind only"),
        ("var t: texture_depth_2d;\n".into(), 2, "can bind only"),
        ("var<uniform> a: f32;\nvar<uniform> b: f32;\n".into(), 3, "one uniform"),
        ("var<uniform> a: array<vec4f, 65>;\n".into(), 2, "1024 bytes"),
        ("override strength = 1.0;\n".into(), 2, "override"),
        ("@fragment fn main() -> @location(0) vec4f { return vec4f(); }\n".into(), 2, "entry point"),
        ("\nstruct Wide { @size(32) a: f32, b: f32 }\n".into(), 3, "padding"),
        (textures, 6, "4 textures"),
        (two_samplers, 2, "one sampler"),
    ];
    for (rest, at, fault) in cases {
        let wgsl = format!("{SURFACE}{rest}");
        // As an editor on Windows saves it, too.
        for wgsl in [format!("\u{feff}{}", wgsl.replace('\n', "\r\n")), wgsl] {
            let error = MaterialShader::new(&wgsl).unwrap_err();
            assert!(
                matches!(&error, Error::Shader { line, message } if *line == at && message.contains(fault)),
                "{error}, in\n{wgsl}"
            );
        }
    }
    assert!(MaterialShader::new("").unwrap_err().to_string().contains("neither"));
}

#[test]
fn a_shader_that_is_set_up_wrongly_changes_nothing() {
    const PAINT: &str = "
        var paint: texture_2d<f32>;
        var<uniform> gain: f32;
        fn surface(given: Surface, at: Fragment) -> Surface {
            var s = given;
            s.color = textureLoad(paint, vec2u(), 0) * gain;
            return s;
        }";
    let scene = &mut Scene::new(&best_gpu());
    let [material, plain] = [(); 2].map(|()| scene.renderer.add_material(&Material::default()).unwrap());
    let mesh = scene.renderer.add_mesh(&sheet(), material).unwrap();
    let (id, camera) = (scene.put(mesh, Affine3A::IDENTITY), scene.front());
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let (shader, red) =
        (MaterialShader::new(PAINT).unwrap(), scene.texture([1; 3], TextureFormat::Rgba8Unorm, usage));
    scene.fill(&red, [255, 0, 0, 255]);
    let with = |texture: &wgpu::Texture| shader.clone().with_texture("paint", texture);
    scene.renderer.set_shader(material, Some(&with(&red))).unwrap();
    scene.renderer.set_uniforms(material, &1f32.to_le_bytes()).unwrap();

    for (wrong, fault) in [
        (shader.clone(), "`paint` was not given"),
        (with(&red).with_texture("pain", &red), "no texture `pain`"),
        (with(&red).with_sampler("any", Default::default(), Default::default()), "no sampler `any`"),
        (with(&red).with_margin(f32::NAN), "margin"),
        (with(&red).with_margin(-1.0), "margin"),
        (with(&scene.texture([1; 3], TextureFormat::R32Uint, usage)), "cannot filter"),
        (with(&scene.texture([1; 3], TextureFormat::Rgba8Unorm, TextureUsages::COPY_DST)), "TEXTURE_BINDING"),
    ] {
        let error = scene.renderer.set_shader(material, Some(&wrong)).unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
    }
    let renderer = &mut scene.renderer;
    for (material, bytes) in [(material, 8), (material, 3), (plain, 4)] {
        assert!(matches!(renderer.set_uniforms(material, &vec![0; bytes]), Err(Error::Invalid(_))));
    }
    assert!(renderer.set_time(f32::NAN).is_err() && renderer.set_instance_data(id, Vec4::INFINITY).is_err());
    assert_eq!(scene.truth(&camera).color[54 * 192 + 96], [255, 0, 0, 255]);

    let mut view = scene.view(Mode::Hybrid);
    scene.renderer.set_shader(plain, Some(&with(scene.canvas.color()))).unwrap();
    let drawn = scene.renderer.render(&mut scene.gpu.encoder(), &mut view, &camera, &scene.canvas.target());
    assert!(matches!(drawn, Err(Error::Target(fault)) if fault.contains("a material reads")));
    scene.renderer.remove_material(plain).unwrap();
    scene.step(&mut view, &camera);
}
