//! Two players in one city. Each has a view with its own viewport, history and counters, and both
//! are recorded into one submission.
//!
//! `cargo run --example split_screen`

use occlux::headless::{Canvas, Gpu};
use occlux::model::Proxies;
use occlux::{Camera, Error, Mode, RenderView, Renderer, Viewport, scenes};

const WIDTH: u32 = 400;
const HEIGHT: u32 = 300;

fn main() -> Result<(), Error> {
    let gpu = Gpu::new()?;
    let canvas = Canvas::new(&gpu, 2 * WIDTH, HEIGHT)?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    let city = scenes::city();
    city.stage(&mut renderer, Proxies::Both)?;

    let mut views = [Mode::Hybrid, Mode::Proxy].map(|mode| RenderView::new(&renderer, mode));
    for frame in 0..3 {
        let mut encoder = gpu.encoder();
        for (player, view) in views.iter_mut().enumerate() {
            let pose = city.tour[player * 10 + frame];
            let camera = Camera::look_at(pose.eye, pose.target, 1.0, WIDTH as f32 / HEIGHT as f32, 0.1)?;
            let viewport = Viewport { x: player as u32 * WIDTH, y: 0, width: WIDTH, height: HEIGHT };
            // A clear covers the whole texture, so only the first view asks for one.
            let clear = (player == 0).then_some(wgpu::Color::BLACK);
            let target = canvas.target().with_viewport(viewport).with_clear(clear);
            renderer.render(&mut encoder, view, &camera, &target)?;
        }
        let picture = canvas.read(encoder)?;

        for (player, view) in views.iter_mut().enumerate() {
            view.poll();
            let (mode, counters) = (view.settings(), view.counters().expect("the frame has finished"));
            let (drawn, instances) = (counters.drawn, counters.instances);
            println!("frame {frame}, player {player} in {mode}: {drawn} of {instances} drawn");
            assert!(counters.occluded > 0);
            let mut own_half = picture.samples.chunks(WIDTH as usize).skip(player).step_by(2).flatten();
            assert!(own_half.any(|sample| sample.depth > 0.0), "this half of the screen is empty");
        }
    }
    Ok(())
}
