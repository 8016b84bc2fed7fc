// Made from sample.wgsl and unpack.wgsl by `./run shaders`.
// language: metal2.0
#include <metal_stdlib>
#include <simd/simd.h>

using metal::uint;

struct MfvRegion {
    metal::float4 map;
    metal::float4 bounds;
};
struct MfvParameters {
    metal::float4 content;
    MfvRegion color;
    MfvRegion chroma;
    MfvRegion mask;
    metal::float4 luma_channels;
    metal::float4 cb_channels;
    metal::float4 cr_channels;
    metal::float4 mask_channels;
    metal::float4 red;
    metal::float4 green;
    metal::float4 blue;
    metal::float4 alpha;
    metal::float4 flags;
};

metal::int4 naga_f2i32(metal::float4 value) {
    return static_cast<metal::int4>(metal::clamp(value, -2147483600.0, 2147483500.0));
}

metal::float4 mfv_bilinear(
    metal::texture2d<float, metal::access::sample> plane,
    MfvRegion region,
    metal::float2 position_1
) {
    metal::float4 texel = {};
    metal::float2 place = metal::clamp((position_1 * region.map.xy) + region.map.zw, region.bounds.xy, region.bounds.zw);
    metal::int4 edges = naga_f2i32(metal::float4(place, metal::ceil(place)));
    metal::float4 _e19 = plane.read(metal::uint2(edges.xy), 0);
    texel = _e19;
    if (metal::any(edges.xy != edges.zw)) {
        metal::float2 share = metal::fract(place);
        metal::float4 _e26 = texel;
        metal::float4 _e29 = plane.read(metal::uint2(edges.zy), 0);
        metal::float4 upper = metal::mix(_e26, _e29, share.x);
        metal::float4 _e34 = plane.read(metal::uint2(edges.xw), 0);
        metal::float4 _e37 = plane.read(metal::uint2(edges.zw), 0);
        metal::float4 lower = metal::mix(_e34, _e37, share.x);
        texel = metal::mix(upper, lower, share.y);
    }
    metal::float4 _e42 = texel;
    return _e42;
}

metal::float3 mfv_to_linear(
    metal::float3 value
) {
    metal::float3 curve = metal::pow((value + metal::float3(0.055)) / metal::float3(1.055), metal::float3(2.4));
    return metal::mix(curve, value / metal::float3(12.92), metal::step(value, metal::float3(0.04045)));
}

metal::float3 mfv_from_linear(
    metal::float3 light
) {
    metal::float3 curve_1 = (1.055 * metal::pow(metal::max(light, metal::float3(0.0031308)), metal::float3(0.41666666))) - metal::float3(0.055);
    return metal::mix(curve_1, light * 12.92, metal::step(light, metal::float3(0.0031308)));
}

metal::float4 mfv_sample(
    MfvParameters parameters,
    metal::texture2d<float, metal::access::sample> luma,
    metal::texture2d<float, metal::access::sample> cb,
    metal::texture2d<float, metal::access::sample> cr,
    metal::float2 position_2
) {
    bool local = {};
    metal::float4 cr_texel = {};
    float alpha = 1.0;
    if (!(metal::any(position_2 < parameters.content.xy))) {
        local = metal::any(position_2 >= parameters.content.zw);
    } else {
        local = true;
    }
    bool _e17 = local;
    if (_e17) {
        return metal::float4(0.0);
    }
    metal::float4 _e21 = mfv_bilinear(cb, parameters.chroma, position_2);
    cr_texel = _e21;
    if (parameters.flags.w == 0.0) {
        metal::float4 _e28 = mfv_bilinear(cr, parameters.chroma, position_2);
        cr_texel = _e28;
    }
    metal::float4 _e30 = mfv_bilinear(luma, parameters.color, position_2);
    metal::float4 _e35 = cr_texel;
    metal::float4 codes = metal::float4(metal::dot(_e30, parameters.luma_channels), metal::dot(_e21, parameters.cb_channels), metal::dot(_e35, parameters.cr_channels), 1.0);
    metal::float3 color = metal::saturate(metal::float3(metal::dot(codes, parameters.red), metal::dot(codes, parameters.green), metal::dot(codes, parameters.blue)));
    if (parameters.alpha.y != 0.0) {
        metal::float4 _e55 = mfv_bilinear(luma, parameters.mask, position_2);
        float mask = metal::dot(_e55, parameters.mask_channels);
        alpha = metal::saturate((mask - parameters.alpha.x) * parameters.alpha.y);
    }
    bool is_stored_straight = parameters.flags.x != 0.0;
    float _e69 = alpha;
    float divisor = metal::max(_e69, 0.000001);
    if (parameters.flags.y != 0.0) {
        if (is_stored_straight) {
            metal::float3 _e76 = mfv_to_linear(color);
            float _e77 = alpha;
            float _e79 = alpha;
            return metal::float4(_e76 * _e77, _e79);
        }
        float _e81 = alpha;
        metal::float3 _e86 = mfv_to_linear(metal::min(color, metal::float3(_e81)) / metal::float3(divisor));
        float _e87 = alpha;
        metal::float3 covering = _e86 * _e87;
        float _e89 = alpha;
        metal::float3 _e95 = mfv_to_linear(metal::max(color - metal::float3(_e89), metal::float3(0.0)));
        float _e97 = alpha;
        return metal::float4(covering + _e95, _e97);
    }
    float _e99 = alpha;
    metal::float3 premultiplied = color * (is_stored_straight ? _e99 : 1.0);
    if (parameters.flags.z != 0.0) {
        float _e110 = alpha;
        return metal::float4(metal::saturate(premultiplied / metal::float3(divisor)), _e110);
    }
    float _e112 = alpha;
    return metal::float4(premultiplied, _e112);
}

struct coverInput {
};
struct coverOutput {
    metal::float4 member [[position]];
};
vertex coverOutput cover(
  uint index [[vertex_id]]
) {
    return coverOutput { metal::float4((index == 1u) ? 3.0 : -1.0, (index == 2u) ? 3.0 : -1.0, 0.0, 1.0) };
}


struct unpackInput {
};
struct unpackOutput {
    metal::float4 member_1 [[color(0)]];
};
fragment unpackOutput unpack(
  metal::float4 position [[position]]
, constant MfvParameters& clip_parameters [[buffer(0)]]
, metal::texture2d<float, metal::access::sample> luma_plane [[texture(0)]]
, metal::texture2d<float, metal::access::sample> cb_plane [[texture(1)]]
, metal::texture2d<float, metal::access::sample> cr_plane [[texture(2)]]
) {
    MfvParameters _e2 = clip_parameters;
    metal::float4 _e7 = mfv_sample(_e2, luma_plane, cb_plane, cr_plane, position.xy);
    return unpackOutput { _e7 };
}
