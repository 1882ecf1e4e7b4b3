//! Draws the pictures of one frame: the scene with its overlay, and the two insets.

use occlux::debug::{Lines, PyramidPainter};
use occlux::glam::{Vec3, camera};
use occlux::headless::Gpu;
use occlux::{Camera, DepthOrder, wgpu};

use super::choices::Choices;
use super::overlay::{self, Layers, Overlay};
use super::scene::Scene;
use super::screen::{Resolution, Screen};
use crate::cli::failure::Failure;

/// Behind what a frozen camera kept, so that what it culled shows as missing.
const VOID: wgpu::Color = wgpu::Color { r: 0.012, g: 0.015, b: 0.022, a: 1.0 };

#[derive(Default)]
pub struct Screens {
    pub main: Option<Screen>,
    pub map: Option<Screen>,
    pub level: Option<Screen>,
    /// The width of an inset, in pixels.
    pub inset_width: u32,
    overlay: Overlay,
    map_lines: Lines,
    pyramid: Option<PyramidPainter>,
}

impl Screens {
    pub async fn draw(
        &mut self,
        gpu: &Gpu,
        egui: &mut egui_wgpu::Renderer,
        scene: &mut Scene,
        choices: &Choices,
        layers: &Layers,
    ) -> Result<(), Failure> {
        let main = Screen::fit(&mut self.main, gpu, egui, scene.resolution);
        scene.render(gpu, choices, &main.target()).await?;

        let (mut encoder, camera) = (gpu.encoder(), scene.camera);
        if let Some(surfaces) = overlay::SURFACES[layers.surfaces].0 {
            main.draw_surfaces(gpu, &mut encoder, (&scene.setup.renderer, &scene.view), &camera, surfaces)?;
        } else if scene.frozen.is_some() {
            draw_kept(&mut encoder, scene, &camera, main)?;
        }
        main.draw_lines(gpu, &mut encoder, self.overlay.build(scene, layers), &camera);

        let (width, size) = (self.inset_width.max(1), scene.resolution.size);
        if let Some(above) = layers.map.then(|| camera_above(scene, layers.sections_map)).flatten() {
            let map =
                Screen::fit(&mut self.map, gpu, egui, Resolution { size: [width; 2], ..scene.resolution });
            draw_kept(&mut encoder, scene, &above, map)?;
            self.map_lines.clear();
            overlay::wedge(&mut self.map_lines, scene, above.eye().y - scene.reach * 0.01);
            map.draw_lines(gpu, &mut encoder, &self.map_lines, &above);
        }
        if let Some(level) = layers.level.and_then(|level| scene.view.pyramid().take(level + 1).last()) {
            let resolution =
                Resolution { size: [width, (width * size[1] / size[0]).clamp(1, width)], samples: 1 };
            let screen = Screen::fit(&mut self.level, gpu, egui, resolution);
            let painter = self
                .pyramid
                .get_or_insert_with(|| PyramidPainter::new(&gpu.device, &gpu.queue, screen.format));
            painter.draw(&mut screen.pass(&mut encoder), level, size);
        }
        gpu.queue.submit([encoder.finish()]);
        Ok(())
    }
}

/// Draws what the culling camera kept, from another camera and with no sky or haze. Nor has it shadows,
/// since those of what was culled would lie on bare ground.
fn draw_kept(
    encoder: &mut wgpu::CommandEncoder,
    scene: &mut Scene,
    camera: &Camera,
    screen: &Screen,
) -> Result<(), occlux::Error> {
    let renderer = &mut scene.setup.renderer;
    let lighting = *renderer.lighting();
    let bare = renderer.lighting_mut();
    (bare.draw_sky, bare.haze, bare.shadow_distance, bare.lamp_shadows) = (false, 0.0, None, false);
    let drawn = renderer.redraw(encoder, &scene.view, camera, &screen.target().with_clear(Some(VOID)));
    *renderer.lighting_mut() = lighting;
    drawn
}

/// Looks straight down on what lies ahead of the culling camera, which faces up the picture.
fn camera_above(scene: &Scene, is_sectioned: bool) -> Option<Camera> {
    let (culling, bounds, half) = (scene.culling_camera(), scene.source.bounds, scene.reach * 0.6);
    let ahead = culling.forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
    let top = if is_sectioned { culling.eye().y } else { bounds.max.y + half };
    let depth = (top - bounds.min.y).abs() + half;
    let eye = (culling.eye() + ahead * half * 0.8).with_y(top);
    Camera::new(
        camera::rh::view::look_to_mat4(eye, Vec3::NEG_Y, ahead),
        camera::rh::proj::directx::orthographic(-half, half, -half, half, depth, 0.0),
        DepthOrder::Reversed,
    )
    .ok()
}
