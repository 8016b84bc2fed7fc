// One triangle over the whole output. It follows sample.wgsl.

@group(0) @binding(0) var<uniform> clip_parameters: MfvParameters;
@group(0) @binding(1) var luma_plane: texture_2d<f32>;
@group(0) @binding(2) var cb_plane: texture_2d<f32>;
@group(0) @binding(3) var cr_plane: texture_2d<f32>;

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
    return vec4(select(-1.0, 3.0, index == 1u), select(-1.0, 3.0, index == 2u), 0.0, 1.0);
}

@fragment
fn unpack(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    return mfv_sample(clip_parameters, luma_plane, cb_plane, cr_plane, position.xy);
}
