//! The public API of Occlux 0.1.0, as `scripts/freeze-api` wrote it. Never edit it.

const _: bool = cfg!(feature = "default");
const _: bool = cfg!(feature = "headless");
const _: bool = cfg!(feature = "import");
const _: bool = cfg!(feature = "parallel");
const _: bool = cfg!(feature = "program");
const _: bool = cfg!(feature = "viewer");

mod occlux_Aabb {
    fn fields(it: &occlux::Aabb) { if let occlux::Aabb { min, max } = it { let _: *const occlux::glam::Vec3 = min; let _: *const occlux::glam::Vec3 = max; } }
    const fn EMPTY() -> occlux::Aabb { <occlux::Aabb>::EMPTY }
    const fn new(min: occlux::glam::Vec3, max: occlux::glam::Vec3) -> occlux::Aabb { <occlux::Aabb>::new(min, max) }
    fn from_center(center: occlux::glam::Vec3, half_extents: occlux::glam::Vec3) -> occlux::Aabb { <occlux::Aabb>::from_center(center, half_extents) }
    fn from_points(points: impl IntoIterator<Item = occlux::glam::Vec3>) -> occlux::Aabb { <occlux::Aabb>::from_points(points) }
    fn union(it: occlux::Aabb, other: occlux::Aabb) -> occlux::Aabb { <occlux::Aabb>::union(it, other) }
    fn is_empty(it: occlux::Aabb) -> bool { <occlux::Aabb>::is_empty(it) }
    fn center(it: occlux::Aabb) -> occlux::glam::Vec3 { <occlux::Aabb>::center(it) }
    fn half_extents(it: occlux::Aabb) -> occlux::glam::Vec3 { <occlux::Aabb>::half_extents(it) }
    fn intersects(it: occlux::Aabb, other: occlux::Aabb) -> bool { <occlux::Aabb>::intersects(it, other) }
    fn transformed(it: occlux::Aabb, world_from_local: occlux::glam::Affine3A) -> occlux::Obb { <occlux::Aabb>::transformed(it, world_from_local) }
    fn traits_0(it: occlux::Aabb) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
    fn traits_1(it: occlux::Obb) -> impl From<occlux::Aabb> { it }
}

mod occlux_Alpha {
    fn Opaque(it: &occlux::Alpha) { if let occlux::Alpha::Opaque = it { } }
    fn Mask(it: &occlux::Alpha) { if let occlux::Alpha::Mask(_0) = it { let _: *const f32 = _0; } }
    fn Blend(it: &occlux::Alpha) { if let occlux::Alpha::Blend = it { } }
    fn traits_0(it: occlux::Alpha) -> impl Clone + Copy + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Anchor {
    fn World(it: &occlux::Anchor) { if let occlux::Anchor::World(_0) = it { let _: *const occlux::glam::Affine3A = _0; } }
    fn Instance(it: &occlux::Anchor) { if let occlux::Anchor::Instance(_0) = it { let _: *const occlux::InstanceId = _0; } }
    fn traits_0(it: occlux::Anchor) -> impl Clone + Copy + From<occlux::InstanceId> + From<occlux::glam::Affine3A> + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Bake {
    fn fields(it: &occlux::Bake) { if let occlux::Bake { .. } = it { } }
    fn to_bytes<'this>(it: &'this occlux::Bake) -> Vec<u8> { <occlux::Bake>::to_bytes(it) }
    fn from_bytes(bytes: &[u8]) -> Result<occlux::Bake, occlux::BakeError> { <occlux::Bake>::from_bytes(bytes) }
    fn instances<'this>(it: &'this occlux::Bake) -> usize { <occlux::Bake>::instances(it) }
    fn region<'this>(it: &'this occlux::Bake) -> occlux::Aabb { <occlux::Bake>::region(it) }
    fn cell_size<'this>(it: &'this occlux::Bake) -> f32 { <occlux::Bake>::cell_size(it) }
    fn cells<'this>(it: &'this occlux::Bake) -> [u32; 3] { <occlux::Bake>::cells(it) }
    fn cell_bounds<'this>(it: &'this occlux::Bake, camera: &occlux::Camera) -> Option<occlux::Aabb> { <occlux::Bake>::cell_bounds(it, camera) }
    fn visible_from<'this>(it: &'this occlux::Bake, camera: &occlux::Camera) -> Option<impl Iterator<Item = u32> + use<'this>> { <occlux::Bake>::visible_from(it, camera) }
    fn traits_0(it: occlux::Bake) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_BakeError {
    fn NotABake(it: &occlux::BakeError) { if let occlux::BakeError::NotABake = it { } }
    fn Version(it: &occlux::BakeError) { if let occlux::BakeError::Version(_0) = it { let _: *const u32 = _0; } }
    fn Truncated(it: &occlux::BakeError) { if let occlux::BakeError::Truncated { found, expected } = it { let _: *const u64 = found; let _: *const u64 = expected; } }
    fn Damaged(it: &occlux::BakeError) { if let occlux::BakeError::Damaged(_0) = it { let _: *const &'static str = _0; } }
    fn Stale(it: &occlux::BakeError) { if let occlux::BakeError::Stale(_0) = it { let _: *const &'static str = _0; } }
    fn Foreign(it: &occlux::BakeError) { if let occlux::BakeError::Foreign { baked, found } = it { let _: *const usize = baked; let _: *const usize = found; } }
    fn TooLarge(it: &occlux::BakeError) { if let occlux::BakeError::TooLarge { cell_size, needed, limit, fits } = it { let _: *const f32 = cell_size; let _: *const u64 = needed; let _: *const u64 = limit; let _: *const f32 = fits; } }
    fn Invalid(it: &occlux::BakeError) { if let occlux::BakeError::Invalid(_0) = it { let _: *const String = _0; } }
    fn Cancelled(it: &occlux::BakeError) { if let occlux::BakeError::Cancelled = it { } }
    fn traits_0(it: occlux::BakeError) -> impl Clone + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Camera {
    fn fields(it: &occlux::Camera) { if let occlux::Camera { .. } = it { } }
    fn new(view_from_world: occlux::glam::Mat4, clip_from_view: occlux::glam::Mat4, depth_order: occlux::DepthOrder) -> Result<occlux::Camera, occlux::Error> { <occlux::Camera>::new(view_from_world, clip_from_view, depth_order) }
    fn look_at(eye: occlux::glam::Vec3, target: occlux::glam::Vec3, fov_y: f32, aspect: f32, near: f32) -> Result<occlux::Camera, occlux::Error> { <occlux::Camera>::look_at(eye, target, fov_y, aspect, near) }
    fn view_from_world<'this>(it: &'this occlux::Camera) -> occlux::glam::Mat4 { <occlux::Camera>::view_from_world(it) }
    fn clip_from_view<'this>(it: &'this occlux::Camera) -> occlux::glam::Mat4 { <occlux::Camera>::clip_from_view(it) }
    fn clip_from_world<'this>(it: &'this occlux::Camera) -> occlux::glam::Mat4 { <occlux::Camera>::clip_from_world(it) }
    fn depth_order<'this>(it: &'this occlux::Camera) -> occlux::DepthOrder { <occlux::Camera>::depth_order(it) }
    fn eye<'this>(it: &'this occlux::Camera) -> occlux::glam::Vec3 { <occlux::Camera>::eye(it) }
    fn forward<'this>(it: &'this occlux::Camera) -> occlux::glam::Vec3 { <occlux::Camera>::forward(it) }
    fn sees<'this>(it: &'this occlux::Camera, bounds: occlux::Obb) -> bool { <occlux::Camera>::sees(it, bounds) }
    fn traits_0(it: occlux::Camera) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Counters {
    fn fields(it: &occlux::Counters) { if let occlux::Counters { frame, method, instances, drawn, culled, occluded, occluders, rescued, triangles, .. } = it { let _: *const u64 = frame; let _: *const occlux::Method = method; let _: *const u32 = instances; let _: *const u32 = drawn; let _: *const u32 = culled; let _: *const u32 = occluded; let _: *const u32 = occluders; let _: *const u32 = rescued; let _: *const u64 = triangles; } }
    fn traits_0(it: occlux::Counters) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Culler {
    fn fields(it: &occlux::Culler) { if let occlux::Culler { .. } = it { } }
    fn add_shape<'this>(it: &'this mut occlux::Culler, shape: &occlux::Shape) -> Result<occlux::ShapeId, occlux::Error> { <occlux::Culler>::add_shape(it, shape) }
    fn remove_shape<'this>(it: &'this mut occlux::Culler, id: occlux::ShapeId) -> Result<(), occlux::Error> { <occlux::Culler>::remove_shape(it, id) }
    fn add_instance<'this>(it: &'this mut occlux::Culler, instance: occlux::Instance) -> Result<occlux::InstanceId, occlux::Error> { <occlux::Culler>::add_instance(it, instance) }
    fn remove_instance<'this>(it: &'this mut occlux::Culler, id: occlux::InstanceId) -> Result<(), occlux::Error> { <occlux::Culler>::remove_instance(it, id) }
    fn set_transform<'this>(it: &'this mut occlux::Culler, id: occlux::InstanceId, world_from_local: occlux::glam::Affine3A) -> Result<(), occlux::Error> { <occlux::Culler>::set_transform(it, id, world_from_local) }
    fn set_hidden<'this>(it: &'this mut occlux::Culler, id: occlux::InstanceId, hidden: bool) -> Result<(), occlux::Error> { <occlux::Culler>::set_hidden(it, id, hidden) }
    fn set_bounds<'this>(it: &'this mut occlux::Culler, id: occlux::InstanceId, bounds: Option<occlux::Aabb>) -> Result<(), occlux::Error> { <occlux::Culler>::set_bounds(it, id, bounds) }
    fn add_occluder<'this>(it: &'this mut occlux::Culler, occluder: occlux::Occluder, anchor: impl Into<occlux::Anchor>) -> Result<occlux::OccluderId, occlux::Error> { <occlux::Culler>::add_occluder(it, occluder, anchor) }
    fn set_occluder_transform<'this>(it: &'this mut occlux::Culler, id: occlux::OccluderId, world_from_local: occlux::glam::Affine3A) -> Result<(), occlux::Error> { <occlux::Culler>::set_occluder_transform(it, id, world_from_local) }
    fn set_occluder_hidden<'this>(it: &'this mut occlux::Culler, id: occlux::OccluderId, hidden: bool) -> Result<(), occlux::Error> { <occlux::Culler>::set_occluder_hidden(it, id, hidden) }
    fn remove_occluder<'this>(it: &'this mut occlux::Culler, id: occlux::OccluderId) -> Result<(), occlux::Error> { <occlux::Culler>::remove_occluder(it, id) }
    fn instances<'this>(it: &'this occlux::Culler) -> impl Iterator<Item = occlux::InstanceId> + 'this { <occlux::Culler>::instances(it) }
    fn instance_at<'this>(it: &'this occlux::Culler, index: u32) -> Option<occlux::InstanceId> { <occlux::Culler>::instance_at(it, index) }
    fn transform<'this>(it: &'this occlux::Culler, id: occlux::InstanceId) -> Result<occlux::glam::Affine3A, occlux::Error> { <occlux::Culler>::transform(it, id) }
    fn bounds<'this>(it: &'this occlux::Culler, id: occlux::InstanceId) -> Result<occlux::Obb, occlux::Error> { <occlux::Culler>::bounds(it, id) }
    fn is_hidden<'this>(it: &'this occlux::Culler, id: occlux::InstanceId) -> Result<bool, occlux::Error> { <occlux::Culler>::is_hidden(it, id) }
    fn visit_proxies<'this>(it: &'this occlux::Culler, each: impl FnMut(occlux::glam::Affine3A, Option<&occlux::ProxyMesh>)) { <occlux::Culler>::visit_proxies(it, each) }
    fn add_room<'this>(it: &'this mut occlux::Culler, world_from_room: occlux::glam::Affine3A, half_extents: occlux::glam::Vec3) -> Result<occlux::RoomId, occlux::Error> { <occlux::Culler>::add_room(it, world_from_room, half_extents) }
    fn set_room_transform<'this>(it: &'this mut occlux::Culler, id: occlux::RoomId, world_from_room: occlux::glam::Affine3A) -> Result<(), occlux::Error> { <occlux::Culler>::set_room_transform(it, id, world_from_room) }
    fn remove_room<'this>(it: &'this mut occlux::Culler, id: occlux::RoomId) -> Result<(), occlux::Error> { <occlux::Culler>::remove_room(it, id) }
    fn add_portal<'this>(it: &'this mut occlux::Culler, world_from_portal: occlux::glam::Affine3A, half_extents: occlux::glam::Vec2) -> Result<occlux::PortalId, occlux::Error> { <occlux::Culler>::add_portal(it, world_from_portal, half_extents) }
    fn set_portal_transform<'this>(it: &'this mut occlux::Culler, id: occlux::PortalId, world_from_portal: occlux::glam::Affine3A) -> Result<(), occlux::Error> { <occlux::Culler>::set_portal_transform(it, id, world_from_portal) }
    fn set_portal_open<'this>(it: &'this mut occlux::Culler, id: occlux::PortalId, open: bool) -> Result<(), occlux::Error> { <occlux::Culler>::set_portal_open(it, id, open) }
    fn remove_portal<'this>(it: &'this mut occlux::Culler, id: occlux::PortalId) -> Result<(), occlux::Error> { <occlux::Culler>::remove_portal(it, id) }
    fn set_bake<'this>(it: &'this mut occlux::Culler, bake: std::sync::Arc<occlux::Bake>, instances: impl IntoIterator<Item = Option<occlux::InstanceId>>) -> Result<(), occlux::Error> { <occlux::Culler>::set_bake(it, bake, instances) }
    fn bake<'this>(it: &'this occlux::Culler) -> Option<&'this std::sync::Arc<occlux::Bake>> { <occlux::Culler>::bake(it) }
    fn cull<'this>(it: &'this mut occlux::Culler, encoder: &mut occlux::wgpu::CommandEncoder, view: &mut occlux::View, camera: &occlux::Camera, target: &occlux::DepthTarget<'_>) -> Result<(), occlux::Error> { <occlux::Culler>::cull(it, encoder, view, camera, target) }
    fn confirm<'this>(it: &'this occlux::Culler, encoder: &mut occlux::wgpu::CommandEncoder, view: &mut occlux::View) -> Result<bool, occlux::Error> { <occlux::Culler>::confirm(it, encoder, view) }
    fn draws<'a>(it: &'a occlux::Culler, view: &'a occlux::View, phase: occlux::Phase) -> Result<occlux::Draws<'a>, occlux::Error> { <occlux::Culler>::draws(it, view, phase) }
    const fn INSTANCE_WGSL() -> &'static str { <occlux::Culler>::INSTANCE_WGSL }
    fn new(device: &occlux::wgpu::Device, queue: &occlux::wgpu::Queue) -> Result<occlux::Culler, occlux::Error> { <occlux::Culler>::new(device, queue) }
    fn instance_buffer<'this>(it: &'this occlux::Culler) -> &'this occlux::wgpu::Buffer { <occlux::Culler>::instance_buffer(it) }
    fn revision<'this>(it: &'this occlux::Culler) -> u64 { <occlux::Culler>::revision(it) }
    fn memory<'this>(it: &'this occlux::Culler) -> occlux::Memory { <occlux::Culler>::memory(it) }
    fn traits_0(it: occlux::Culler) -> impl Send + Sync + Unpin { it }
}

mod occlux_DepthOrder {
    fn Reversed(it: &occlux::DepthOrder) { if let occlux::DepthOrder::Reversed = it { } }
    fn Ordinary(it: &occlux::DepthOrder) { if let occlux::DepthOrder::Ordinary = it { } }
    fn exhaustive(it: &occlux::DepthOrder) { match it { occlux::DepthOrder::Reversed { .. } | occlux::DepthOrder::Ordinary { .. } => {} } }
    const _: () = assert!(occlux::DepthOrder::Reversed as i128 == 0);
    const _: () = assert!(occlux::DepthOrder::Ordinary as i128 == 1);
    fn compare(it: occlux::DepthOrder) -> occlux::wgpu::CompareFunction { <occlux::DepthOrder>::compare(it) }
    fn far(it: occlux::DepthOrder) -> f32 { <occlux::DepthOrder>::far(it) }
    fn traits_0(it: occlux::DepthOrder) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_DepthTarget {
    fn fields<'a>(it: &occlux::DepthTarget<'a>) { if let occlux::DepthTarget { .. } = it { } }
    fn new<'a>(texture: &'a occlux::wgpu::Texture) -> occlux::DepthTarget<'a> { <occlux::DepthTarget<'a>>::new(texture) }
    fn with_viewport<'a>(it: occlux::DepthTarget<'a>, viewport: occlux::Viewport) -> occlux::DepthTarget<'a> { <occlux::DepthTarget<'a>>::with_viewport(it, viewport) }
    fn with_layer<'a>(it: occlux::DepthTarget<'a>, layer: u32) -> occlux::DepthTarget<'a> { <occlux::DepthTarget<'a>>::with_layer(it, layer) }
    fn traits_0<'a>(it: occlux::DepthTarget<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { it }
}

mod occlux_Draw {
    fn fields(it: &occlux::Draw) { if let occlux::Draw { indices, base_vertex, bin, triangles, never_cull, .. } = it { let _: *const std::ops::Range<u32> = indices; let _: *const i32 = base_vertex; let _: *const u32 = bin; let _: *const u32 = triangles; let _: *const bool = never_cull; } }
    fn new(indices: std::ops::Range<u32>) -> occlux::Draw { <occlux::Draw>::new(indices) }
    fn in_bin(it: occlux::Draw, bin: u32) -> occlux::Draw { <occlux::Draw>::in_bin(it, bin) }
    fn with_base_vertex(it: occlux::Draw, base_vertex: i32) -> occlux::Draw { <occlux::Draw>::with_base_vertex(it, base_vertex) }
    fn traits_0(it: occlux::Draw) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Draws {
    fn fields<'a>(it: &occlux::Draws<'a>) { if let occlux::Draws { .. } = it { } }
    fn draw<'this, 'a>(it: &'this occlux::Draws<'a>, pass: &mut occlux::wgpu::RenderPass<'_>, id_slot: u32, bin: u32) { <occlux::Draws<'a>>::draw(it, pass, id_slot, bin) }
    fn draw_facing<'this, 'a>(it: &'this occlux::Draws<'a>, pass: &mut occlux::wgpu::RenderPass<'_>, id_slot: u32, bin: u32, front_face: occlux::wgpu::FrontFace) { <occlux::Draws<'a>>::draw_facing(it, pass, id_slot, bin, front_face) }
    fn bins<'this, 'a>(it: &'this occlux::Draws<'a>, range: std::ops::Range<u32>) -> impl Iterator<Item = (u32, occlux::wgpu::FrontFace)> + use<'a> { <occlux::Draws<'a>>::bins(it, range) }
    fn calls<'this, 'a>(it: &'this occlux::Draws<'a>, bin: u32, front_face: occlux::wgpu::FrontFace) -> impl Iterator<Item = occlux::IndirectCall> + use<'a> { <occlux::Draws<'a>>::calls(it, bin, front_face) }
    fn indirect_buffer<'this, 'a>(it: &'this occlux::Draws<'a>) -> &'a occlux::wgpu::Buffer { <occlux::Draws<'a>>::indirect_buffer(it) }
    fn id_buffer<'this, 'a>(it: &'this occlux::Draws<'a>) -> &'a occlux::wgpu::Buffer { <occlux::Draws<'a>>::id_buffer(it) }
    fn has_second_phase<'this, 'a>(it: &'this occlux::Draws<'a>) -> bool { <occlux::Draws<'a>>::has_second_phase(it) }
    fn traits_0<'a>(it: occlux::Draws<'a>) -> impl Clone + Copy + Send + Sync + Unpin { it }
}

mod occlux_Error {
    fn Stale(it: &occlux::Error) { if let occlux::Error::Stale(_0) = it { let _: *const &'static str = _0; } }
    fn InUse(it: &occlux::Error) { if let occlux::Error::InUse(_0) = it { let _: *const &'static str = _0; } }
    fn NotFinite(it: &occlux::Error) { if let occlux::Error::NotFinite(_0) = it { let _: *const &'static str = _0; } }
    fn Singular(it: &occlux::Error) { if let occlux::Error::Singular(_0) = it { let _: *const &'static str = _0; } }
    fn OutOfRange(it: &occlux::Error) { if let occlux::Error::OutOfRange { what, index, len } = it { let _: *const &'static str = what; let _: *const u64 = index; let _: *const u64 = len; } }
    fn Invalid(it: &occlux::Error) { if let occlux::Error::Invalid(_0) = it { let _: *const String = _0; } }
    fn Target(it: &occlux::Error) { if let occlux::Error::Target(_0) = it { let _: *const String = _0; } }
    fn Device(it: &occlux::Error) { if let occlux::Error::Device(_0) = it { let _: *const String = _0; } }
    fn NoAdapter(it: &occlux::Error) { if let occlux::Error::NoAdapter = it { } }
    fn Lost(it: &occlux::Error) { if let occlux::Error::Lost(_0) = it { let _: *const String = _0; } }
    fn Limit(it: &occlux::Error) { if let occlux::Error::Limit { what, needed, limit } = it { let _: *const &'static str = what; let _: *const u64 = needed; let _: *const u64 = limit; } }
    fn Order(it: &occlux::Error) { if let occlux::Error::Order(_0) = it { let _: *const &'static str = _0; } }
    fn traits_0(it: occlux::Error) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Image {
    fn fields(it: &occlux::Image) { if let occlux::Image { width, height, rgba, .. } = it { let _: *const u32 = width; let _: *const u32 = height; let _: *const Vec<u8> = rgba; } }
    fn new(width: u32, height: u32, rgba: Vec<u8>) -> occlux::Image { <occlux::Image>::new(width, height, rgba) }
    fn traits_0(it: occlux::Image) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_IndirectCall {
    fn fields(it: &occlux::IndirectCall) { if let occlux::IndirectCall { offset, count, count_offset, id_offset, .. } = it { let _: *const u64 = offset; let _: *const u32 = count; let _: *const Option<u64> = count_offset; let _: *const u64 = id_offset; } }
    fn traits_0(it: occlux::IndirectCall) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Instance {
    fn fields<Of>(it: &occlux::Instance<Of>) { if let occlux::Instance { of, world_from_local, never_cull, use_proxies, .. } = it { let _: *const Of = of; let _: *const occlux::glam::Affine3A = world_from_local; let _: *const bool = never_cull; let _: *const bool = use_proxies; } }
    fn new<Of>(of: Of, world_from_local: occlux::glam::Affine3A) -> occlux::Instance<Of> { <occlux::Instance<Of>>::new(of, world_from_local) }
    fn never_cull<Of>(it: occlux::Instance<Of>) -> occlux::Instance<Of> { <occlux::Instance<Of>>::never_cull(it) }
    fn without_proxies<Of>(it: occlux::Instance<Of>) -> occlux::Instance<Of> { <occlux::Instance<Of>>::without_proxies(it) }
    fn traits_0<Of>(it: occlux::Instance<Of>) -> impl Send where Of: Send { it }
    fn traits_1<Of>(it: occlux::Instance<Of>) -> impl Sync where Of: Sync { it }
    fn traits_2<Of>(it: occlux::Instance<Of>) -> impl Unpin where Of: Unpin { it }
    fn traits_3<Of>(it: occlux::Instance<Of>) -> impl std::panic::UnwindSafe where Of: std::panic::UnwindSafe { it }
    fn traits_4<Of>(it: occlux::Instance<Of>) -> impl std::panic::RefUnwindSafe where Of: std::panic::RefUnwindSafe { it }
    fn traits_5<Of: std::fmt::Debug>(it: occlux::Instance<Of>) -> impl std::fmt::Debug { it }
    fn traits_6<Of: Clone>(it: occlux::Instance<Of>) -> impl Clone { it }
    fn traits_7<Of: Copy>(it: occlux::Instance<Of>) -> impl Copy { it }
    fn traits_8<Of: PartialEq>(it: occlux::Instance<Of>) -> impl PartialEq { it }
}

mod occlux_InstanceId {
    fn fields(it: &occlux::InstanceId) { if let occlux::InstanceId { .. } = it { } }
    fn index(it: occlux::InstanceId) -> u32 { <occlux::InstanceId>::index(it) }
    fn traits_0(it: occlux::InstanceId) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
    fn traits_1(it: occlux::Anchor) -> impl From<occlux::InstanceId> { it }
}

mod occlux_Lighting {
    fn fields(it: &occlux::Lighting) { if let occlux::Lighting { shading, toward_sun, sun_color, sky_color, horizon_color, ground_color, draw_sky, haze, shadow_distance, .. } = it { let _: *const occlux::Shading = shading; let _: *const occlux::glam::Vec3 = toward_sun; let _: *const occlux::glam::Vec3 = sun_color; let _: *const occlux::glam::Vec3 = sky_color; let _: *const occlux::glam::Vec3 = horizon_color; let _: *const occlux::glam::Vec3 = ground_color; let _: *const bool = draw_sky; let _: *const f32 = haze; let _: *const Option<f32> = shadow_distance; } }
    fn traits_0(it: occlux::Lighting) -> impl Clone + Copy + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Material {
    fn fields(it: &occlux::Material) { if let occlux::Material { base_color, texture, metallic, roughness, emissive, unlit, double_sided, alpha, depth_test, .. } = it { let _: *const occlux::glam::Vec4 = base_color; let _: *const Option<occlux::Texture> = texture; let _: *const f32 = metallic; let _: *const f32 = roughness; let _: *const occlux::glam::Vec3 = emissive; let _: *const bool = unlit; let _: *const bool = double_sided; let _: *const occlux::Alpha = alpha; let _: *const bool = depth_test; } }
    fn new(base_color: impl Into<occlux::glam::Vec4>) -> occlux::Material { <occlux::Material>::new(base_color) }
    fn traits_0(it: occlux::Material) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_MaterialId {
    fn fields(it: &occlux::MaterialId) { if let occlux::MaterialId { .. } = it { } }
    fn traits_0(it: occlux::MaterialId) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Memory {
    fn fields(it: &occlux::Memory) { if let occlux::Memory { held, uploaded, .. } = it { let _: *const u64 = held; let _: *const u64 = uploaded; } }
    fn traits_0(it: occlux::Memory) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Mesh {
    fn fields(it: &occlux::Mesh) { if let occlux::Mesh { positions, normals, uvs, colors, indices, topology, .. } = it { let _: *const Vec<occlux::glam::Vec3> = positions; let _: *const Vec<occlux::glam::Vec3> = normals; let _: *const Vec<occlux::glam::Vec2> = uvs; let _: *const Vec<occlux::glam::Vec4> = colors; let _: *const Vec<u32> = indices; let _: *const occlux::Topology = topology; } }
    fn new(positions: Vec<occlux::glam::Vec3>, indices: Vec<u32>) -> occlux::Mesh { <occlux::Mesh>::new(positions, indices) }
    fn cuboid(half_extents: occlux::glam::Vec3) -> occlux::Mesh { <occlux::Mesh>::cuboid(half_extents) }
    fn bounds<'this>(it: &'this occlux::Mesh) -> occlux::Aabb { <occlux::Mesh>::bounds(it) }
    fn triangles<'this>(it: &'this occlux::Mesh) -> usize { <occlux::Mesh>::triangles(it) }
    fn traits_0(it: occlux::Mesh) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_MeshId {
    fn fields(it: &occlux::MeshId) { if let occlux::MeshId { .. } = it { } }
    fn traits_0(it: occlux::MeshId) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_MeshOptions {
    fn fields(it: &occlux::MeshOptions) { if let occlux::MeshOptions { proxy_budget, part_triangles, .. } = it { let _: *const usize = proxy_budget; let _: *const usize = part_triangles; } }
    fn traits_0(it: occlux::MeshOptions) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Method {
    fn Nothing(it: &occlux::Method) { if let occlux::Method::Nothing = it { } }
    fn Frustum(it: &occlux::Method) { if let occlux::Method::Frustum = it { } }
    fn Proxies(it: &occlux::Method) { if let occlux::Method::Proxies = it { } }
    fn Late(it: &occlux::Method) { if let occlux::Method::Late = it { } }
    fn PredictFromProxies(it: &occlux::Method) { if let occlux::Method::PredictFromProxies = it { } }
    fn PredictFromHistory(it: &occlux::Method) { if let occlux::Method::PredictFromHistory = it { } }
    fn BackedOff(it: &occlux::Method) { if let occlux::Method::BackedOff = it { } }
    fn name(it: occlux::Method) -> &'static str { <occlux::Method>::name(it) }
    fn traits_0(it: occlux::Method) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Mode {
    fn Off(it: &occlux::Mode) { if let occlux::Mode::Off = it { } }
    fn Frustum(it: &occlux::Mode) { if let occlux::Mode::Frustum = it { } }
    fn Proxy(it: &occlux::Mode) { if let occlux::Mode::Proxy = it { } }
    fn Hybrid(it: &occlux::Mode) { if let occlux::Mode::Hybrid = it { } }
    fn Late(it: &occlux::Mode) { if let occlux::Mode::Late = it { } }
    fn traits_0(it: occlux::Mode) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
    fn traits_1(it: occlux::Settings) -> impl From<occlux::Mode> { it }
}

mod occlux_Obb {
    fn fields(it: &occlux::Obb) { if let occlux::Obb { center, half_axes } = it { let _: *const occlux::glam::Vec3 = center; let _: *const [occlux::glam::Vec3; 3] = half_axes; } }
    fn on_owner(world_from_owner: occlux::glam::Affine3A, half_extents: occlux::glam::Vec3) -> occlux::Obb { <occlux::Obb>::on_owner(world_from_owner, half_extents) }
    fn aabb(it: occlux::Obb) -> occlux::Aabb { <occlux::Obb>::aabb(it) }
    fn corners(it: occlux::Obb) -> [occlux::glam::Vec3; 8] { <occlux::Obb>::corners(it) }
    fn traits_0(it: occlux::Obb) -> impl Clone + Copy + From<occlux::Aabb> + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Occluder {
    fn Box(it: &occlux::Occluder) { if let occlux::Occluder::Box(_0) = it { let _: *const occlux::glam::Vec3 = _0; } }
    fn Mesh(it: &occlux::Occluder) { if let occlux::Occluder::Mesh(_0) = it { let _: *const occlux::ShapeId = _0; } }
    fn traits_0(it: occlux::Occluder) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_OccluderId {
    fn fields(it: &occlux::OccluderId) { if let occlux::OccluderId { .. } = it { } }
    fn traits_0(it: occlux::OccluderId) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Pass {
    fn SelectProxies(it: &occlux::Pass) { if let occlux::Pass::SelectProxies = it { } }
    fn DrawProxies(it: &occlux::Pass) { if let occlux::Pass::DrawProxies = it { } }
    fn ProxyPyramid(it: &occlux::Pass) { if let occlux::Pass::ProxyPyramid = it { } }
    fn Test(it: &occlux::Pass) { if let occlux::Pass::Test = it { } }
    fn DrawFirst(it: &occlux::Pass) { if let occlux::Pass::DrawFirst = it { } }
    fn DepthPyramid(it: &occlux::Pass) { if let occlux::Pass::DepthPyramid = it { } }
    fn Retest(it: &occlux::Pass) { if let occlux::Pass::Retest = it { } }
    fn DrawSecond(it: &occlux::Pass) { if let occlux::Pass::DrawSecond = it { } }
    fn name(it: occlux::Pass) -> &'static str { <occlux::Pass>::name(it) }
    fn is_culling(it: occlux::Pass) -> bool { <occlux::Pass>::is_culling(it) }
    fn traits_0(it: occlux::Pass) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Phase {
    fn First(it: &occlux::Phase) { if let occlux::Phase::First = it { } }
    fn Second(it: &occlux::Phase) { if let occlux::Phase::Second = it { } }
    fn exhaustive(it: &occlux::Phase) { match it { occlux::Phase::First { .. } | occlux::Phase::Second { .. } => {} } }
    const _: () = assert!(occlux::Phase::First as i128 == 0);
    const _: () = assert!(occlux::Phase::Second as i128 == 1);
    fn traits_0(it: occlux::Phase) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Policy {
    fn fields(it: &occlux::Policy) { if let occlux::Policy { draw_occluders, draw_above_radius, draw_below_triangles, .. } = it { let _: *const bool = draw_occluders; let _: *const Option<f32> = draw_above_radius; let _: *const u32 = draw_below_triangles; } }
    fn traits_0(it: occlux::Policy) -> impl Clone + Copy + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_PortalId {
    fn fields(it: &occlux::PortalId) { if let occlux::PortalId { .. } = it { } }
    fn traits_0(it: occlux::PortalId) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_ProxyMesh {
    fn fields(it: &occlux::ProxyMesh) { if let occlux::ProxyMesh { .. } = it { } }
    const fn DEFAULT_BUDGET() -> usize { <occlux::ProxyMesh>::DEFAULT_BUDGET }
    fn new(positions: Vec<occlux::glam::Vec3>, indices: Vec<u32>, double_sided: bool) -> Result<occlux::ProxyMesh, occlux::Error> { <occlux::ProxyMesh>::new(positions, indices, double_sided) }
    fn generate(positions: &[occlux::glam::Vec3], indices: &[u32], double_sided: bool, budget: usize) -> Option<occlux::ProxyMesh> { <occlux::ProxyMesh>::generate(positions, indices, double_sided, budget) }
    fn positions<'this>(it: &'this occlux::ProxyMesh) -> &'this [occlux::glam::Vec3] { <occlux::ProxyMesh>::positions(it) }
    fn indices<'this>(it: &'this occlux::ProxyMesh) -> &'this [u32] { <occlux::ProxyMesh>::indices(it) }
    fn is_double_sided<'this>(it: &'this occlux::ProxyMesh) -> bool { <occlux::ProxyMesh>::is_double_sided(it) }
    fn bounds<'this>(it: &'this occlux::ProxyMesh) -> occlux::Aabb { <occlux::ProxyMesh>::bounds(it) }
    fn traits_0(it: occlux::ProxyMesh) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_PyramidLevel {
    fn fields<'a>(it: &occlux::PyramidLevel<'a>) { if let occlux::PyramidLevel { buffer, offset, width, height, texel_size, .. } = it { let _: *const &'a occlux::wgpu::Buffer = buffer; let _: *const u32 = offset; let _: *const u32 = width; let _: *const u32 = height; let _: *const u32 = texel_size; } }
    fn traits_0<'a>(it: occlux::PyramidLevel<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { it }
}

mod occlux_Reason {
    fn Unknown(it: &occlux::Reason) { if let occlux::Reason::Unknown = it { } }
    fn Visible(it: &occlux::Reason) { if let occlux::Reason::Visible = it { } }
    fn NeverCulled(it: &occlux::Reason) { if let occlux::Reason::NeverCulled = it { } }
    fn HiddenByHost(it: &occlux::Reason) { if let occlux::Reason::HiddenByHost = it { } }
    fn OutsideFrustum(it: &occlux::Reason) { if let occlux::Reason::OutsideFrustum = it { } }
    fn Baked(it: &occlux::Reason) { if let occlux::Reason::Baked = it { } }
    fn Portals(it: &occlux::Reason) { if let occlux::Reason::Portals = it { } }
    fn Occluded(it: &occlux::Reason) { if let occlux::Reason::Occluded = it { } }
    fn traits_0(it: occlux::Reason) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_RenderView {
    fn fields(it: &occlux::RenderView) { if let occlux::RenderView { .. } = it { } }
    fn new(renderer: &occlux::Renderer, settings: impl Into<occlux::Settings>) -> occlux::RenderView { <occlux::RenderView>::new(renderer, settings) }
    fn shadow_view<'this>(it: &'this mut occlux::RenderView) -> Option<&'this mut occlux::View> { <occlux::RenderView>::shadow_view(it) }
    fn traits_0(it: occlux::RenderView) -> impl Send + Sync + Unpin + std::ops::Deref<Target = occlux::View> + std::ops::DerefMut { it }
}

mod occlux_Renderer {
    fn fields(it: &occlux::Renderer) { if let occlux::Renderer { .. } = it { } }
    fn add_material<'this>(it: &'this mut occlux::Renderer, material: &occlux::Material) -> Result<occlux::MaterialId, occlux::Error> { <occlux::Renderer>::add_material(it, material) }
    fn remove_material<'this>(it: &'this mut occlux::Renderer, id: occlux::MaterialId) -> Result<(), occlux::Error> { <occlux::Renderer>::remove_material(it, id) }
    fn add_mesh<'this>(it: &'this mut occlux::Renderer, mesh: &occlux::Mesh, material: occlux::MaterialId) -> Result<occlux::MeshId, occlux::Error> { <occlux::Renderer>::add_mesh(it, mesh, material) }
    fn add_mesh_with<'this>(it: &'this mut occlux::Renderer, mesh: &occlux::Mesh, material: occlux::MaterialId, options: occlux::MeshOptions) -> Result<occlux::MeshId, occlux::Error> { <occlux::Renderer>::add_mesh_with(it, mesh, material, options) }
    fn add_levels<'this>(it: &'this mut occlux::Renderer, levels: &[(occlux::MeshId, f32)]) -> Result<occlux::MeshId, occlux::Error> { <occlux::Renderer>::add_levels(it, levels) }
    fn remove_mesh<'this>(it: &'this mut occlux::Renderer, id: occlux::MeshId) -> Result<(), occlux::Error> { <occlux::Renderer>::remove_mesh(it, id) }
    fn add_instance<'this>(it: &'this mut occlux::Renderer, instance: occlux::Instance<occlux::MeshId>) -> Result<occlux::InstanceId, occlux::Error> { <occlux::Renderer>::add_instance(it, instance) }
    fn remove_instance<'this>(it: &'this mut occlux::Renderer, id: occlux::InstanceId) -> Result<(), occlux::Error> { <occlux::Renderer>::remove_instance(it, id) }
    fn set_transform<'this>(it: &'this mut occlux::Renderer, id: occlux::InstanceId, world_from_local: occlux::glam::Affine3A) -> Result<(), occlux::Error> { <occlux::Renderer>::set_transform(it, id, world_from_local) }
    fn set_hidden<'this>(it: &'this mut occlux::Renderer, id: occlux::InstanceId, hidden: bool) -> Result<(), occlux::Error> { <occlux::Renderer>::set_hidden(it, id, hidden) }
    fn render<'this>(it: &'this mut occlux::Renderer, encoder: &mut occlux::wgpu::CommandEncoder, view: &mut occlux::RenderView, camera: &occlux::Camera, target: &occlux::Target<'_>) -> Result<(), occlux::Error> { <occlux::Renderer>::render(it, encoder, view, camera, target) }
    fn redraw<'this>(it: &'this mut occlux::Renderer, encoder: &mut occlux::wgpu::CommandEncoder, view: &occlux::RenderView, camera: &occlux::Camera, target: &occlux::Target<'_>) -> Result<(), occlux::Error> { <occlux::Renderer>::redraw(it, encoder, view, camera, target) }
    fn new(device: &occlux::wgpu::Device, queue: &occlux::wgpu::Queue) -> Result<occlux::Renderer, occlux::Error> { <occlux::Renderer>::new(device, queue) }
    fn culler<'this>(it: &'this occlux::Renderer) -> &'this occlux::Culler { <occlux::Renderer>::culler(it) }
    fn culler_mut<'this>(it: &'this mut occlux::Renderer) -> &'this mut occlux::Culler { <occlux::Renderer>::culler_mut(it) }
    fn lighting<'this>(it: &'this occlux::Renderer) -> &'this occlux::Lighting { <occlux::Renderer>::lighting(it) }
    fn lighting_mut<'this>(it: &'this mut occlux::Renderer) -> &'this mut occlux::Lighting { <occlux::Renderer>::lighting_mut(it) }
    fn mesh_memory<'this>(it: &'this occlux::Renderer) -> occlux::Memory { <occlux::Renderer>::mesh_memory(it) }
    fn traits_0(it: occlux::Renderer) -> impl Send + Sync + Unpin { it }
}

mod occlux_RoomId {
    fn fields(it: &occlux::RoomId) { if let occlux::RoomId { .. } = it { } }
    fn traits_0(it: occlux::RoomId) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Settings {
    fn fields(it: &occlux::Settings) { if let occlux::Settings { mode, portals, baked, always_cull, policy, timing, .. } = it { let _: *const occlux::Mode = mode; let _: *const bool = portals; let _: *const bool = baked; let _: *const bool = always_cull; let _: *const occlux::Policy = policy; let _: *const bool = timing; } }
    fn is_exact<'this>(it: &'this occlux::Settings) -> bool { <occlux::Settings>::is_exact(it) }
    fn traits_0(it: occlux::Settings) -> impl Clone + Copy + Default + From<occlux::Mode> + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = occlux::Error> { it }
}

mod occlux_Shading {
    fn Lit(it: &occlux::Shading) { if let occlux::Shading::Lit = it { } }
    fn Flat(it: &occlux::Shading) { if let occlux::Shading::Flat = it { } }
    fn traits_0(it: occlux::Shading) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Shape {
    fn fields(it: &occlux::Shape) { if let occlux::Shape { .. } = it { } }
    fn new(bounds: occlux::Aabb, draw: occlux::Draw) -> occlux::Shape { <occlux::Shape>::new(bounds, draw) }
    fn bounds_only(bounds: occlux::Aabb) -> occlux::Shape { <occlux::Shape>::bounds_only(bounds) }
    fn proxy(proxy: occlux::ProxyMesh) -> occlux::Shape { <occlux::Shape>::proxy(proxy) }
    fn with_proxy(it: occlux::Shape, proxy: occlux::ProxyMesh) -> occlux::Shape { <occlux::Shape>::with_proxy(it, proxy) }
    fn from_parts(parts: impl IntoIterator<Item = occlux::Shape>) -> occlux::Shape { <occlux::Shape>::from_parts(parts) }
    fn from_levels(levels: impl IntoIterator<Item = (occlux::Shape, f32)>) -> Result<occlux::Shape, occlux::Error> { <occlux::Shape>::from_levels(levels) }
    fn map_draws(it: occlux::Shape, change: impl FnMut(&mut occlux::Draw)) -> occlux::Shape { <occlux::Shape>::map_draws(it, change) }
    fn traits_0(it: occlux::Shape) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_ShapeId {
    fn fields(it: &occlux::ShapeId) { if let occlux::ShapeId { .. } = it { } }
    fn traits_0(it: occlux::ShapeId) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Sphere {
    fn fields(it: &occlux::Sphere) { if let occlux::Sphere { center, radius } = it { let _: *const occlux::glam::Vec3 = center; let _: *const f32 = radius; } }
    const fn new(center: occlux::glam::Vec3, radius: f32) -> occlux::Sphere { <occlux::Sphere>::new(center, radius) }
    fn traits_0(it: occlux::Sphere) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Target {
    fn fields<'a>(it: &occlux::Target<'a>) { if let occlux::Target { .. } = it { } }
    const fn ID_FORMAT<'a>() -> occlux::wgpu::TextureFormat { <occlux::Target<'a>>::ID_FORMAT }
    fn new<'a>(color: &'a occlux::wgpu::Texture, depth: &'a occlux::wgpu::Texture) -> occlux::Target<'a> { <occlux::Target<'a>>::new(color, depth) }
    fn with_viewport<'a>(it: occlux::Target<'a>, viewport: occlux::Viewport) -> occlux::Target<'a> { <occlux::Target<'a>>::with_viewport(it, viewport) }
    fn with_clear<'a>(it: occlux::Target<'a>, clear: Option<occlux::wgpu::Color>) -> occlux::Target<'a> { <occlux::Target<'a>>::with_clear(it, clear) }
    fn with_resolve<'a>(it: occlux::Target<'a>, resolve: &'a occlux::wgpu::Texture) -> occlux::Target<'a> { <occlux::Target<'a>>::with_resolve(it, resolve) }
    fn with_ids<'a>(it: occlux::Target<'a>, ids: &'a occlux::wgpu::Texture) -> occlux::Target<'a> { <occlux::Target<'a>>::with_ids(it, ids) }
    fn traits_0<'a>(it: occlux::Target<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { it }
}

mod occlux_Texture {
    fn fields(it: &occlux::Texture) { if let occlux::Texture { image, wrap, mag_filter, min_filter, .. } = it { let _: *const std::sync::Arc<occlux::Image> = image; let _: *const [occlux::wgpu::AddressMode; 2] = wrap; let _: *const occlux::wgpu::FilterMode = mag_filter; let _: *const occlux::wgpu::FilterMode = min_filter; } }
    fn new(image: std::sync::Arc<occlux::Image>) -> occlux::Texture { <occlux::Texture>::new(image) }
    fn traits_0(it: occlux::Texture) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Timings {
    fn fields(it: &occlux::Timings) { if let occlux::Timings { .. } = it { } }
    fn frame<'this>(it: &'this occlux::Timings) -> u64 { <occlux::Timings>::frame(it) }
    fn passes<'this>(it: &'this occlux::Timings) -> impl Iterator<Item = (occlux::Pass, f32)> + use<> { <occlux::Timings>::passes(it) }
    fn traits_0(it: occlux::Timings) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Topology {
    fn Triangles(it: &occlux::Topology) { if let occlux::Topology::Triangles = it { } }
    fn Lines(it: &occlux::Topology) { if let occlux::Topology::Lines = it { } }
    fn Points(it: &occlux::Topology) { if let occlux::Topology::Points = it { } }
    fn traits_0(it: occlux::Topology) -> impl Clone + Copy + Default + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_View {
    fn fields(it: &occlux::View) { if let occlux::View { .. } = it { } }
    fn visibility<'this>(it: &'this occlux::View, culler: &occlux::Culler, id: occlux::InstanceId) -> occlux::Visibility { <occlux::View>::visibility(it, culler, id) }
    fn take_changes<'this>(it: &'this mut occlux::View, culler: &occlux::Culler, each: impl FnMut(occlux::InstanceId, bool)) { <occlux::View>::take_changes(it, culler, each) }
    fn late_draws<'a>(it: &'a occlux::View, culler: &'a occlux::Culler) -> impl Iterator<Item = occlux::InstanceId> + 'a { <occlux::View>::late_draws(it, culler) }
    fn reason<'this>(it: &'this occlux::View, culler: &occlux::Culler, id: occlux::InstanceId) -> occlux::Reason { <occlux::View>::reason(it, culler, id) }
    fn rooms_in_sight<'this>(it: &'this occlux::View) -> impl Iterator<Item = occlux::Obb> + 'this { <occlux::View>::rooms_in_sight(it) }
    fn new(culler: &occlux::Culler, settings: impl Into<occlux::Settings>) -> occlux::View { <occlux::View>::new(culler, settings) }
    fn settings<'this>(it: &'this occlux::View) -> &'this occlux::Settings { <occlux::View>::settings(it) }
    fn settings_mut<'this>(it: &'this mut occlux::View) -> &'this mut occlux::Settings { <occlux::View>::settings_mut(it) }
    fn declare_cut<'this>(it: &'this mut occlux::View) { <occlux::View>::declare_cut(it) }
    fn set_detail_camera<'this>(it: &'this mut occlux::View, camera: Option<occlux::Camera>) { <occlux::View>::set_detail_camera(it, camera) }
    fn detail_camera<'this>(it: &'this occlux::View) -> Option<occlux::Camera> { <occlux::View>::detail_camera(it) }
    fn timestamp_writes<'this>(it: &'this occlux::View, phase: occlux::Phase) -> Option<occlux::wgpu::RenderPassTimestampWrites<'this>> { <occlux::View>::timestamp_writes(it, phase) }
    fn next_frame<'this>(it: &'this occlux::View) -> u64 { <occlux::View>::next_frame(it) }
    fn poll<'this>(it: &'this mut occlux::View) { <occlux::View>::poll(it) }
    fn counters<'this>(it: &'this occlux::View) -> Option<occlux::Counters> { <occlux::View>::counters(it) }
    fn timings<'this>(it: &'this occlux::View) -> Option<occlux::Timings> { <occlux::View>::timings(it) }
    fn pyramid<'this>(it: &'this occlux::View) -> impl Iterator<Item = occlux::PyramidLevel<'this>> { <occlux::View>::pyramid(it) }
    fn memory<'this>(it: &'this occlux::View) -> occlux::ViewMemory { <occlux::View>::memory(it) }
    fn traits_0(it: occlux::View) -> impl Send + Sync + Unpin { it }
}

mod occlux_ViewMemory {
    fn fields(it: &occlux::ViewMemory) { if let occlux::ViewMemory { for_scene, for_pixels, .. } = it { let _: *const u64 = for_scene; let _: *const u64 = for_pixels; } }
    fn traits_0(it: occlux::ViewMemory) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Viewport {
    fn fields(it: &occlux::Viewport) { if let occlux::Viewport { x, y, width, height } = it { let _: *const u32 = x; let _: *const u32 = y; let _: *const u32 = width; let _: *const u32 = height; } }
    fn apply(it: occlux::Viewport, pass: &mut occlux::wgpu::RenderPass<'_>) { <occlux::Viewport>::apply(it, pass) }
    fn traits_0(it: occlux::Viewport) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_Visibility {
    fn Visible(it: &occlux::Visibility) { if let occlux::Visibility::Visible { frame } = it { let _: *const u64 = frame; } }
    fn Hidden(it: &occlux::Visibility) { if let occlux::Visibility::Hidden { frame } = it { let _: *const u64 = frame; } }
    fn Unknown(it: &occlux::Visibility) { if let occlux::Visibility::Unknown = it { } }
    fn is_hidden(it: occlux::Visibility) -> bool { <occlux::Visibility>::is_hidden(it) }
    fn traits_0(it: occlux::Visibility) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_WANTED_FEATURES {
    const _: occlux::wgpu::Features = occlux::WANTED_FEATURES;
}

mod occlux_Window {
    fn fields(it: &occlux::Window) { if let occlux::Window { transform, size } = it { let _: *const occlux::glam::Affine3A = transform; let _: *const occlux::glam::Vec2 = size; } }
    const fn new(transform: occlux::glam::Affine3A, size: occlux::glam::Vec2) -> occlux::Window { <occlux::Window>::new(transform, size) }
    fn corners<'this>(it: &'this occlux::Window) -> [occlux::glam::Vec3; 4] { <occlux::Window>::corners(it) }
    fn frustum<'this>(it: &'this occlux::Window, eye: occlux::glam::Vec3) -> occlux::WindowFrustum { <occlux::Window>::frustum(it, eye) }
    fn traits_0(it: occlux::Window) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_WindowFrustum {
    fn fields(it: &occlux::WindowFrustum) { if let occlux::WindowFrustum { .. } = it { } }
    fn planes<'this>(it: &'this occlux::WindowFrustum) -> [occlux::glam::Vec4; 5] { <occlux::WindowFrustum>::planes(it) }
    fn sees_sphere<'this>(it: &'this occlux::WindowFrustum, sphere: occlux::Sphere) -> bool { <occlux::WindowFrustum>::sees_sphere(it, sphere) }
    fn sees_box<'this>(it: &'this occlux::WindowFrustum, bounds: impl Into<occlux::Obb>) -> bool { <occlux::WindowFrustum>::sees_box(it, bounds) }
    fn traits_0(it: occlux::WindowFrustum) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_WindowSet {
    fn fields<'a>(it: &occlux::WindowSet<'a>) { if let occlux::WindowSet { .. } = it { } }
    const fn new<'a>(frustums: &'a [occlux::WindowFrustum]) -> occlux::WindowSet<'a> { <occlux::WindowSet<'a>>::new(frustums) }
    fn sees_sphere<'this, 'a>(it: &'this occlux::WindowSet<'a>, sphere: occlux::Sphere) -> bool { <occlux::WindowSet<'a>>::sees_sphere(it, sphere) }
    fn sees_box<'this, 'a>(it: &'this occlux::WindowSet<'a>, bounds: impl Into<occlux::Obb>) -> bool { <occlux::WindowSet<'a>>::sees_box(it, bounds) }
    fn sees_spheres<'this, 'a>(it: &'this occlux::WindowSet<'a>, spheres: &[occlux::Sphere], seen: &mut [bool]) -> Result<(), occlux::Error> { <occlux::WindowSet<'a>>::sees_spheres(it, spheres, seen) }
    fn sees_boxes<'this, 'a>(it: &'this occlux::WindowSet<'a>, boxes: &[occlux::Aabb], seen: &mut [bool]) -> Result<(), occlux::Error> { <occlux::WindowSet<'a>>::sees_boxes(it, boxes, seen) }
    fn traits_0<'a>(it: occlux::WindowSet<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_bake {
    use occlux::bake as _;
}

mod occlux_bake_BakeOptions {
    fn fields(it: &occlux::bake::BakeOptions) { if let occlux::bake::BakeOptions { cell_size, region, margin, authored_proxies, generated_proxies, memory_limit, .. } = it { let _: *const f32 = cell_size; let _: *const Option<occlux::Aabb> = region; let _: *const Option<f32> = margin; let _: *const bool = authored_proxies; let _: *const bool = generated_proxies; let _: *const u64 = memory_limit; } }
    fn traits_0(it: occlux::bake::BakeOptions) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_bake_bake {
    fn bake(model: &occlux::model::Model, options: &occlux::bake::BakeOptions, progress: impl FnMut(u64, u64) -> std::ops::ControlFlow<()>) -> Result<occlux::Bake, occlux::BakeError> { occlux::bake::bake(model, options, progress) }
}

mod occlux_bake_verify {
    fn verify(bake: &occlux::Bake, model: &occlux::model::Model) -> Result<(), occlux::BakeError> { occlux::bake::verify(bake, model) }
}

mod occlux_check {
    use occlux::check as _;
}

mod occlux_check_Checker {
    fn fields(it: &occlux::check::Checker) { if let occlux::check::Checker { .. } = it { } }
    fn new(model: &occlux::model::Model) -> occlux::check::Checker { <occlux::check::Checker>::new(model) }
    fn check_box<'this>(it: &'this occlux::check::Checker, bounds: occlux::Obb) -> Option<occlux::check::Overhang> { <occlux::check::Checker>::check_box(it, bounds) }
    fn fit<'this>(it: &'this occlux::check::Checker, bounds: occlux::Obb) -> Option<occlux::Obb> { <occlux::check::Checker>::fit(it, bounds) }
    fn traits_0(it: occlux::check::Checker) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_check_Fault {
    fn fields(it: &occlux::check::Fault) { if let occlux::check::Fault { node, name, kind, message, position, distance, suggestion, .. } = it { let _: *const u32 = node; let _: *const String = name; let _: *const occlux::check::FaultKind = kind; let _: *const String = message; let _: *const Option<occlux::glam::Vec3> = position; let _: *const Option<f32> = distance; let _: *const Option<occlux::check::Suggestion> = suggestion; } }
    fn traits_0(it: occlux::check::Fault) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_check_FaultKind {
    fn SticksOut(it: &occlux::check::FaultKind) { if let occlux::check::FaultKind::SticksOut = it { } }
    fn SeeThrough(it: &occlux::check::FaultKind) { if let occlux::check::FaultKind::SeeThrough = it { } }
    fn Unusable(it: &occlux::check::FaultKind) { if let occlux::check::FaultKind::Unusable = it { } }
    fn PortalJoinsNothing(it: &occlux::check::FaultKind) { if let occlux::check::FaultKind::PortalJoinsNothing = it { } }
    fn UncoveredOpening(it: &occlux::check::FaultKind) { if let occlux::check::FaultKind::UncoveredOpening = it { } }
    fn NoVolume(it: &occlux::check::FaultKind) { if let occlux::check::FaultKind::NoVolume = it { } }
    fn as_str(it: occlux::check::FaultKind) -> &'static str { <occlux::check::FaultKind>::as_str(it) }
    fn is_warning(it: occlux::check::FaultKind) -> bool { <occlux::check::FaultKind>::is_warning(it) }
    fn traits_0(it: occlux::check::FaultKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_check_Overhang {
    fn fields(it: &occlux::check::Overhang) { if let occlux::check::Overhang { position, distance, .. } = it { let _: *const occlux::glam::Vec3 = position; let _: *const Option<f32> = distance; } }
    fn traits_0(it: occlux::check::Overhang) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_check_Report {
    fn fields(it: &occlux::check::Report) { if let occlux::check::Report { faults, warnings, .. } = it { let _: *const Vec<occlux::check::Fault> = faults; let _: *const Vec<occlux::check::Fault> = warnings; } }
    fn traits_0(it: occlux::check::Report) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_check_Suggestion {
    fn fields(it: &occlux::check::Suggestion) { if let occlux::check::Suggestion { center, half_extents, .. } = it { let _: *const occlux::glam::Vec3 = center; let _: *const occlux::glam::Vec3 = half_extents; } }
    fn traits_0(it: occlux::check::Suggestion) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_check_check {
    fn check(model: &occlux::model::Model, progress: &mut dyn FnMut(f32)) -> occlux::check::Report { occlux::check::check(model, progress) }
}

mod occlux_check_adapter {
    fn check_adapter(adapter: &occlux::wgpu::Adapter) -> Result<(), occlux::Error> { occlux::check_adapter(adapter) }
}

mod occlux_debug {
    use occlux::debug as _;
}

mod occlux_debug_LinePainter {
    fn fields(it: &occlux::debug::LinePainter) { if let occlux::debug::LinePainter { .. } = it { } }
    fn new(device: &occlux::wgpu::Device, queue: &occlux::wgpu::Queue, format: occlux::debug::PassFormat) -> occlux::debug::LinePainter { <occlux::debug::LinePainter>::new(device, queue, format) }
    fn draw<'this>(it: &'this mut occlux::debug::LinePainter, pass: &mut occlux::wgpu::RenderPass<'_>, lines: &occlux::debug::Lines, camera: &occlux::Camera) { <occlux::debug::LinePainter>::draw(it, pass, lines, camera) }
    fn traits_0(it: occlux::debug::LinePainter) -> impl Send + Sync + Unpin + std::fmt::Debug { it }
}

mod occlux_debug_Lines {
    fn fields(it: &occlux::debug::Lines) { if let occlux::debug::Lines { .. } = it { } }
    fn new() -> occlux::debug::Lines { <occlux::debug::Lines>::new() }
    fn clear<'this>(it: &'this mut occlux::debug::Lines) { <occlux::debug::Lines>::clear(it) }
    fn is_empty<'this>(it: &'this occlux::debug::Lines) -> bool { <occlux::debug::Lines>::is_empty(it) }
    fn in_scene<'this>(it: &'this mut occlux::debug::Lines, color: [u8; 4]) -> occlux::debug::Pen<'this> { <occlux::debug::Lines>::in_scene(it, color) }
    fn on_top<'this>(it: &'this mut occlux::debug::Lines, color: [u8; 4]) -> occlux::debug::Pen<'this> { <occlux::debug::Lines>::on_top(it, color) }
    fn traits_0(it: occlux::debug::Lines) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_debug_PassFormat {
    fn fields(it: &occlux::debug::PassFormat) { if let occlux::debug::PassFormat { color, depth, samples, .. } = it { let _: *const occlux::wgpu::TextureFormat = color; let _: *const Option<occlux::wgpu::TextureFormat> = depth; let _: *const u32 = samples; } }
    fn new(color: occlux::wgpu::TextureFormat, depth: Option<occlux::wgpu::TextureFormat>, samples: u32) -> occlux::debug::PassFormat { <occlux::debug::PassFormat>::new(color, depth, samples) }
    fn traits_0(it: occlux::debug::PassFormat) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_debug_Pen {
    fn fields<'a>(it: &occlux::debug::Pen<'a>) { if let occlux::debug::Pen { .. } = it { } }
    fn line<'this>(it: &'this mut occlux::debug::Pen<'_>, from: occlux::glam::Vec3, to: occlux::glam::Vec3) { <occlux::debug::Pen<'_>>::line(it, from, to) }
    fn polygon<'this>(it: &'this mut occlux::debug::Pen<'_>, corners: &[occlux::glam::Vec3]) { <occlux::debug::Pen<'_>>::polygon(it, corners) }
    fn arrow<'this>(it: &'this mut occlux::debug::Pen<'_>, from: occlux::glam::Vec3, to: occlux::glam::Vec3) { <occlux::debug::Pen<'_>>::arrow(it, from, to) }
    fn bounds<'this>(it: &'this mut occlux::debug::Pen<'_>, bounds: impl Into<occlux::Obb>) { <occlux::debug::Pen<'_>>::bounds(it, bounds) }
    fn sphere<'this>(it: &'this mut occlux::debug::Pen<'_>, sphere: occlux::Sphere) { <occlux::debug::Pen<'_>>::sphere(it, sphere) }
    fn frustum<'this>(it: &'this mut occlux::debug::Pen<'_>, camera: &occlux::Camera, depth: f32) { <occlux::debug::Pen<'_>>::frustum(it, camera, depth) }
    fn window<'this>(it: &'this mut occlux::debug::Pen<'_>, window: &occlux::Window, eye: occlux::glam::Vec3, length: f32) { <occlux::debug::Pen<'_>>::window(it, window, eye, length) }
    fn window_normals<'this>(it: &'this mut occlux::debug::Pen<'_>, window: &occlux::Window, eye: occlux::glam::Vec3, length: f32) { <occlux::debug::Pen<'_>>::window_normals(it, window, eye, length) }
    fn proxy<'this>(it: &'this mut occlux::debug::Pen<'_>, world_from_local: occlux::glam::Affine3A, mesh: Option<&occlux::ProxyMesh>) { <occlux::debug::Pen<'_>>::proxy(it, world_from_local, mesh) }
    fn traits_0<'a>(it: occlux::debug::Pen<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe { it }
}

mod occlux_debug_PyramidPainter {
    fn fields(it: &occlux::debug::PyramidPainter) { if let occlux::debug::PyramidPainter { .. } = it { } }
    fn new(device: &occlux::wgpu::Device, queue: &occlux::wgpu::Queue, format: occlux::debug::PassFormat) -> occlux::debug::PyramidPainter { <occlux::debug::PyramidPainter>::new(device, queue, format) }
    fn draw<'this>(it: &'this mut occlux::debug::PyramidPainter, pass: &mut occlux::wgpu::RenderPass<'_>, level: occlux::PyramidLevel<'_>, size: [u32; 2]) { <occlux::debug::PyramidPainter>::draw(it, pass, level, size) }
    fn traits_0(it: occlux::debug::PyramidPainter) -> impl Send + Sync + Unpin + std::fmt::Debug { it }
}

mod occlux_debug_reason_color {
    fn reason_color(reason: occlux::Reason) -> [u8; 4] { occlux::debug::reason_color(reason) }
}

mod occlux_glam {
    use occlux::glam as _;
}

mod occlux_guide {
    use occlux::guide as _;
}

#[cfg(feature = "headless")] mod occlux_headless {
    use occlux::headless as _;
}

#[cfg(feature = "headless")] mod occlux_headless_Canvas {
    fn fields(it: &occlux::headless::Canvas) { if let occlux::headless::Canvas { .. } = it { } }
    const fn COLOR_FORMAT() -> occlux::wgpu::TextureFormat { <occlux::headless::Canvas>::COLOR_FORMAT }
    fn new(gpu: &occlux::headless::Gpu, width: u32, height: u32) -> Result<occlux::headless::Canvas, occlux::Error> { <occlux::headless::Canvas>::new(gpu, width, height) }
    fn with(gpu: &occlux::headless::Gpu, width: u32, height: u32, depth_format: occlux::wgpu::TextureFormat, samples: u32) -> Result<occlux::headless::Canvas, occlux::Error> { <occlux::headless::Canvas>::with(gpu, width, height, depth_format, samples) }
    fn color<'this>(it: &'this occlux::headless::Canvas) -> &'this occlux::wgpu::Texture { <occlux::headless::Canvas>::color(it) }
    fn depth<'this>(it: &'this occlux::headless::Canvas) -> &'this occlux::wgpu::Texture { <occlux::headless::Canvas>::depth(it) }
    fn target<'this>(it: &'this occlux::headless::Canvas) -> occlux::Target<'this> { <occlux::headless::Canvas>::target(it) }
    fn target_with_ids<'this>(it: &'this occlux::headless::Canvas) -> occlux::Target<'this> { <occlux::headless::Canvas>::target_with_ids(it) }
    fn capture<'this>(it: &'this occlux::headless::Canvas, encoder: &mut occlux::wgpu::CommandEncoder) -> occlux::headless::Capture { <occlux::headless::Canvas>::capture(it, encoder) }
    fn read<'this>(it: &'this occlux::headless::Canvas, encoder: occlux::wgpu::CommandEncoder) -> Result<occlux::headless::Picture, occlux::Error> { <occlux::headless::Canvas>::read(it, encoder) }
    fn traits_0(it: occlux::headless::Canvas) -> impl Send + Sync + Unpin { it }
}

#[cfg(feature = "headless")] mod occlux_headless_Capture {
    fn fields(it: &occlux::headless::Capture) { if let occlux::headless::Capture { .. } = it { } }
    fn wait(it: occlux::headless::Capture) -> Result<occlux::headless::Picture, occlux::Error> { <occlux::headless::Capture>::wait(it) }
    fn traits_0(it: occlux::headless::Capture) -> impl Send + Sync + Unpin { it }
}

#[cfg(feature = "headless")] mod occlux_headless_Difference {
    fn fields(it: &occlux::headless::Difference) { if let occlux::headless::Difference { wrong, ties, .. } = it { let _: *const u64 = wrong; let _: *const u64 = ties; } }
    fn traits_0(it: occlux::headless::Difference) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

#[cfg(feature = "headless")] mod occlux_headless_Gpu {
    fn fields(it: &occlux::headless::Gpu) { if let occlux::headless::Gpu { adapter, device, queue, .. } = it { let _: *const occlux::wgpu::Adapter = adapter; let _: *const occlux::wgpu::Device = device; let _: *const occlux::wgpu::Queue = queue; } }
    fn new() -> Result<occlux::headless::Gpu, occlux::Error> { <occlux::headless::Gpu>::new() }
    fn for_surface(instance: &occlux::wgpu::Instance, surface: Option<&occlux::wgpu::Surface<'_>>) -> Result<occlux::headless::Gpu, occlux::Error> { <occlux::headless::Gpu>::for_surface(instance, surface) }
    fn with(features: occlux::wgpu::Features, limits: occlux::wgpu::Limits) -> Result<occlux::headless::Gpu, occlux::Error> { <occlux::headless::Gpu>::with(features, limits) }
    fn name<'this>(it: &'this occlux::headless::Gpu) -> String { <occlux::headless::Gpu>::name(it) }
    fn is_software<'this>(it: &'this occlux::headless::Gpu) -> bool { <occlux::headless::Gpu>::is_software(it) }
    fn encoder<'this>(it: &'this occlux::headless::Gpu) -> occlux::wgpu::CommandEncoder { <occlux::headless::Gpu>::encoder(it) }
    fn finish<'this>(it: &'this occlux::headless::Gpu, encoder: occlux::wgpu::CommandEncoder) -> Result<(), occlux::Error> { <occlux::headless::Gpu>::finish(it, encoder) }
    fn wait<'this>(it: &'this occlux::headless::Gpu) -> Result<(), occlux::Error> { <occlux::headless::Gpu>::wait(it) }
    fn traits_0(it: occlux::headless::Gpu) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it }
}

#[cfg(feature = "headless")] mod occlux_headless_Mismatch {
    fn Wrong(it: &occlux::headless::Mismatch) { if let occlux::headless::Mismatch::Wrong = it { } }
    fn Tie(it: &occlux::headless::Mismatch) { if let occlux::headless::Mismatch::Tie = it { } }
    fn exhaustive(it: &occlux::headless::Mismatch) { match it { occlux::headless::Mismatch::Wrong { .. } | occlux::headless::Mismatch::Tie { .. } => {} } }
    const _: () = assert!(occlux::headless::Mismatch::Wrong as i128 == 0);
    const _: () = assert!(occlux::headless::Mismatch::Tie as i128 == 1);
    fn traits_0(it: occlux::headless::Mismatch) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

#[cfg(feature = "headless")] mod occlux_headless_Picture {
    fn fields(it: &occlux::headless::Picture) { if let occlux::headless::Picture { width, height, color, samples, .. } = it { let _: *const u32 = width; let _: *const u32 = height; let _: *const Vec<[u8; 4]> = color; let _: *const Vec<occlux::headless::Sample> = samples; } }
    fn mismatches<'a>(it: &'a occlux::headless::Picture, reference: &'a occlux::headless::Picture) -> impl Iterator<Item = (usize, occlux::headless::Mismatch)> + 'a { <occlux::headless::Picture>::mismatches(it, reference) }
    fn compare<'this>(it: &'this occlux::headless::Picture, reference: &occlux::headless::Picture) -> occlux::headless::Difference { <occlux::headless::Picture>::compare(it, reference) }
    fn traits_0(it: occlux::headless::Picture) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

#[cfg(feature = "headless")] mod occlux_headless_Sample {
    fn fields(it: &occlux::headless::Sample) { if let occlux::headless::Sample { depth, .. } = it { let _: *const f32 = depth; } }
    fn instance<'this>(it: &'this occlux::headless::Sample) -> Option<u32> { <occlux::headless::Sample>::instance(it) }
    fn traits_0(it: occlux::headless::Sample) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + bytemuck::Pod + bytemuck::Zeroable + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

#[cfg(feature = "import")] mod occlux_import {
    use occlux::import as _;
}

#[cfg(feature = "import")] mod occlux_import_ErrorKind {
    fn Io(it: &occlux::import::ErrorKind) { if let occlux::import::ErrorKind::Io(_0) = it { let _: *const std::io::ErrorKind = _0; } }
    fn Invalid(it: &occlux::import::ErrorKind) { if let occlux::import::ErrorKind::Invalid = it { } }
    fn Unsupported(it: &occlux::import::ErrorKind) { if let occlux::import::ErrorKind::Unsupported = it { } }
    fn Limit(it: &occlux::import::ErrorKind) { if let occlux::import::ErrorKind::Limit = it { } }
    fn traits_0(it: occlux::import::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

#[cfg(feature = "import")] mod occlux_import_ImportError {
    fn fields(it: &occlux::import::ImportError) { if let occlux::import::ImportError { .. } = it { } }
    fn kind<'this>(it: &'this occlux::import::ImportError) -> occlux::import::ErrorKind { <occlux::import::ImportError>::kind(it) }
    fn path<'this>(it: &'this occlux::import::ImportError) -> Option<&'this std::path::Path> { <occlux::import::ImportError>::path(it) }
    fn traits_0(it: occlux::import::ImportError) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

#[cfg(feature = "import")] mod occlux_import_OccluderBox {
    fn fields(it: &occlux::import::OccluderBox) { if let occlux::import::OccluderBox { node, position, rotation, half_extents, name, .. } = it { let _: *const Option<u32> = node; let _: *const occlux::glam::Vec3 = position; let _: *const occlux::glam::Quat = rotation; let _: *const occlux::glam::Vec3 = half_extents; let _: *const String = name; } }
    fn new(position: occlux::glam::Vec3, rotation: occlux::glam::Quat, half_extents: occlux::glam::Vec3) -> occlux::import::OccluderBox { <occlux::import::OccluderBox>::new(position, rotation, half_extents) }
    fn all_in(model: &occlux::model::Model) -> Vec<occlux::import::OccluderBox> { <occlux::import::OccluderBox>::all_in(model) }
    fn bounds<'this>(it: &'this occlux::import::OccluderBox) -> occlux::Obb { <occlux::import::OccluderBox>::bounds(it) }
    fn traits_0(it: occlux::import::OccluderBox) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

#[cfg(feature = "import")] mod occlux_import_export {
    fn export(model: &occlux::model::Model, destination: impl AsRef<std::path::Path>) -> Result<(), occlux::import::ImportError> { occlux::import::export(model, destination) }
}

#[cfg(feature = "import")] mod occlux_import_from_bytes {
    fn from_bytes(bytes: &[u8], folder: Option<&std::path::Path>) -> Result<occlux::model::Model, occlux::import::ImportError> { occlux::import::from_bytes(bytes, folder) }
}

#[cfg(feature = "import")] mod occlux_import_load {
    fn load(path: impl AsRef<std::path::Path>) -> Result<occlux::model::Model, occlux::import::ImportError> { occlux::import::load(path) }
}

#[cfg(feature = "import")] mod occlux_import_load_with_progress {
    fn load_with_progress(path: impl AsRef<std::path::Path>, progress: &mut dyn FnMut(f32)) -> Result<occlux::model::Model, occlux::import::ImportError> { occlux::import::load_with_progress(path, progress) }
}

#[cfg(feature = "import")] mod occlux_import_parse_path {
    fn parse_path(text: impl AsRef<[u8]>) -> Result<Vec<occlux::model::Pose>, occlux::import::ImportError> { occlux::import::parse_path(text) }
}

#[cfg(feature = "import")] mod occlux_import_read_path {
    fn read_path(path: impl AsRef<std::path::Path>) -> Result<Vec<occlux::model::Pose>, occlux::import::ImportError> { occlux::import::read_path(path) }
}

#[cfg(feature = "import")] mod occlux_import_save_occluders {
    fn save_occluders(source: impl AsRef<std::path::Path>, destination: impl AsRef<std::path::Path>, boxes: &[occlux::import::OccluderBox]) -> Result<Vec<u32>, occlux::import::ImportError> { occlux::import::save_occluders(source, destination, boxes) }
}

#[cfg(feature = "import")] mod occlux_import_write_atomically {
    fn write_atomically(path: impl AsRef<std::path::Path>, bytes: &[u8]) -> Result<(), occlux::import::ImportError> { occlux::import::write_atomically(path, bytes) }
}

#[cfg(feature = "import")] mod occlux_import_write_path {
    fn write_path(path: impl AsRef<std::path::Path>, poses: &[occlux::model::Pose]) -> Result<(), occlux::import::ImportError> { occlux::import::write_path(path, poses) }
}

mod occlux_model {
    use occlux::model as _;
}

mod occlux_model_CameraMark {
    fn fields(it: &occlux::model::CameraMark) { if let occlux::model::CameraMark { node, pose, fov_y, .. } = it { let _: *const u32 = node; let _: *const occlux::model::Pose = pose; let _: *const Option<f32> = fov_y; } }
    fn traits_0(it: occlux::model::CameraMark) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_model_Model {
    fn fields(it: &occlux::model::Model) { if let occlux::model::Model { materials, primitives, placements, occluders, rooms, portals, cameras, tour, names, warnings, .. } = it { let _: *const Vec<occlux::Material> = materials; let _: *const Vec<occlux::model::Primitive> = primitives; let _: *const Vec<occlux::model::Placement> = placements; let _: *const Vec<occlux::model::OccluderMark> = occluders; let _: *const Vec<occlux::model::RoomMark> = rooms; let _: *const Vec<occlux::model::PortalMark> = portals; let _: *const Vec<occlux::model::CameraMark> = cameras; let _: *const Vec<occlux::model::Pose> = tour; let _: *const std::collections::BTreeMap<u32, String> = names; let _: *const Vec<String> = warnings; } }
    fn exact_bounds<'this>(it: &'this occlux::model::Model) -> occlux::Aabb { <occlux::model::Model>::exact_bounds(it) }
    fn stage<'this>(it: &'this occlux::model::Model, renderer: &mut occlux::Renderer, proxies: occlux::model::Proxies) -> Result<occlux::model::Staged, occlux::Error> { <occlux::model::Model>::stage(it, renderer, proxies) }
    fn triangles<'this>(it: &'this occlux::model::Model) -> u64 { <occlux::model::Model>::triangles(it) }
    fn bounds<'this>(it: &'this occlux::model::Model) -> occlux::Aabb { <occlux::model::Model>::bounds(it) }
    fn name<'this>(it: &'this occlux::model::Model, node: u32) -> &'this str { <occlux::model::Model>::name(it, node) }
    fn traits_0(it: occlux::model::Model) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_model_OccluderMark {
    fn fields(it: &occlux::model::OccluderMark) { if let occlux::model::OccluderMark { node, transform, shape, moves, .. } = it { let _: *const u32 = node; let _: *const occlux::glam::Affine3A = transform; let _: *const occlux::model::OccluderShape = shape; let _: *const bool = moves; } }
    fn new(node: u32, transform: occlux::glam::Affine3A, shape: occlux::model::OccluderShape) -> occlux::model::OccluderMark { <occlux::model::OccluderMark>::new(node, transform, shape) }
    fn traits_0(it: occlux::model::OccluderMark) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_model_OccluderShape {
    fn Box(it: &occlux::model::OccluderShape) { if let occlux::model::OccluderShape::Box(_0) = it { let _: *const occlux::glam::Vec3 = _0; } }
    fn Mesh(it: &occlux::model::OccluderShape) { if let occlux::model::OccluderShape::Mesh(_0) = it { let _: *const usize = _0; } }
    fn Only(it: &occlux::model::OccluderShape) { if let occlux::model::OccluderShape::Only(_0) = it { let _: *const usize = _0; } }
    fn traits_0(it: occlux::model::OccluderShape) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_model_Placement {
    fn fields(it: &occlux::model::Placement) { if let occlux::model::Placement { node, primitive, transform, never_cull, may_occlude, moves, .. } = it { let _: *const u32 = node; let _: *const usize = primitive; let _: *const occlux::glam::Affine3A = transform; let _: *const bool = never_cull; let _: *const bool = may_occlude; let _: *const bool = moves; } }
    fn new(node: u32, primitive: usize, transform: occlux::glam::Affine3A) -> occlux::model::Placement { <occlux::model::Placement>::new(node, primitive, transform) }
    fn traits_0(it: occlux::model::Placement) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_model_PortalMark {
    fn fields(it: &occlux::model::PortalMark) { if let occlux::model::PortalMark { node, transform, half_extents, moves, .. } = it { let _: *const u32 = node; let _: *const occlux::glam::Affine3A = transform; let _: *const occlux::glam::Vec2 = half_extents; let _: *const bool = moves; } }
    fn new(node: u32, transform: occlux::glam::Affine3A, half_extents: occlux::glam::Vec2) -> occlux::model::PortalMark { <occlux::model::PortalMark>::new(node, transform, half_extents) }
    fn traits_0(it: occlux::model::PortalMark) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_model_Pose {
    fn fields(it: &occlux::model::Pose) { if let occlux::model::Pose { eye, target } = it { let _: *const occlux::glam::Vec3 = eye; let _: *const occlux::glam::Vec3 = target; } }
    fn traits_0(it: occlux::model::Pose) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_model_Primitive {
    fn fields(it: &occlux::model::Primitive) { if let occlux::model::Primitive { mesh, material, deforms, .. } = it { let _: *const occlux::Mesh = mesh; let _: *const usize = material; let _: *const bool = deforms; } }
    fn new(mesh: occlux::Mesh, material: usize) -> occlux::model::Primitive { <occlux::model::Primitive>::new(mesh, material) }
    fn traits_0(it: occlux::model::Primitive) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_model_Proxies {
    fn None(it: &occlux::model::Proxies) { if let occlux::model::Proxies::None = it { } }
    fn Authored(it: &occlux::model::Proxies) { if let occlux::model::Proxies::Authored = it { } }
    fn Auto(it: &occlux::model::Proxies) { if let occlux::model::Proxies::Auto = it { } }
    fn Both(it: &occlux::model::Proxies) { if let occlux::model::Proxies::Both = it { } }
    fn authored(it: occlux::model::Proxies) -> bool { <occlux::model::Proxies>::authored(it) }
    fn generated(it: occlux::model::Proxies) -> bool { <occlux::model::Proxies>::generated(it) }
    fn traits_0(it: occlux::model::Proxies) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_model_RoomMark {
    fn fields(it: &occlux::model::RoomMark) { if let occlux::model::RoomMark { node, transform, half_extents, moves, .. } = it { let _: *const u32 = node; let _: *const occlux::glam::Affine3A = transform; let _: *const occlux::glam::Vec3 = half_extents; let _: *const bool = moves; } }
    fn new(node: u32, transform: occlux::glam::Affine3A, half_extents: occlux::glam::Vec3) -> occlux::model::RoomMark { <occlux::model::RoomMark>::new(node, transform, half_extents) }
    fn bounds<'this>(it: &'this occlux::model::RoomMark) -> occlux::Obb { <occlux::model::RoomMark>::bounds(it) }
    fn traits_0(it: occlux::model::RoomMark) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_model_Staged {
    fn fields(it: &occlux::model::Staged) { if let occlux::model::Staged { instances, occluders, rooms, portals, .. } = it { let _: *const Vec<occlux::InstanceId> = instances; let _: *const Vec<Option<occlux::OccluderId>> = occluders; let _: *const Vec<occlux::RoomId> = rooms; let _: *const Vec<occlux::PortalId> = portals; } }
    fn set_bake<'this>(it: &'this occlux::model::Staged, model: &occlux::model::Model, renderer: &mut occlux::Renderer, bake: std::sync::Arc<occlux::Bake>) -> Result<(), occlux::Error> { <occlux::model::Staged>::set_bake(it, model, renderer, bake) }
    fn remove(it: occlux::model::Staged, renderer: &mut occlux::Renderer) { <occlux::model::Staged>::remove(it, renderer) }
    fn traits_0(it: occlux::model::Staged) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_required_limits {
    fn required_limits() -> occlux::wgpu::Limits { occlux::required_limits() }
}

mod occlux_scenes {
    use occlux::scenes as _;
}

mod occlux_scenes_NAMES {
    const _: &[&str] = occlux::scenes::NAMES;
}

mod occlux_scenes_Train {
    fn fields(it: &occlux::scenes::Train) { if let occlux::scenes::Train { .. } = it { } }
    const fn ANIMATED() -> usize { <occlux::scenes::Train>::ANIMATED }
    fn new() -> occlux::scenes::Train { <occlux::scenes::Train>::new() }
    fn carriage<'this>(it: &'this occlux::scenes::Train, time: f32) -> occlux::glam::Affine3A { <occlux::scenes::Train>::carriage(it, time) }
    fn carriage_placements<'this>(it: &'this occlux::scenes::Train) -> std::ops::Range<usize> { <occlux::scenes::Train>::carriage_placements(it) }
    fn windows<'this>(it: &'this occlux::scenes::Train, time: f32) -> [occlux::Window; 6] { <occlux::scenes::Train>::windows(it, time) }
    fn visibility<'this>(it: &'this occlux::scenes::Train, time: f32, eye: occlux::glam::Vec3) -> impl Iterator<Item = (occlux::Sphere, bool)> { <occlux::scenes::Train>::visibility(it, time, eye) }
    fn updates<'this>(it: &'this occlux::scenes::Train, time: f32, eye: occlux::glam::Vec3) -> impl Iterator<Item = (usize, occlux::glam::Affine3A)> { <occlux::scenes::Train>::updates(it, time, eye) }
    fn traits_0(it: occlux::scenes::Train) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it }
}

mod occlux_scenes_by_name {
    fn by_name(name: &str) -> Option<occlux::model::Model> { occlux::scenes::by_name(name) }
}

mod occlux_scenes_city {
    fn city() -> occlux::model::Model { occlux::scenes::city() }
}

mod occlux_scenes_field {
    fn field() -> occlux::model::Model { occlux::scenes::field() }
}

mod occlux_scenes_offices {
    fn offices() -> occlux::model::Model { occlux::scenes::offices() }
}

mod occlux_scenes_train {
    fn train() -> occlux::model::Model { occlux::scenes::train() }
}

mod occlux_split_mesh {
    fn split_mesh(positions: &[occlux::glam::Vec3], indices: &mut [u32], max_triangles: usize) -> Vec<std::ops::Range<u32>> { occlux::split_mesh(positions, indices, max_triangles) }
}

mod occlux_wgpu {
    use occlux::wgpu as _;
}
