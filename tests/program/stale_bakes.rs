//! A bake is not bound to a renderer that no longer shows what was baked.

use std::ops::ControlFlow;
use std::sync::Arc;

use occlux::bake::{self, BakeOptions};
use occlux::glam::{Affine3A, Vec3};
use occlux::headless::Gpu;
use occlux::model::{Model, Placement, Primitive, Proxies};
use occlux::{Alpha, Bake, Error, InstanceId, Material, Mesh, Renderer};

/// A wall, which is node 7, and a crate behind it.
fn yard() -> Model {
    let mut model = Model::default();
    model.materials.push(Material::default());
    model.primitives =
        [Vec3::new(9.0, 9.0, 0.2), Vec3::ONE].map(|half| Primitive::new(Mesh::cuboid(half), 0)).into();
    let behind = Affine3A::from_translation(Vec3::Z * -5.0);
    model.placements = vec![Placement::new(7, 0, Affine3A::IDENTITY), Placement::new(8, 1, behind)];
    model
}

fn baked(model: &Model) -> Arc<Bake> {
    Arc::new(bake::bake(model, &BakeOptions::default(), |_, _| ControlFlow::Continue(())).unwrap())
}

fn material(edit: impl Fn(&mut Material)) -> Material {
    let mut material = Material::default();
    edit(&mut material);
    material
}

fn give(renderer: &mut Renderer, wall: InstanceId, material: &Material) -> Result<(), Error> {
    let material = renderer.add_material(material)?;
    renderer.set_material(wall, Some(material))
}

#[test]
fn a_wall_that_no_longer_hides_is_named_with_the_cause() {
    type Edit = fn(&mut Renderer, InstanceId) -> Result<(), Error>;
    let (gpu, model) = (Gpu::new().unwrap(), yard());
    let (mut renderer, table) = (Renderer::new(&gpu.device, &gpu.queue).unwrap(), baked(&model));
    let edits: [(Edit, &str); 6] = [
        (|renderer, wall| give(renderer, wall, &material(|it| it.alpha = Alpha::Blend)), "material"),
        (|renderer, wall| give(renderer, wall, &material(|it| it.alpha = Alpha::Mask(0.5))), "material"),
        (|renderer, wall| give(renderer, wall, &material(|it| it.depth_test = false)), "material"),
        (
            |renderer, wall| {
                let stone = renderer.add_material(&Material::default())?;
                let rubble = renderer.add_mesh(&Mesh::cuboid(Vec3::splat(0.1)), stone)?;
                renderer.set_mesh(wall, rubble)
            },
            "another mesh",
        ),
        (|renderer, wall| renderer.set_hidden(wall, true), "hidden"),
        (|renderer, wall| renderer.remove_instance(wall), "removed"),
    ];
    for (edit, cause) in edits {
        let staged = model.stage(&mut renderer, Proxies::Both).unwrap();
        staged.set_bake(&model, &mut renderer, table.clone()).unwrap();
        edit(&mut renderer, staged.instances[0]).unwrap();
        let message = staged.set_bake(&model, &mut renderer, table.clone()).unwrap_err().to_string();
        assert!(message.contains("node 7") && message.contains(cause), "{message}");
        assert!(renderer.culler().bake().is_none(), "{message}");
        staged.remove(&mut renderer);
    }
}

#[test]
fn a_bake_binds_after_a_repaint_or_a_repair_and_a_new_one_after_the_model_changes_too() {
    let (gpu, mut model) = (Gpu::new().unwrap(), yard());
    let (mut renderer, table) = (Renderer::new(&gpu.device, &gpu.queue).unwrap(), baked(&model));
    let (staged, glass) =
        (model.stage(&mut renderer, Proxies::Both).unwrap(), material(|it| it.alpha = Alpha::Blend));
    let wall = staged.instances[0];
    give(&mut renderer, wall, &Material::new([1.0, 0.0, 0.0, 1.0])).unwrap();
    assert_eq!(staged.set_bake(&model, &mut renderer, table.clone()), Ok(()));
    give(&mut renderer, wall, &glass).and_then(|()| renderer.set_material(wall, None)).unwrap();
    assert_eq!(staged.set_bake(&model, &mut renderer, table.clone()), Ok(()));

    give(&mut renderer, wall, &glass).unwrap();
    model.materials.push(glass);
    model.primitives[0].material = 1;
    assert!(staged.set_bake(&model, &mut renderer, table).unwrap_err().to_string().contains("stale"));
    assert_eq!(staged.set_bake(&model, &mut renderer, baked(&model)), Ok(()));
}

#[test]
fn a_material_that_is_edited_to_glass_drops_the_bake_until_it_is_edited_back() {
    let (gpu, model) = (Gpu::new().unwrap(), yard());
    let (mut renderer, table) = (Renderer::new(&gpu.device, &gpu.queue).unwrap(), baked(&model));
    let staged = model.stage(&mut renderer, Proxies::Both).unwrap();
    staged.set_bake(&model, &mut renderer, table.clone()).unwrap();
    let stone = staged.material(0).unwrap();

    renderer.replace_material(stone, &Material::new([0.1, 0.2, 0.3, 1.0])).unwrap();
    assert!(renderer.culler().bake().is_some());
    renderer.replace_material(stone, &material(|it| it.alpha = Alpha::Blend)).unwrap();
    assert!(renderer.culler().bake().is_none());
    let message = staged.set_bake(&model, &mut renderer, table.clone()).unwrap_err().to_string();
    assert!(message.contains("node 7") && message.contains("material"), "{message}");
    renderer.replace_material(stone, &Material::default()).unwrap();
    staged.set_bake(&model, &mut renderer, table).unwrap();
}
