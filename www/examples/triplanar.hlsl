// Rock and moss with no texture coordinates: each map is projected along the three axes, and the normal blends them.
cbuffer Material : register(b0)
{
    float3 ToSun;
    float Tiling;
    float MossLevel;
};
Texture2D RockColour : register(t0); // a: height
Texture2D RockNormal : register(t1);
Texture2D MossColour : register(t2);
Texture2D MossNormal : register(t3);
SamplerState Repeat : register(s0);

float4 Project(Texture2D map, float3 place, float3 weights)
{
    float4 alongX = map.Sample(Repeat, place.yz);
    float4 alongY = map.Sample(Repeat, place.zx);
    float4 alongZ = map.Sample(Repeat, place.xy);
    return alongX * weights.x + alongY * weights.y + alongZ * weights.z;
}

float4 main(float3 world : POSITION0, float3 normal : NORMAL) : SV_Target
{
    float3 n = normalize(normal);
    float3 weights = pow(abs(n), 4.0);
    weights /= weights.x + weights.y + weights.z;
    float3 place = world * Tiling;

    float4 rock = Project(RockColour, place, weights);
    float4 moss = Project(MossColour, place * 3.0, weights);
    float3 rockBump = Project(RockNormal, place, weights).xyz;
    float3 mossBump = Project(MossNormal, place * 3.0, weights).xyz;

    float cover = smoothstep(0.0, 0.2, n.y + moss.a - rock.a - MossLevel);
    float3 bumped = normalize(n + lerp(rockBump, mossBump, cover) * 2.0 - 1.0);
    float3 colour = lerp(rock.rgb, moss.rgb, cover);
    return float4(colour * (0.1 + saturate(dot(bumped, ToSun))), 1.0);
}
