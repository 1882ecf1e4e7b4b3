// Uses: cull/shadows/frame.wgsl, cull/lights/read.wgsl

// Requests the pages that a receiver will sample. What is requested depends on the visible surfaces alone, and not on
// the mode or on the order of invocations.

@group(SHADOW_GROUP) @binding(30) var<storage, read_write> shadow_requests: array<atomic<u32>>;

// Covers the rounding of a point, and a pixel's centre being off its triangle.
const SHADOW_MARGIN_PIXELS = 2.0;
// Bounds the pages of one request, however coarse the depth that it came from.
const SHADOW_MOST_RADIUS_PIXELS = 64.0;

// Enters a page in one attempt's table, and says whether that was news, which the next attempt must then hear too.
fn shadow_enter(attempt: u32, key: u32, depth: u32, sectors: u32) -> bool {
    if atomicLoad(&shadow_requests[attempt]) > shadow_frame.page_count {
        return true;
    }
    var probe = 0u;
    for (var turn = 0u; turn < SHADOW_MOST_PROBES; turn++) {
        let entry = shadow_entry(attempt, key, probe);
        var held = atomicLoad(&shadow_requests[entry]);
        if held == 0u {
            let exchange = atomicCompareExchangeWeak(&shadow_requests[entry], 0u, key);
            held = select(exchange.old_value, key, exchange.exchanged);
            if exchange.exchanged {
                atomicAdd(&shadow_requests[attempt], 1u);
            }
        }
        if held == key {
            let is_deeper = atomicLoad(&shadow_requests[entry + 1u]) < depth && atomicMax(&shadow_requests[entry + 1u], depth) < depth;
            let bits = sectors << SHADOW_SECTORS_SHIFT;
            let is_wider = (bits & ~atomicLoad(&shadow_requests[entry + 2u])) != 0u && (bits & ~atomicOr(&shadow_requests[entry + 2u], bits)) != 0u;
            return is_deeper || is_wider;
        }
        probe += u32(held != 0u);
    }
    return true;
}

// Requests a level's sectors from one up to another, for receivers down to this depth.
fn shadow_request_sectors(face: u32, level: i32, span: vec4i, depth: f32, attempts: u32) {
    let first = span.xy >> vec2u(2u);
    let last = min(span.zw >> vec2u(2u), first + 3);
    for (var page = first; page.y <= last.y; page = select(page + vec2i(1, 0), vec2i(first.x, page.y + 1), page.x >= last.x)) {
        var own = clamp(span, page.xyxy * 4, page.xyxy * 4 + 3);
        var own_level = level;
        for (var attempt = 0u; attempt < attempts; attempt++) {
            if !shadow_enter(attempt, shadow_key(ShadowAddress(face, own_level, own.xy >> vec2u(2u))), shadow_ordered(depth), shadow_sectors(own)) {
                break;
            }
            if face == SHADOW_SUN || own_level < SHADOW_LAST_LAMP_LEVEL {
                own >>= vec4u(1u);
                own_level++;
            }
        }
    }
}

// `distances` are the least and the greatest from the eye.
fn shadow_request_sun(center: vec3f, radius: f32, distances: vec2f) {
    let point = center * shadow_frame.sun_axes;
    let last = i32(floor(shadow_sun_level(distances.y) + SHADOW_BLEND));
    for (var level = i32(floor(shadow_sun_level(distances.x))); level <= last; level++) {
        let slot = shadow_slot_of(level);
        let texels = (point.xyxy + vec4f(-radius, -radius, radius, radius)) / shadow_frame.levels[slot].texel + shadow_frame.levels[slot].eye.xyxy;
        let span = vec4i(floor(texels / SHADOW_SECTOR)) + 4 * shadow_frame.levels[slot].page.xyxy;
        shadow_request_sectors(SHADOW_SUN, level, span, point.z + radius, SHADOW_ATTEMPTS);
    }
}

fn shadow_request_lamp(light: u32, from_lamp: vec3f, radius: f32, distances: vec2f) {
    let attempts = shadow_attempts_of(light, 1.0);
    let first = i32(shadow_lamp_level(distances.x, length(from_lamp) + radius));
    let last = min(i32(shadow_lamp_level(distances.y, length(from_lamp) - radius) + SHADOW_BLEND), SHADOW_LAST_LAMP_LEVEL);
    // A bit for each face that some of the sphere may be in.
    let least = max(abs(from_lamp.yzx), abs(from_lamp.zxy)) - 2.0 * radius;
    let faces_by_axis = select(vec3u(), vec3u(1u, 4u, 16u), from_lamp >= least) | select(vec3u(), vec3u(2u, 8u, 32u), -from_lamp >= least);
    for (var faces = faces_by_axis.x | faces_by_axis.y | faces_by_axis.z; faces != 0u; faces &= faces - 1u) {
        let face = firstTrailingBit(faces);
        let point = shadow_in_face(from_lamp, face);
        let sides = point.xyxy + vec4f(-radius, -radius, radius, radius);
        let depths = max(point.z + vec2f(-radius, radius), vec2f(1e-3 * radius));
        let low = min(sides.xy / depths.x, sides.xy / depths.y);
        let high = max(sides.zw / depths.x, sides.zw / depths.y);
        for (var level = first; level <= last; level++) {
            let span = vec4i(shadow_sector_in_face(low, level), shadow_sector_in_face(high, level));
            shadow_request_sectors(light * 8u + face, level, span, depths.y, attempts);
        }
    }
}

// Requests for all that is within `spread` of a stretch of a line of sight. A lamp is asked only if it reaches the
// stretch itself. Every mode then has it in its list.
fn shadow_request_stretch(near: vec3f, far: vec3f, spread: f32, lights: LightList) {
    let center = 0.5 * (near + far);
    let away = length(center);
    let pixel = shadow_pixel_at(away);
    let radius = min(distance(center, far) + spread + SHADOW_MARGIN_PIXELS * pixel, SHADOW_MOST_RADIUS_PIXELS * pixel);
    let distances = vec2f(max(away - radius, 0.5 * away), away + radius);
    if distances.x < shadow_frame.reach {
        shadow_request_sun(center, radius, distances);
    }
    let along = (far - near) / max(dot(far - near, far - near), 1e-30);
    for (var nth = 0u; nth < select(0u, lights.count, shadow_frame.source_count != 0u); nth++) {
        let light = light_in(lights, nth).number;
        let bounds = shadow_light_bounds[light];
        let middle = bounds.xyz - shadow_frame.eye;
        let nearest = mix(near, far, saturate(dot(middle - near, along)));
        if (bounds.w < 0.0 || distance(nearest, middle) < bounds.w) && shadow_sources[light].w >= 0.0 {
            shadow_request_lamp(light, center - (shadow_sources[light].xyz - shadow_frame.eye), radius, distances);
        }
    }
}

// Requests for one point, which is measured from the eye.
fn shadow_request(point: vec3f, lights: LightList) {
    shadow_request_stretch(point, point, 0.0, lights);
}
