// Copies one plane, unconverted, out of a picture that only a special sampler can read.
// WGSL has no such sampler. `./run shaders` compiles this for Vulkan.

#ifdef VULKAN
layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Constants { vec4 sampling[2]; };
#define Y_CB_CR gbr
#else
#extension GL_EXT_YUV_target : require
precision highp float;
uniform highp __samplerExternal2DY2YEXT picture;
uniform vec4 sampling[2];
#define Y_CB_CR rgb
#endif

layout(location = 0) out vec4 samples;

void main() {
    vec2 first = sampling[0].xy;
    vec2 spacing = sampling[0].zw;
    bool is_chroma = sampling[1].x != 0.0;
    vec3 found = texture(picture, first + floor(gl_FragCoord.xy) * spacing).Y_CB_CR;
    samples = is_chroma ? found.yzzz : found.xxxx;
}
