//! The lines that show what the culler sees.

use occlux::debug::{Lines, Surfaces, reason_color};
use occlux::glam::{Affine3A, Vec2, Vec3};
use occlux::{Aabb, Obb, ProxyMesh, Reason, Window};

use super::pointer;
use super::projection::apparent_size;
use super::scene::{Frozen, Scene};

/// How many bounds, and how many proxies, are outlined: those that look largest.
pub const MOST_OUTLINED: usize = 2000;
/// How many of the things that a frozen camera has culled are. More would hide what it draws.
const MOST_GHOSTS: usize = 500;

const FRUSTUM: [u8; 4] = [255, 225, 90, 255];
const PICKED: [u8; 4] = [255, 255, 255, 255];
const PROXY: [u8; 4] = [70, 210, 255, 200];
const ROOM: [u8; 4] = [110, 140, 190, 150];
const NORMAL: [u8; 4] = [255, 120, 220, 255];

/// What surfaces can be drawn as, each with its name and what it shows.
pub const SURFACES: [(Option<Surfaces>, &str, &str); 4] = [
    (None, "Materials", ""),
    (Some(Surfaces::Clusters), "Clusters", "A colour for each cluster that was drawn"),
    (Some(Surfaces::Overdraw), "Overdraw", "Surfaces submitted over a pixel: red is 8, yellow 32, white 128"),
    (
        Some(Surfaces::Levels),
        "Levels",
        "White is the full mesh. Red, yellow, green, cyan, blue and violet each halve it",
    ),
];

/// What is shown besides the scene.
#[derive(Default)]
pub struct Layers {
    pub bounds: bool,
    pub proxies: bool,
    /// Rooms, portals, baked cells and windows.
    pub rooms: bool,
    pub map: bool,
    /// The map leaves out all that is above the eye, such as roofs.
    pub sections_map: bool,
    pub level: Option<usize>,
    /// Which of the [`SURFACES`].
    pub surfaces: usize,
}

#[derive(Default)]
pub struct Overlay {
    lines: Lines,
    sizes: Vec<f32>,
}

impl Overlay {
    pub fn build(&mut self, scene: &Scene, layers: &Layers) -> &Lines {
        self.lines.clear();
        if layers.bounds {
            self.bounds(scene, MOST_OUTLINED, |_| true);
        } else if scene.frozen.is_some() {
            self.bounds(scene, MOST_GHOSTS, is_hidden);
        }
        if layers.proxies {
            self.proxies(scene);
        }
        if layers.rooms {
            self.rooms(scene);
            self.cells(scene);
            self.windows(scene);
        }
        if let Some(Frozen { camera, .. }) = &scene.frozen {
            let [r, g, b, _] = FRUSTUM;
            self.lines.in_scene(FRUSTUM).frustum(camera, scene.reach);
            self.lines.on_top([r, g, b, 70]).frustum(camera, scene.reach);
        }
        let culler = scene.setup.renderer.culler();
        let picked = scene.picked.as_ref().filter(|_| scene.editor.current().is_none());
        if let Some(bounds) = picked.and_then(|picked| culler.bounds(picked.id).ok()) {
            self.lines.on_top(PICKED).bounds(bounds);
        }
        let chosen =
            scene.tree.chosen_placements().iter().take(MOST_OUTLINED).filter(|_| scene.picked.is_none());
        for &placement in chosen.filter(|&&placement| !scene.reveal.is_hidden(placement)) {
            if let Ok(bounds) = culler.bounds(scene.setup.staged.instances[placement]) {
                self.lines.on_top(PICKED).bounds(bounds);
            }
        }
        scene.editor.outline(&mut self.lines, &scene.camera);
        &self.lines
    }

    /// The apparent size above which there are at most so many of the sizes gathered.
    fn cutoff(&mut self, most: usize) -> f32 {
        self.sizes.retain(|&size| size > 0.0);
        if self.sizes.len() <= most {
            return 0.0;
        }
        *self.sizes.select_nth_unstable_by(most, |a, b| b.total_cmp(a)).1
    }

    fn bounds(&mut self, scene: &Scene, most: usize, is_wanted: fn(Reason) -> bool) {
        let culler = scene.setup.renderer.culler();
        let wanted = || {
            let answers = culler.instances().map(|id| (id, scene.view.reason(culler, id)));
            let wanted = answers.filter(|&(_, reason)| is_wanted(reason));
            wanted.filter_map(|(id, reason)| Some((reason, culler.bounds(id).ok()?)))
        };
        self.sizes.clear();
        self.sizes.extend(wanted().map(|(_, bounds)| apparent_size(&scene.camera, bounds)));
        let cutoff = self.cutoff(most);
        for (reason, bounds) in wanted().filter(|&(_, bounds)| apparent_size(&scene.camera, bounds) > cutoff)
        {
            let [r, g, b, _] = reason_color(reason);
            if is_hidden(reason) {
                self.lines.on_top([r, g, b, 80]).bounds(bounds);
            } else {
                self.lines
                    .in_scene([r, g, b, if reason == Reason::Visible { 255 } else { 110 }])
                    .bounds(bounds);
            }
        }
    }

    fn proxies(&mut self, scene: &Scene) {
        let size = |transform: Affine3A, mesh: Option<&ProxyMesh>| {
            let local = mesh.map_or(Aabb::new(Vec3::NEG_ONE, Vec3::ONE), ProxyMesh::bounds);
            apparent_size(&scene.camera, local.transformed(transform))
        };
        let culler = scene.setup.renderer.culler();
        self.sizes.clear();
        culler.visit_proxies(|transform, mesh| self.sizes.push(size(transform, mesh)));
        let cutoff = self.cutoff(MOST_OUTLINED);
        culler.visit_proxies(|transform, mesh| {
            if size(transform, mesh) > cutoff {
                // A box lies inside its wall, and a generated proxy on its surface.
                let mut pen =
                    if mesh.is_some() { self.lines.in_scene(PROXY) } else { self.lines.on_top(PROXY) };
                pen.proxy(transform, mesh);
            }
        });
    }

    fn rooms(&mut self, scene: &Scene) {
        let (model, frame) = (&scene.source.model, scene.world_from_rig());
        for room in &model.rooms {
            self.lines.in_scene(ROOM).bounds(Obb::on_owner(frame * room.transform, room.half_extents));
        }
        for portal in &model.portals {
            let corners = Window::new(frame * portal.transform, portal.half_extents * 2.0).corners();
            self.lines.in_scene(reason_color(Reason::Portals)).polygon(&corners);
        }
        for room in scene.view.rooms_in_sight() {
            self.lines.on_top(reason_color(Reason::Visible)).bounds(room);
        }
    }

    /// The bake's region, the camera's cell, and faintly the cells round it.
    fn cells(&mut self, scene: &Scene) {
        let Some(bake) = scene.setup.renderer.culler().bake() else { return };
        let [r, g, b, a] = reason_color(Reason::Baked);
        self.lines.in_scene([r, g, b, a]).bounds(bake.region());
        let Some(cell) = bake.cell_bounds(&scene.culling_camera()) else { return };
        self.lines.on_top([r, g, b, a]).bounds(cell);
        for step in 0..49 {
            let min =
                cell.min + Vec3::new((step % 7 - 3) as f32, 0.0, (step / 7 - 3) as f32) * bake.cell_size();
            let inside =
                Aabb::new(min.max(bake.region().min), (min + bake.cell_size()).min(bake.region().max));
            if inside.half_extents().min_element() > 0.0 {
                self.lines.in_scene([r, g, b, 90]).bounds(inside);
            }
        }
    }

    fn windows(&mut self, scene: &Scene) {
        let Some(ride) = &scene.ride else { return };
        let eye = scene.culling_camera().eye();
        for window in ride.train.windows(ride.time) {
            self.lines.in_scene(FRUSTUM).window(&window, eye, scene.reach);
            self.lines.on_top(NORMAL).window_normals(&window, eye, window.size.min_element() * 0.3);
        }
        for (sphere, is_seen) in ride.train.visibility(ride.time, eye) {
            let reason = if is_seen { Reason::Visible } else { Reason::Occluded };
            self.lines.on_top(reason_color(reason)).sphere(sphere);
        }
    }
}

/// Whether something in the frustum was culled. It is behind something, so its outline shows through walls.
fn is_hidden(reason: Reason) -> bool {
    matches!(reason, Reason::Occluded | Reason::Portals | Reason::Baked)
}

/// The culling frustum as seen from above, flattened to one height.
pub fn wedge(lines: &mut Lines, scene: &Scene, height: f32) {
    let camera = scene.culling_camera();
    for corner in [Vec2::new(-1.0, 0.0), Vec2::new(1.0, 0.0)] {
        let end = pointer::ray(&camera, corner).at(scene.reach * 4.0);
        lines.on_top(FRUSTUM).line(camera.eye().with_y(height), end.with_y(height));
    }
}
