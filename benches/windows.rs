//! A passenger's six windows against a landscape, one object at a time and in a batch.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use occlux::glam::{Affine3A, Vec2, Vec3, vec3};
use occlux::{Aabb, Sphere, Window, WindowFrustum, WindowSet};

/// Three windows on each side of a carriage that runs along X.
fn carriage(eye: Vec3) -> [WindowFrustum; 6] {
    std::array::from_fn(|i| {
        let at = vec3((i / 2) as f32 * 3.0 - 3.0, 1.5, if i % 2 == 0 { -1.5 } else { 1.5 });
        Window::new(Affine3A::from_translation(at), Vec2::new(1.4, 0.9)).frustum(eye)
    })
}

fn landscape(objects: usize) -> Vec<Sphere> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut object = || {
        let at = vec3(rng.f32() * 400.0 - 200.0, rng.f32() * 20.0, rng.f32() * 400.0 - 200.0);
        Sphere::new(at, 0.5 + rng.f32() * 2.5)
    };
    (0..objects).map(|_| object()).collect()
}

fn windows(criterion: &mut Criterion) {
    let eye = vec3(0.4, 1.4, 0.2);
    criterion.bench_function("six frustums", |bencher| bencher.iter(|| carriage(black_box(eye))));
    let frustums = carriage(eye);
    let set = WindowSet::new(black_box(&frustums));
    let mut group = criterion.benchmark_group("six windows");
    for objects in [78, 100_000] {
        let spheres = landscape(objects);
        let boxes: Vec<_> =
            spheres.iter().map(|s| Aabb::from_center(s.center, Vec3::splat(s.radius))).collect();
        let mut seen = vec![false; objects];
        group.throughput(Throughput::Elements(objects as u64));
        let mut time = |name: &str, test: &dyn Fn(&mut [bool])| {
            group.bench_function(BenchmarkId::new(name, objects), |b| b.iter(|| test(black_box(&mut seen))));
        };
        time("spheres one by one", &|seen| {
            seen.iter_mut().zip(&spheres).for_each(|(seen, &s)| *seen = set.sees_sphere(s))
        });
        time("spheres in a batch", &|seen| set.sees_spheres(&spheres, seen).expect("the lengths match"));
        time("boxes one by one", &|seen| {
            seen.iter_mut().zip(&boxes).for_each(|(seen, &b)| *seen = set.sees_box(b))
        });
        time("boxes in a batch", &|seen| set.sees_boxes(&boxes, seen).expect("the lengths match"));
    }
    group.finish();
}

criterion_group!(benches, windows);
criterion_main!(benches);
