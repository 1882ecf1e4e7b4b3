//! Draws the last frame again on a canvas, to read it: picking, comparing and screenshots.

use std::path::PathBuf;

use egui::ColorImage;
use occlux::glam::{Mat4, Vec2, Vec3};
use occlux::headless::{Canvas, Gpu, Picture};
use occlux::{Camera, Mode, RenderView};

use super::comparison::Comparison;
use super::picked::Picked;
use super::pointer;
use super::scene::Scene;
use super::screen::{DEPTH_FORMAT, Resolution};
use crate::cli::failure::Failure;
use crate::cli::names::{stem, unused_name};
use crate::cli::output;
use crate::commands::measure::marks::marked;

fn canvas(
    gpu: &Gpu,
    Resolution { size: [width, height], samples }: Resolution,
) -> Result<Canvas, occlux::Error> {
    Canvas::with(gpu, width, height, DEPTH_FORMAT, samples)
}

async fn redraw(
    gpu: &Gpu,
    scene: &mut Scene,
    camera: Camera,
    canvas: &Canvas,
) -> Result<Picture, occlux::Error> {
    let mut encoder = gpu.encoder();
    scene.setup.renderer.redraw(&mut encoder, &scene.view, &camera, &canvas.target_with_ids())?;
    canvas.picture(encoder).await
}

pub async fn screenshot(gpu: &Gpu, scene: &mut Scene) -> Result<PathBuf, Failure> {
    let picture = redraw(gpu, scene, scene.camera, &canvas(gpu, scene.resolution)?).await?;
    let path = unused_name(&format!("occlux-{}", stem(&scene.source.name)), "png");
    output::write_png(&path, &picture).map(|()| path)
}

/// The surface at a point of clip space. If there is none, or `culled` is set, the nearest bounds
/// there that were culled.
pub async fn pick(gpu: &Gpu, scene: &mut Scene, at: Vec2, culled: bool) -> Result<Option<Picked>, Failure> {
    // A line finds the slope of its face in the pixels round it.
    const SIDE: u32 = 5;
    let (camera, [width, height]) =
        (scene.camera, scene.resolution.size.map(|side| side as f32 / SIDE as f32));
    let pixel_from_clip =
        Mat4::from_scale(Vec3::new(width, height, 1.0)) * Mat4::from_translation(-at.extend(0.0));
    let lens = camera.clip_from_view();
    let narrow = Camera::new(camera.view_from_world(), pixel_from_clip * lens, camera.depth_order())?;
    let sample =
        redraw(gpu, scene, narrow, &Canvas::new(gpu, SIDE, SIDE)?).await?.samples[(SIDE * SIDE / 2) as usize];

    let (culler, ray) = (scene.setup.renderer.culler(), pointer::ray(&camera, at));
    let distance = pointer::distance_to(&camera, at, sample.depth);
    let surface = sample
        .instance()
        .and_then(|index| culler.instance_then(index, culler.revision()))
        .filter(|_| !culled);
    let found = surface.map(|id| (id, distance)).or_else(|| {
        let hidden = culler.instances().filter(|&id| {
            let is_taken_away =
                scene.setup.placement(id.index()).is_some_and(|at| scene.reveal.is_hidden(at));
            scene.view.reason(culler, id).is_culled() && !is_taken_away
        });
        let met = hidden.filter_map(|id| Some((id, ray.enters(culler.bounds(id).ok()?)?)));
        met.min_by(|a, b| a.1.total_cmp(&b.1))
    });
    Ok(found.and_then(|(id, distance)| {
        let (placement, bounds) = (scene.setup.placement(id.index())?, culler.bounds(id).ok()?);
        Some(Picked { id, placement, bounds, ray, point: ray.at(distance) })
    }))
}

pub async fn compare(gpu: &Gpu, scene: &mut Scene) -> Result<Comparison, Failure> {
    let (camera, canvas) = (scene.culling_camera(), canvas(gpu, scene.resolution)?);
    let picture = redraw(gpu, scene, camera, &canvas).await?;
    let (mut off, mut encoder) = (RenderView::new(&scene.setup.renderer, Mode::Off), gpu.encoder());
    scene.reveal.restrict(&mut off)?;
    off.set_detail(scene.view.detail())?;
    scene.setup.renderer.render(&mut encoder, &mut off, &camera, &canvas.target_with_ids())?;
    let reference = canvas.picture(encoder).await?;

    let image =
        ColorImage::from_rgb(scene.resolution.size.map(|side| side as usize), &marked(&picture, &reference));
    let mode = scene.view.settings().to_string();
    Ok(Comparison { mode, difference: picture.compare(&reference), image, texture: None })
}
