//! Shapes, instances and occluders coming, moving and going.

use glam::{Affine3A, Vec3};

use super::scene::entries::Role;
use super::scene::rows::{Flags, when};
use crate::core::bounds::{Aabb, Obb};
use crate::core::error::Error;
use crate::core::proxy::ProxyMesh;
use crate::cull::Culler;
use crate::cull::shape::{
    Anchor, Content, DriverId, Instance, InstanceId, Occluder, OccluderId, Shape, ShapeId,
};

/// Each of these takes effect from the next [`Culler::cull`]. One that returns an error changes nothing.
impl Culler {
    /// Adds a shape for instances or occluders to use.
    ///
    /// # Errors
    /// If it has no parts, or bounds that are empty or not finite, or the device has no space.
    pub fn add_shape(&mut self, shape: &Shape) -> Result<ShapeId, Error> {
        self.scene.add_shape(shape).map(ShapeId)
    }

    /// Changes how a shape is drawn, as after the host has moved its vertices to another place in a
    /// buffer. It costs an edit for each of its instances. A bake stays in use, so the surfaces must
    /// be the same.
    ///
    /// # Errors
    /// If the handle is stale, or as for [`Self::add_shape`].
    pub fn replace_shape(&mut self, id: ShapeId, shape: &Shape) -> Result<(), Error> {
        self.scene.replace_shape(self.scene.shapes.slot(id.0)?, shape)
    }

    /// Says that a shape's instances may now hide less than they did, as when their material has turned to glass. That drops
    /// the [bake](Self::set_bake) if it lists any of them.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn distrust_bake_of(&mut self, id: ShapeId) -> Result<(), Error> {
        let users: Vec<_> = self.scene.users(self.scene.shapes.slot(id.0)?).collect();
        users.into_iter().for_each(|user| self.scene.note_change(user));
        Ok(())
    }

    /// Removes a shape.
    ///
    /// # Errors
    /// If the handle is stale, or an instance or occluder still uses it.
    pub fn remove_shape(&mut self, id: ShapeId) -> Result<(), Error> {
        self.scene.remove_shape(id.0)
    }

    /// Adds an instance.
    ///
    /// # Errors
    /// If its shape is stale, its transform is singular or not finite, or the device has no space.
    pub fn add_instance(&mut self, instance: Instance) -> Result<InstanceId, Error> {
        let shape = self.scene.shapes.slot(instance.of.0)?;
        let role = Role::Instance { use_proxies: instance.use_proxies };
        let flags = when(instance.never_cull, Flags::NEVER_CULL);
        self.scene.add(role, Some(shape), instance.world_from_local, flags, None).map(InstanceId)
    }

    /// Removes an instance and the occluders anchored to it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<(), Error> {
        self.scene.entries.slot(id.0).map(|slot| self.scene.remove(slot))
    }

    /// Moves an instance and the occluders anchored to it.
    ///
    /// # Errors
    /// If the handle is stale, the transform is singular or not finite, or a [driver](Self::add_driver) moves it.
    pub fn set_transform(&mut self, id: InstanceId, world_from_local: Affine3A) -> Result<(), Error> {
        self.scene.set_anchor(self.scene.entries.slot(id.0)?, world_from_local)
    }

    /// Moves many instances, all or none.
    ///
    /// # Errors
    /// As for [`Self::set_transform`].
    pub fn set_transforms(&mut self, moves: &[(InstanceId, Affine3A)]) -> Result<(), Error> {
        self.scene.set_anchors(moves.iter().map(|(id, to)| (id.0, to)))
    }

    /// Has some instances take their transforms from a buffer that the host's own shaders write, at no
    /// cost to the CPU. It holds, for each instance in turn, the three rows of `world_from_local` as
    /// `vec4f`s. Every [`Self::cull`] reads it, so write it before that, and not again until the frame's
    /// views are all drawn.
    ///
    /// A transform must mirror only if the one that its instance had did, or its faces turn inside out.
    /// [`Self::transform`] and [`Self::bounds`] go on giving what the CPU last set.
    ///
    /// # Errors
    /// If there are no instances, or one is stale, already driven or carries an occluder, or the buffer is
    /// too short or lacks `STORAGE`.
    pub fn add_driver(
        &mut self,
        instances: &[InstanceId],
        transforms: &wgpu::Buffer,
    ) -> Result<DriverId, Error> {
        let slots =
            instances.iter().map(|id| self.scene.entries.slot(id.0)).collect::<Result<Vec<_>, _>>()?;
        self.scene.add_driver(&self.device, &slots, transforms).map(DriverId)
    }

    /// Gives a driver's instances back the transforms that the CPU last set.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_driver(&mut self, id: DriverId) -> Result<(), Error> {
        self.scene.remove_driver(id.0)
    }

    /// Puts the origin at this point, so that every instance, occluder, room and portal moves by its
    /// negative. History and the bake are kept. It rewrites each instance once and regroups none. The
    /// host moves its cameras, clip planes and driven transforms likewise.
    ///
    /// # Errors
    /// If the point is not finite, or too far out for any scene.
    pub fn move_origin(&mut self, to: Vec3) -> Result<(), Error> {
        self.scene.move_origin(to)
    }

    /// Where the origin now is, measured from where it began: the sum of all [moves](Self::move_origin).
    pub fn origin(&self) -> glam::DVec3 {
        self.scene.origin
    }

    /// Gives an instance another shape. It keeps its handle, its occluders and its history.
    ///
    /// # Errors
    /// If a handle is stale, or the device has no space.
    pub fn set_shape(&mut self, id: InstanceId, shape: ShapeId) -> Result<(), Error> {
        self.scene.set_shape(self.scene.entries.slot(id.0)?, self.scene.shapes.slot(shape.0)?)
    }

    /// Sets the two words that shaders find as an instance's `data` in [`Self::instance_buffer`], such as
    /// a material and a tint. They start as zeros. A [`Renderer`](crate::Renderer) uses those of its meshes' instances.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_data(&mut self, id: InstanceId, data: [u32; 2]) -> Result<(), Error> {
        let slot = self.scene.entries.slot(id.0)?;
        self.scene.log_change(slot);
        self.scene.instances.edit(slot).data = data;
        self.scene.revision += 1;
        Ok(())
    }

    /// Says whether an instance casts into a [`ShadowCache`](crate::ShadowCache), as each does at first if its shape
    /// [has a shadow](Shape::with_shadow).
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_casts_shadows(&mut self, id: InstanceId, casts: bool) -> Result<(), Error> {
        self.scene.entries.slot(id.0).map(|slot| self.scene.set_casts_shadows(slot, casts))
    }

    /// Says that the host's shaders now draw something else for the shapes that are [on these clocks](Shape::on_clocks), as when
    /// time has passed. Each [`ShadowCache`](crate::ShadowCache) then draws again the pages that those cast into. It is no edit,
    /// and costs the CPU nothing for each instance.
    pub fn tick(&mut self, clocks: u32) {
        self.scene.changes.tick(clocks);
    }

    /// Puts an instance, and the occluders anchored to it, in the layers whose bits are set. Each starts
    /// in the lowest alone. A view [chooses](crate::View::set_layers) which it shows.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_layers(&mut self, id: InstanceId, mask: u32) -> Result<(), Error> {
        self.scene.entries.slot(id.0).map(|slot| self.scene.set_layers(slot, mask))
    }

    /// As [`Self::set_layers`], for an occluder that has a transform of its own.
    ///
    /// # Errors
    /// If the handle is stale, or it is anchored to an instance.
    pub fn set_occluder_layers(&mut self, id: OccluderId, mask: u32) -> Result<(), Error> {
        self.free_standing(id).map(|slot| self.scene.set_layers(slot, mask))
    }

    /// Hides or shows an instance and the occluders anchored to it, in every view and mode.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_hidden(&mut self, id: InstanceId, hidden: bool) -> Result<(), Error> {
        self.scene.entries.slot(id.0).map(|slot| self.scene.set_hidden(slot, hidden))
    }

    /// Gives an instance local bounds of its own, for a mesh that the host deforms. While it has
    /// them its shape's proxies are not used. `None` goes back to the shape's bounds.
    ///
    /// # Errors
    /// If the handle is stale, or the bounds are empty or not finite.
    pub fn set_bounds(&mut self, id: InstanceId, bounds: Option<Aabb>) -> Result<(), Error> {
        self.scene.set_bounds(self.scene.entries.slot(id.0)?, bounds)
    }

    /// Adds an occluder, at a transform or on an instance.
    ///
    /// # Errors
    /// If a handle is stale, an extent is negative, or the transform is singular or not finite.
    pub fn add_occluder(
        &mut self,
        occluder: Occluder,
        anchor: impl Into<Anchor>,
    ) -> Result<OccluderId, Error> {
        let (transform, owner) = match anchor.into() {
            Anchor::World(transform) => (transform, None),
            Anchor::Instance(owner) => (self.transform(owner)?, Some(owner.index())),
        };
        if owner.is_some_and(|owner| self.scene.entries[owner].driver.is_some()) {
            return Err(Error::Invalid(
                "an instance that takes its transform from a buffer cannot carry an occluder".into(),
            ));
        }
        let (role, shape) = match occluder {
            Occluder::Box(half_extents) => (Role::Box(super::filters::extents(half_extents)?), None),
            Occluder::Mesh(shape) => (Role::Mesh, Some(self.scene.shapes.slot(shape.0)?)),
        };
        self.scene.add(role, shape, transform, Flags::empty(), owner).map(OccluderId)
    }

    /// Moves an occluder that has a transform of its own.
    ///
    /// # Errors
    /// If the handle is stale, it is anchored to an instance, or the transform is singular or not finite.
    pub fn set_occluder_transform(
        &mut self,
        id: OccluderId,
        world_from_local: Affine3A,
    ) -> Result<(), Error> {
        self.scene.set_anchor(self.free_standing(id)?, world_from_local)
    }

    /// Hides or shows an occluder that has a transform of its own.
    ///
    /// # Errors
    /// If the handle is stale, or it is anchored to an instance.
    pub fn set_occluder_hidden(&mut self, id: OccluderId, hidden: bool) -> Result<(), Error> {
        self.free_standing(id).map(|slot| self.scene.set_hidden(slot, hidden))
    }

    /// Removes an occluder.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove_occluder(&mut self, id: OccluderId) -> Result<(), Error> {
        self.scene.entries.slot(id.0).map(|slot| self.scene.remove(slot))
    }

    fn free_standing(&self, id: OccluderId) -> Result<u32, Error> {
        match self.scene.entries.get(id.0)?.owner {
            None => Ok(id.0.slot),
            Some(_) => Err(Error::Invalid("the occluder follows the instance that it is anchored to".into())),
        }
    }
}

/// What the scene holds.
impl Culler {
    /// Every instance, hidden ones too, by rising index.
    pub fn instances(&self) -> impl Iterator<Item = InstanceId> + '_ {
        self.scene
            .entries
            .iter()
            .filter(|(key, _)| self.scene.is_instance(key.slot))
            .map(|(key, _)| InstanceId(key))
    }

    /// The instance that had this [index](InstanceId::index) in a frame that was culled at this
    /// [revision](Self::revision), as when the index was read from an id target. It is `None` if that instance has
    /// since been removed, even if another now has its index.
    pub fn instance_then(&self, index: u32, revision: u64) -> Option<InstanceId> {
        let key = self.scene.entries.key(index)?;
        (self.scene.is_instance(index) && self.scene.entries[index].born <= revision)
            .then_some(InstanceId(key))
    }

    /// An instance's shape.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn shape(&self, id: InstanceId) -> Result<ShapeId, Error> {
        let slot = self.scene.shape_slot(self.scene.entries.slot(id.0)?);
        self.scene.shapes.key(slot).map(ShapeId).ok_or(Error::Stale("shape"))
    }

    /// The words set by [`Self::set_data`].
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn data(&self, id: InstanceId) -> Result<[u32; 2], Error> {
        Ok(self.scene.instances[self.scene.entries.slot(id.0)?].data)
    }

    /// Whether any [driver](Self::add_driver) may change what is drawn with no rise in the [revision](Self::revision).
    pub fn has_drivers(&self) -> bool {
        !self.scene.drivers.is_empty()
    }

    /// How many instances and occluders have a shape.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn users(&self, id: ShapeId) -> Result<usize, Error> {
        Ok(self.scene.user_count(self.scene.shapes.slot(id.0)?))
    }

    /// An instance's transform.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn transform(&self, id: InstanceId) -> Result<Affine3A, Error> {
        Ok(self.scene.instances[self.scene.entries.slot(id.0)?].transform())
    }

    /// An instance's bounds in the world.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn bounds(&self, id: InstanceId) -> Result<Obb, Error> {
        Ok(self.scene.world_bounds(self.scene.entries.slot(id.0)?))
    }

    /// Whether the host has hidden an instance.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn is_hidden(&self, id: InstanceId) -> Result<bool, Error> {
        Ok(self.scene.entries.get(id.0)?.hidden)
    }

    /// Calls `each` with the transform and mesh of every proxy in use, for debugging. A box has no
    /// mesh: it is the cube from -1 to 1 under its transform.
    pub fn visit_proxies(&self, mut each: impl FnMut(Affine3A, Option<&ProxyMesh>)) {
        let scene = &self.scene;
        for (key, _) in scene.entries.iter().filter(|(_, entry)| !entry.hidden) {
            for part in scene.shape_of(key.slot).parts.iter().filter(|part| scene.takes(key.slot, &part.row))
            {
                match &part.content {
                    Content::Proxy(proxy) => each(scene.instances[key.slot].transform(), Some(&proxy.mesh)),
                    Content::Box => each(scene.instances[key.slot].transform(), None),
                    _ => {}
                }
            }
        }
    }
}
