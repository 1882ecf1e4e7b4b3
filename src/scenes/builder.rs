//! Builds small painted meshes out of boxes, lathed profiles and lumps.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use glam::{Affine3A, Vec2, Vec3, Vec4, vec2, vec3};

use crate::render::meshes::mesh::Mesh;

/// The linear form of an sRGB colour written as `0xRRGGBB`.
pub(super) fn linear(hex: u32) -> Vec4 {
    let [_, rgb @ ..] = hex.to_be_bytes();
    Vec3::from(rgb.map(|byte| (f32::from(byte) / 255.0).powf(2.2))).extend(1.0)
}

/// A mesh under construction. Paint, tiling and frame apply to whatever is added after they are set.
pub(super) struct MeshBuilder {
    mesh: Mesh,
    color: Vec4,
    repeats_per_metre: f32,
    frame: Affine3A,
}

impl MeshBuilder {
    pub fn new() -> Self {
        Self { mesh: Mesh::default(), color: Vec4::ONE, repeats_per_metre: 0.0, frame: Affine3A::IDENTITY }
    }

    /// The mesh, leaving this builder empty.
    pub fn finish(&mut self) -> Mesh {
        let mut mesh = std::mem::take(&mut self.mesh);
        if mesh.uvs.iter().all(|&uv| uv == Vec2::ZERO) {
            mesh.uvs = Vec::new();
        }
        mesh
    }

    /// Sets the colour, and turns tiling off.
    pub fn paint(&mut self, hex: u32) -> &mut Self {
        (self.color, self.repeats_per_metre) = (linear(hex), 0.0);
        self
    }

    /// Lays the material's texture over flat faces, repeating every `metres`.
    pub fn tiled(&mut self, metres: f32) -> &mut Self {
        self.repeats_per_metre = metres.recip();
        self
    }

    /// Adds whatever `build` does, moved and turned by `frame`.
    pub fn within(&mut self, frame: Affine3A, build: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let outer = self.frame;
        self.frame = outer * frame;
        build(self).frame = outer;
        self
    }

    /// Adds whatever `build` does `count` times, evenly round the Y axis.
    pub fn around(&mut self, count: u32, build: impl Fn(&mut Self) -> &mut Self) -> &mut Self {
        for k in 0..count {
            self.within(Affine3A::from_rotation_y(TAU * k as f32 / count as f32), &build);
        }
        self
    }

    /// A flat convex polygon, counter-clockwise from the front, with its own texture coordinates.
    pub fn mapped(&mut self, corners: &[(Vec3, Vec2)]) -> &mut Self {
        let normal = normal_of(corners.iter().map(|corner| corner.0));
        let first = self.mesh.positions.len() as u32;
        for &(position, uv) in corners {
            self.vertex(position, normal, uv, 1.0);
        }
        self.mesh.indices.extend((2..corners.len() as u32).flat_map(|k| [first, first + k - 1, first + k]));
        self
    }

    /// A flat convex polygon, counter-clockwise from the front. Repeated corners are skipped.
    pub fn face(&mut self, corners: &[Vec3]) -> &mut Self {
        let normal = normal_of(corners.iter().copied());
        let right = Vec3::Y.cross(normal).try_normalize().unwrap_or(Vec3::X);
        let down = right.cross(normal);
        let mapped: Vec<_> = (corners.iter().zip(corners.iter().cycle().skip(1)))
            .filter(|(corner, next)| corner != next)
            .map(|(&corner, _)| (corner, vec2(corner.dot(right), corner.dot(down)) * self.repeats_per_metre))
            .collect();
        if mapped.len() < 3 { self } else { self.mapped(&mapped) }
    }

    /// A level rectangle that faces up, between two corners given as X and Z.
    pub fn sheet(&mut self, [x0, z0]: [f32; 2], [x1, z1]: [f32; 2], y: f32) -> &mut Self {
        self.face(&[vec3(x0, y, z1), vec3(x1, y, z1), vec3(x1, y, z0), vec3(x0, y, z0)])
    }

    /// An upright rectangle that faces +Z, between two corners given as X and Y.
    pub fn panel(&mut self, [x0, y0]: [f32; 2], [x1, y1]: [f32; 2], z: f32) -> &mut Self {
        self.face(&[vec3(x0, y0, z), vec3(x1, y0, z), vec3(x1, y1, z), vec3(x0, y1, z)])
    }

    /// A closed box between two corners.
    pub fn block(&mut self, min: [f32; 3], max: [f32; 3]) -> &mut Self {
        self.taper(min, max, [0.0; 2])
    }

    /// A box whose top is drawn in by `inset` along X and Z, as far as a ridge or a point.
    pub fn taper(&mut self, min: [f32; 3], max: [f32; 3], inset: [f32; 2]) -> &mut Self {
        let ring = |y: f32, [dx, dz]: [f32; 2]| {
            let (x0, x1, z0, z1) = (min[0] + dx, max[0] - dx, min[2] + dz, max[2] - dz);
            [vec3(x0, y, z1), vec3(x1, y, z1), vec3(x1, y, z0), vec3(x0, y, z0)]
        };
        let (low, high) = (ring(min[1], [0.0; 2]), ring(max[1], inset));
        for k in 0..4 {
            self.face(&[low[k], low[(k + 1) % 4], high[(k + 1) % 4], high[k]]);
        }
        self.face(&high).face(&[low[3], low[2], low[1], low[0]])
    }

    /// Turns a profile of radii and heights, listed from the outside bottom, about an upright axis.
    pub fn lathe(&mut self, base: [f32; 3], sides: u32, profile: &[[f32; 2]]) -> &mut Self {
        for step in profile.windows(2) {
            let slope = vec2(step[1][1] - step[0][1], step[0][0] - step[1][0]).normalize();
            let first = self.mesh.positions.len() as u32;
            for side in 0..sides {
                let out = heading(TAU * side as f32 / sides as f32);
                for &[radius, y] in step {
                    let position = Vec3::from(base) + out * radius + Vec3::Y * y;
                    self.vertex(position, out * slope.x + Vec3::Y * slope.y, Vec2::ZERO, 1.0);
                }
            }
            for side in 0..sides {
                let [here, next] = [side, (side + 1) % sides].map(|side| first + side * 2);
                if step[0][0] > 0.0 {
                    self.mesh.indices.extend([here, next, next + 1]);
                }
                if step[1][0] > 0.0 {
                    self.mesh.indices.extend([here, next + 1, here + 1]);
                }
            }
        }
        self
    }

    /// An uneven, faceted ball of `2 * sides * (sides / 2)` triangles, darker underneath.
    pub fn lump(&mut self, center: [f32; 3], radii: [f32; 3], sides: u32, random: &mut Rng) -> &mut Self {
        let (rings, sides) = (sides as usize / 2, sides as usize);
        let mut points = vec![vec![Vec3::NEG_Y; sides]];
        points.extend((1..=rings).map(|ring| {
            let (width, down) = (PI * ring as f32 / (rings + 1) as f32).sin_cos();
            let out = |side: usize| heading(TAU * (side as f32 + ring as f32 / 2.0) / sides as f32);
            (0..sides)
                .map(|side| (out(side) * width - Vec3::Y * down) * (0.88 + 0.24 * random.f32()))
                .collect()
        }));
        points.push(vec![Vec3::Y; sides]);
        for pair in points.windows(2) {
            for (side, next) in (0..sides).map(|side| (side, (side + 1) % sides)) {
                let (low, high) = (&pair[0], &pair[1]);
                for [a, b, c] in [[low[side], low[next], high[side]], [low[next], high[next], high[side]]] {
                    if a != b && b != c {
                        self.facet([a, b, c], center.into(), radii.into());
                    }
                }
            }
        }
        self
    }

    fn facet(&mut self, directions: [Vec3; 3], center: Vec3, radii: Vec3) {
        let flat = normal_of(directions.into_iter().map(|direction| direction * radii));
        for direction in directions {
            self.mesh.indices.push(self.mesh.positions.len() as u32);
            let normal = (flat + (direction / radii).normalize()).normalize();
            self.vertex(center + direction * radii, normal, Vec2::ZERO, 0.8 + 0.17 * direction.y);
        }
    }

    fn vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2, shade: f32) {
        self.mesh.positions.push(self.frame.transform_point3(position));
        self.mesh.normals.push(self.frame.transform_vector3(normal));
        self.mesh.uvs.push(uv);
        self.mesh.colors.push((self.color * shade).with_w(1.0));
    }
}

/// The level direction that +Z takes when turned by `yaw` about +Y.
pub(super) fn heading(yaw: f32) -> Vec3 {
    vec3(yaw.sin(), 0.0, yaw.cos())
}

fn normal_of(corners: impl Iterator<Item = Vec3> + Clone) -> Vec3 {
    let first = corners.clone().next().unwrap_or_default();
    let fan = corners.clone().zip(corners.skip(1)).map(|(a, b)| (a - first).cross(b - first));
    fan.sum::<Vec3>().normalize_or_zero()
}
