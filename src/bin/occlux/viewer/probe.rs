//! Draws the last frame again on a canvas, to read it: picking, comparing and screenshots.

use std::path::PathBuf;

use egui::{Color32, ColorImage};
use occlux::glam::{Mat4, Vec2, Vec3};
use occlux::headless::{Canvas, Gpu, Mismatch, Picture};
use occlux::wgpu::CommandEncoder;
use occlux::{Camera, Mode, RenderView};

use super::comparison::Comparison;
use super::picked::Picked;
use super::pointer;
use super::scene::Scene;
use super::screen::{DEPTH_FORMAT, Resolution};
use super::theme;
use crate::cli::failure::Failure;
use crate::cli::names::{stem, unused_name};
use crate::cli::output;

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
    read(gpu, canvas, encoder).await
}

async fn read(gpu: &Gpu, canvas: &Canvas, mut encoder: CommandEncoder) -> Result<Picture, occlux::Error> {
    let capture = canvas.capture(&mut encoder);
    gpu.queue.submit([encoder.finish()]);
    capture.picture().await
}

pub async fn screenshot(gpu: &Gpu, scene: &mut Scene) -> Result<PathBuf, Failure> {
    let picture = redraw(gpu, scene, scene.camera, &canvas(gpu, scene.resolution)?).await?;
    let path = unused_name(&format!("occlux-{}", stem(&scene.source.name)), "png");
    output::write_png(&path, &picture).map(|()| path)
}

/// The surface at a point of clip space. If there is none, or `culled` is set, the nearest bounds
/// there that were culled.
pub async fn pick(gpu: &Gpu, scene: &mut Scene, at: Vec2, culled: bool) -> Result<Option<Picked>, Failure> {
    let (camera, [width, height]) = (scene.camera, scene.resolution.size);
    let pixel_from_clip = Mat4::from_scale(Vec3::new(width as f32, height as f32, 1.0))
        * Mat4::from_translation(-at.extend(0.0));
    let lens = camera.clip_from_view();
    let narrow = Camera::new(camera.view_from_world(), pixel_from_clip * lens, camera.depth_order())?;
    let sample = redraw(gpu, scene, narrow, &Canvas::new(gpu, 1, 1)?).await?.samples[0];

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
    let reference = read(gpu, &canvas, encoder).await?;

    let dimmed = |&[r, g, b, _]: &[u8; 4]| Color32::from_gray(r / 8 + g / 4 + b / 16);
    let [width, height] = scene.resolution.size.map(|side| side as usize);
    let mut pixels: Vec<_> = reference.color.iter().map(dimmed).collect();
    for (kind, color) in [(Mismatch::Tie, theme::OFF), (Mismatch::Wrong, theme::BAD)] {
        for (pixel, _) in picture.mismatches(&reference).filter(|(_, mismatch)| *mismatch == kind) {
            // Grown, so that a single pixel can be found.
            let (x, y) = (pixel % width, pixel / width);
            for row in y.saturating_sub(1)..height.min(y + 2) {
                pixels[row * width..][x.saturating_sub(1)..width.min(x + 2)].fill(color);
            }
        }
    }
    let image = ColorImage::new([width, height], pixels);
    let mode = scene.view.settings().to_string();
    Ok(Comparison { mode, difference: picture.compare(&reference), image, texture: None })
}
