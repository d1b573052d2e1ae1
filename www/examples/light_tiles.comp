// Each workgroup finds the lights that reach its tile of the screen, and then shades the tile with them.
#version 460
#define TILE 16
#define MOST_LIGHTS 128
layout(local_size_x = TILE, local_size_y = TILE) in;

struct Light {
    vec3 position;
    float radius;
    vec3 colour;
    float shadowLayer;
    mat4 toShadow;
};
layout(binding = 0) readonly buffer Lights { Light lights[]; };
layout(binding = 1) uniform sampler2D positions;
layout(binding = 2) uniform sampler2D normals; // w: gloss
layout(binding = 3) uniform sampler2D albedos;
layout(binding = 4) uniform sampler2DArrayShadow shadows;
layout(binding = 5, rgba16f) uniform writeonly image2D lit;
layout(push_constant) uniform View { vec3 eye; uint lightCount; float tileRadius; } view;

shared uint near[MOST_LIGHTS];
shared uint nearCount;

float visibility(Light light, vec3 position) {
    vec4 clip = light.toShadow * vec4(position, 1.0);
    vec3 place = clip.xyz / clip.w;
    float sum = 0.0;
    for (int tap = 0; tap < 9; tap++) {
        vec2 offset = vec2(tap % 3 - 1, tap / 3 - 1) / 1024.0;
        sum += texture(shadows, vec4(place.xy + offset, light.shadowLayer, place.z));
    }
    return sum / 9.0;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec3 position = texelFetch(positions, pixel, 0).xyz;
    vec4 normal = texelFetch(normals, pixel, 0);
    vec3 albedo = texelFetch(albedos, pixel, 0).rgb;

    if (gl_LocalInvocationIndex == 0) nearCount = 0;
    barrier();
    vec3 centre = texelFetch(positions, ivec2(gl_WorkGroupID.xy) * TILE + TILE / 2, 0).xyz;
    for (uint i = gl_LocalInvocationIndex; i < view.lightCount; i += TILE * TILE) {
        if (distance(lights[i].position, centre) > lights[i].radius + view.tileRadius) continue;
        uint slot = atomicAdd(nearCount, 1u);
        if (slot < MOST_LIGHTS) near[slot] = i;
    }
    barrier();

    vec3 toEye = normalize(view.eye - position), colour = vec3(0.0);
    for (uint i = 0; i < min(nearCount, MOST_LIGHTS); i++) {
        Light light = lights[near[i]];
        vec3 toLight = normalize(light.position - position);
        float fade = clamp(1.0 - distance(light.position, position) / light.radius, 0.0, 1.0);
        float shine = pow(max(dot(normal.xyz, normalize(toLight + toEye)), 0.0), normal.w);
        vec3 reflected = albedo * max(dot(normal.xyz, toLight), 0.0) + shine;
        colour += reflected * light.colour * fade * visibility(light, position);
    }
    imageStore(lit, pixel, vec4(colour, 1.0));
}
