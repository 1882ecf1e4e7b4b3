// Uses: cull/shadows/request.wgsl, cull/shadows/cast.wgsl, cull/shadows/sample.wgsl

// All that a host's shaders need for shadows.
