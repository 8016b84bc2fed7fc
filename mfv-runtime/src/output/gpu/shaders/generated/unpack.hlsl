// Made from sample.wgsl and unpack.wgsl by `./run shaders`.
struct MfvRegion {
    float4 map;
    float4 bounds;
};

struct MfvParameters {
    float4 content;
    MfvRegion color;
    MfvRegion chroma;
    MfvRegion mask;
    float4 luma_channels;
    float4 cb_channels;
    float4 cr_channels;
    float4 mask_channels;
    float4 red;
    float4 green;
    float4 blue;
    float4 alpha;
    float4 flags;
};

cbuffer clip_parameters : register(b0) { MfvParameters clip_parameters; }
Texture2D<float4> luma_plane : register(t0);
Texture2D<float4> cb_plane : register(t1);
Texture2D<float4> cr_plane : register(t2);

struct FragmentInput_unpack {
    float4 position_3 : SV_Position;
};

int4 naga_f2i32(float4 value) {
    return int4(clamp(value, -2147483600.0, 2147483500.0));
}

float4 mfv_bilinear(Texture2D<float4> plane, MfvRegion region, float2 position_1)
{
    float4 texel = (float4)0;

    float2 place = clamp(((position_1 * region.map.xy) + region.map.zw), region.bounds.xy, region.bounds.zw);
    int4 edges = naga_f2i32(float4(place, ceil(place)));
    float4 _e19 = plane.Load(int3(edges.xy, int(0)));
    texel = _e19;
    if (any((edges.xy != edges.zw))) {
        float2 share = frac(place);
        float4 _e26 = texel;
        float4 _e29 = plane.Load(int3(edges.zy, int(0)));
        float4 upper = lerp(_e26, _e29, share.x);
        float4 _e34 = plane.Load(int3(edges.xw, int(0)));
        float4 _e37 = plane.Load(int3(edges.zw, int(0)));
        float4 lower = lerp(_e34, _e37, share.x);
        texel = lerp(upper, lower, share.y);
    }
    float4 _e42 = texel;
    return _e42;
}

float3 mfv_to_linear(float3 value)
{
    float3 curve = pow(((value + (0.055).xxx) / (1.055).xxx), (2.4).xxx);
    return lerp(curve, (value / (12.92).xxx), step(value, (0.04045).xxx));
}

float3 mfv_from_linear(float3 light)
{
    float3 curve_1 = ((1.055 * pow(max(light, (0.0031308).xxx), (0.41666666).xxx)) - (0.055).xxx);
    return lerp(curve_1, (light * 12.92), step(light, (0.0031308).xxx));
}

float4 mfv_sample(MfvParameters parameters, Texture2D<float4> luma, Texture2D<float4> cb, Texture2D<float4> cr, float2 position_2)
{
    bool local = (bool)0;
    float4 cr_texel = (float4)0;
    float alpha = 1.0;

    if (!(any((position_2 < parameters.content.xy)))) {
        local = any((position_2 >= parameters.content.zw));
    } else {
        local = true;
    }
    bool _e17 = local;
    if (_e17) {
        return (0.0).xxxx;
    }
    const float4 _e21 = mfv_bilinear(cb, parameters.chroma, position_2);
    cr_texel = _e21;
    if ((parameters.flags.w == 0.0)) {
        const float4 _e28 = mfv_bilinear(cr, parameters.chroma, position_2);
        cr_texel = _e28;
    }
    const float4 _e30 = mfv_bilinear(luma, parameters.color, position_2);
    float4 _e35 = cr_texel;
    float4 codes = float4(dot(_e30, parameters.luma_channels), dot(_e21, parameters.cb_channels), dot(_e35, parameters.cr_channels), 1.0);
    float3 color = saturate(float3(dot(codes, parameters.red), dot(codes, parameters.green), dot(codes, parameters.blue)));
    if ((parameters.alpha.y != 0.0)) {
        const float4 _e55 = mfv_bilinear(luma, parameters.mask, position_2);
        float mask = dot(_e55, parameters.mask_channels);
        alpha = saturate(((mask - parameters.alpha.x) * parameters.alpha.y));
    }
    bool is_stored_straight = (parameters.flags.x != 0.0);
    float _e69 = alpha;
    float divisor = max(_e69, 1e-6);
    if ((parameters.flags.y != 0.0)) {
        if (is_stored_straight) {
            const float3 _e76 = mfv_to_linear(color);
            float _e77 = alpha;
            float _e79 = alpha;
            return float4((_e76 * _e77), _e79);
        }
        float _e81 = alpha;
        const float3 _e86 = mfv_to_linear((min(color, (_e81).xxx) / (divisor).xxx));
        float _e87 = alpha;
        float3 covering = (_e86 * _e87);
        float _e89 = alpha;
        const float3 _e95 = mfv_to_linear(max((color - (_e89).xxx), (0.0).xxx));
        float _e97 = alpha;
        return float4((covering + _e95), _e97);
    }
    float _e99 = alpha;
    float3 premultiplied = (color * (is_stored_straight ? _e99 : 1.0));
    if ((parameters.flags.z != 0.0)) {
        float _e110 = alpha;
        return float4(saturate((premultiplied / (divisor).xxx)), _e110);
    }
    float _e112 = alpha;
    return float4(premultiplied, _e112);
}

float4 cover(uint index : SV_VertexID) : SV_Position
{
    return float4(((index == 1u) ? 3.0 : -1.0), ((index == 2u) ? 3.0 : -1.0), 0.0, 1.0);
}

float4 unpack(FragmentInput_unpack fragmentinput_unpack) : SV_Target0
{
    float4 position = fragmentinput_unpack.position_3;
    MfvParameters _e2 = clip_parameters;
    const float4 _e7 = mfv_sample(_e2, luma_plane, cb_plane, cr_plane, position.xy);
    return _e7;
}
