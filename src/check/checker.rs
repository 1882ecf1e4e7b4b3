//! Judges occluders against a model's geometry.

use glam::{DAffine3, DVec3, Vec3};

use super::facet::Facet;
use super::fault::{Fault, FaultKind, Suggestion, number, point};
use super::fit::fit;
use super::overhang::{Overhang, Trial};
use super::solids::{Solids, usable_triangles};
use super::survey::Survey;
use super::zone::Zone;
use crate::core::bounds::{Aabb, Obb};
use crate::model::{Model, OccluderMark, OccluderShape, Primitive};

/// A copy of a model's solid geometry, against which boxes can be tried as they are edited.
///
/// ```
/// use occlux::check::Checker;
/// use occlux::glam::Vec3;
/// use occlux::model::OccluderShape;
/// use occlux::{Obb, scenes};
///
/// let model = scenes::train();
/// let floor = model.occluders[0];
/// let OccluderShape::Box(half_extents) = floor.shape else { unreachable!() };
/// let checker = Checker::new(&model);
/// assert_eq!(checker.check_box(Obb::on_owner(floor.transform, half_extents)), None);
///
/// let too_wide = Obb::on_owner(floor.transform, half_extents + Vec3::Z);
/// assert!(checker.check_box(too_wide).is_some());
/// assert_eq!(checker.fit(too_wide).map(|fitted| checker.check_box(fitted)), Some(None));
/// ```
#[derive(Debug)]
pub struct Checker {
    pub(super) solids: Solids,
    origin: DVec3,
}

impl Checker {
    /// Indexes the model's opaque, rigid meshes where they stand. Its markup is not read.
    pub fn new(model: &Model) -> Self {
        Self { solids: Solids::new(model), origin: model.origin }
    }

    /// Where the box sticks out of solid geometry, or `None` if it does not. A box that is not
    /// finite is all overhang.
    pub fn check_box(&self, bounds: Obb) -> Option<Overhang> {
        match Zone::from_obb(bounds) {
            Some(zone) => self.overhang(&zone, self.host(&zone)),
            None => Some(Overhang { position: bounds.center, origin: self.origin, distance: None }),
        }
    }

    /// A large box with the same axes that lies within this one and within solid geometry: the same
    /// box if it fits already. Its centre may differ. `None` if no useful part of it is in solid.
    pub fn fit(&self, bounds: Obb) -> Option<Obb> {
        let zone = Zone::from_obb(bounds)?;
        let host = self.host(&zone);
        if self.overhang(&zone, host).is_none() {
            Some(bounds)
        } else {
            Some(self.fitted(&zone, host)?.obb())
        }
    }

    /// The node whose mesh is most like the box in place and size, which is probably the one it is for.
    fn host(&self, zone: &Zone) -> Option<u32> {
        let bounds = zone.grown(zone.tolerance()).obb().aabb();
        let volume = |bounds: Aabb| bounds.half_extents().as_dvec3().max(DVec3::ZERO).element_product();
        let mut best = (0.0, None);
        self.solids.tree.visit(
            |other| other.intersects(bounds),
            |index| {
                let instance = &self.solids.instances[index];
                let other = instance.bounds;
                let shared = volume(Aabb::new(bounds.min.max(other.min), bounds.max.min(other.max)));
                let likeness = shared / volume(bounds) * shared / volume(other);
                if likeness > best.0 {
                    best = (likeness, Some(instance.node));
                }
            },
        );
        best.1
    }

    /// Most boxes lie within one node's mesh, and then the clutter round it need not be looked at.
    fn overhang(&self, zone: &Zone, host: Option<u32>) -> Option<Overhang> {
        if host.is_some() && Trial::of_box(&self.survey(zone, host), zone).passes() {
            return None;
        }
        self.verdict(&Trial::of_box(&self.survey(zone, None), zone))
    }

    fn verdict(&self, trial: &Trial<'_>) -> Option<Overhang> {
        trial.overhang().map(|overhang| Overhang { origin: self.origin, ..overhang })
    }

    /// A fit within the host's mesh if that keeps most of the box, or else the better of
    /// it and a fit among all the meshes.
    fn fitted(&self, zone: &Zone, host: Option<u32>) -> Option<Zone> {
        let own = host.and_then(|_| fit(&self.survey(zone, host), zone));
        if own.is_some_and(|own| own.area() > zone.area() / 2.0) {
            return own;
        }
        let among_all = fit(&self.survey(zone, None), zone);
        among_all.into_iter().chain(own).max_by(|a, b| a.area().total_cmp(&b.area()))
    }

    fn survey(&self, zone: &Zone, owner: Option<u32>) -> Survey<'_> {
        Survey::new(&self.solids, zone, owner)
    }

    /// Whatever is wrong with one of the model's occluders.
    pub(super) fn occluder(&self, model: &Model, mark: &OccluderMark) -> Vec<Fault> {
        let fault = |kind, message: &str| Fault::new(model, mark.node, kind, message.into());
        let index = match mark.shape {
            OccluderShape::Box(half_extents) => return self.occluder_box(model, mark, half_extents),
            OccluderShape::Mesh(index) | OccluderShape::Only(index) => index,
        };
        let primitive = model.primitives.get(index).filter(|_| mark.transform.is_finite());
        let Some(primitive) = primitive.filter(|primitive| usable_triangles(primitive).next().is_some())
        else {
            return vec![fault(
                FaultKind::Unusable,
                "the occluder has no triangles, or its transform is not finite",
            )];
        };
        let material = model.materials.get(primitive.material);
        let found = if primitive.deforms {
            Some(fault(FaultKind::Unusable, "a skinned or morphed mesh cannot be an occluder"))
        } else if mark.shape == OccluderShape::Only(index) {
            self.mesh_overhang(primitive, mark).map(|overhang| Fault::sticks_out(model, mark.node, overhang))
        } else if material.is_some_and(|material| !material.is_solid()) {
            let message =
                "the occluder's mesh is blended, masked or drawn with no depth test, so it hides nothing";
            Some(fault(FaultKind::SeeThrough, message))
        } else {
            None
        };
        found.into_iter().collect()
    }

    fn occluder_box(&self, model: &Model, mark: &OccluderMark, half_extents: Vec3) -> Vec<Fault> {
        let fault = |kind, message| Fault::new(model, mark.node, kind, message);
        let Some(zone) = Zone::on_owner(mark.transform, half_extents) else {
            return vec![fault(
                FaultKind::Unusable,
                "the occluder's transform or extents are not finite".into(),
            )];
        };
        let mut faults = Vec::new();
        if half_extents.abs().min_element() == 0.0 {
            let message = format!("the occluder has no volume: its half extents are {half_extents}");
            faults.push(fault(FaultKind::NoVolume, message));
        }
        let host = |zone: &Zone| {
            if self.solids.of_node(mark.node).is_empty() { self.host(zone) } else { Some(mark.node) }
        };
        if let Some(overhang) = self.overhang(&zone, host(&zone)) {
            let mut fault = Fault::sticks_out(model, mark.node, overhang);
            if let Some(swapped) =
                zone.with_y_and_z_swapped().filter(|zone| self.overhang(zone, host(zone)).is_none())
            {
                fault.blame_axes(half_extents);
                let (center, half_extents) = (swapped.center().as_vec3(), swapped.half().as_vec3());
                fault.suggestion = Some(Suggestion { center, half_extents });
            } else if let Some(fitted) = self.fitted(&zone, host(&zone)) {
                suggest(&mut fault, &zone, &fitted, self.origin);
            }
            faults.push(fault);
        }
        faults
    }

    fn mesh_overhang(&self, primitive: &Primitive, mark: &OccluderMark) -> Option<Overhang> {
        let world_from_mesh = mark.transform.as_daffine3();
        let corner =
            |index: u32| world_from_mesh.transform_point3(primitive.mesh.positions[index as usize].into());
        let triangles = || usable_triangles(primitive).map(|corners| corners.map(corner));
        let bounds = Aabb::from_points(triangles().flatten().map(|corner| corner.as_vec3()));
        let zone =
            Zone { world_from_zone: DAffine3::IDENTITY, min: bounds.min.into(), max: bounds.max.into() };
        let facets = triangles().filter_map(Facet::triangle).collect();
        self.verdict(&Trial::new(&self.survey(&zone, None), &zone, facets))
    }
}

/// Adds a box that fits to a fault, in numbers that are short enough to type and still fit.
fn suggest(fault: &mut Fault, authored: &Zone, fitted: &Zone, origin: DVec3) {
    let step = fitted.tolerance() / 2.0;
    let (center, half) = (fitted.center(), fitted.half());
    fault.suggestion = Some(Suggestion { center: center.as_vec3(), half_extents: half.as_vec3() });
    let [x, y, z] = half.to_array().map(|extent| number(extent, step));
    fault.message += &format!("; half extents [{x}, {y}, {z}] would fit");
    if center.distance(authored.center()) > step {
        fault.message += &format!(" on a node at {}", point(center + origin, step));
    }
}
