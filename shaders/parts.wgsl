// The tables that the tests of members and of clusters both read.

@group(0) @binding(4) var<storage, read> instances: array<Instance>;
@group(0) @binding(5) var<storage, read> parts: array<Part>;

// Whether a streamed part was made since the history, as when its instance was given another shape.
fn is_newer_than_history(part: u32) -> bool {
    return i32(parts[part].first_rank - frame.last_version) > 0;
}
