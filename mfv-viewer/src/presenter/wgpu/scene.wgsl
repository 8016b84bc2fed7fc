// One fragment shader for each kind of paint in a scene.
// A second texture or a uniform would break NVIDIA's OpenGL: see on_cpu.rs.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) color: vec4<f32>,
}

@vertex
fn place(@location(0) position: vec2<f32>, @location(1) uv: vec2<f32>, @location(2) color: vec4<f32>) -> Fragment {
    return Fragment(vec4(position, 0.0, 1.0), uv, color);
}

@fragment
fn solid(fragment: Fragment) -> @location(0) vec4<f32> {
    return fragment.color;
}

@fragment
fn checker(fragment: Fragment) -> @location(0) vec4<f32> {
    let square = vec2<i32>(fragment.uv);
    return vec4(vec3(select(0.6, 0.4, ((square.x + square.y) & 1) == 1)), 1.0);
}

@fragment
fn color(fragment: Fragment) -> @location(0) vec4<f32> {
    return textureSample(picture, picture_sampler, fragment.uv);
}

@fragment
fn alpha(fragment: Fragment) -> @location(0) vec4<f32> {
    return vec4(textureSample(picture, picture_sampler, fragment.uv).aaa, 1.0);
}
