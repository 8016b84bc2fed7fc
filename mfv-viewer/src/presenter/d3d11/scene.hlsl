// One pixel shader for each kind of paint in a scene.

Texture2D<float4> picture : register(t0);
SamplerState picture_sampler : register(s0);

struct Fragment {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    float4 color : COLOR0;
};

Fragment place(float2 position : POSITION, float2 uv : TEXCOORD0, float4 color : COLOR0) {
    Fragment fragment = {float4(position, 0.0, 1.0), uv, color};
    return fragment;
}

float4 solid(Fragment fragment) : SV_Target {
    return fragment.color;
}

float4 checker(Fragment fragment) : SV_Target {
    int2 square = int2(fragment.uv);
    float grey = ((square.x + square.y) & 1) == 1 ? 0.4 : 0.6;
    return float4(grey, grey, grey, 1.0);
}

float4 color(Fragment fragment) : SV_Target {
    return picture.Sample(picture_sampler, fragment.uv);
}

float4 alpha(Fragment fragment) : SV_Target {
    return float4(picture.Sample(picture_sampler, fragment.uv).aaa, 1.0);
}
