// GLSL's samplers, textures and images. Each is a struct with one pointer, which stands for its descriptor.

//: sampler{,Shadow}
enum $0 {};
//: __texel_{,i,u,f16}
typedef $1vec4 $0;
//: __texel_Shadow
typedef float $0;
//: __size
template <int Axes> struct __size { typedef __vector<int, Axes> type; };
template <> struct __size<1> { typedef int type; };
//: __faces_{1D,2D,3D,Cube,2DRect,Buffer,2DMS}
enum { __faces_1D, __faces_2D = 0, __faces_3D = 0, __faces_2DRect = 0, __faces_Buffer = 0, __faces_2DMS = 0, __faces_Cube };
//: {,i,u}{sampler,texture,image}{1D,2D,3D,Cube,2DRect,Buffer,2DMS}{,Array}{,Shadow}
struct $0 {
    const __constant char* descriptor;
    typedef __texel_$1$5 texel;
    typedef __size<__axes_$3 - __faces_$3 + __layers_$4>::type size;
};
//: {,i,u}subpassInput{,MS}
struct $0 { const __constant char* descriptor; typedef __texel_$1 texel; };
//: texture{1D,2D,3D,Cube}
#define $0(...) texture(__VA_ARGS__)
//: texture{1D,2D,3D,Cube}{Lod,Proj,Grad}{,EXT}
#define $0 texture$2

//: texture textureOffset
template <class S> typename S::texel $0(S from, auto at, auto... more) {
    return __image_sample_in_quad<typename S::texel>(from.descriptor, at, __operand(more)...);
}
//: textureLod{,Offset}
template <class S> typename S::texel $0(S from, auto at, float level, auto... offset) {
    return __image_sample<typename S::texel>(from.descriptor, at, __operand(offset)..., level);
}
//: textureGrad{,Offset}
template <class S> typename S::texel $0(S from, auto at, auto... more) {
    return __image_sample<typename S::texel>(from.descriptor, at, __operand(more)...);
}
//: textureProj{,Lod,Grad}{,Offset}
auto $0(auto from, vec2 at, auto... more) { return texture$1$2(from, at.x / at.y, more...); }
auto $0(auto from, vec3 at, auto... more) { return texture$1$2(from, at.xy / at.z, more...); }
auto $0(auto from, vec4 at, auto... more) { return texture$1$2(from, at.xyz / at.w, more...); }
//: __gathered
template <class S> auto __gathered(S from, auto at, auto... more) {
    return __image_gather<__vector<__element<typename S::texel>, 4>>(from.descriptor, at, more...);
}
//: textureGather
auto $0(auto from, auto at, int channel = 0) { return __gathered(from, at, channel); }
auto $0(auto from, auto at, float depth) { return __gathered(from, at, depth, 0); }
//: textureGatherOffset
auto $0(auto from, auto at, ivec2 offset, int channel = 0) { return __gathered(from, at, __operand(offset), channel); }
auto $0(auto from, auto at, float depth, ivec2 offset) { return __gathered(from, at, depth, __operand(offset), 0); }
//: textureGatherOffsets
auto $0(auto from, auto at, ivec2 offsets[4], int channel = 0) {
    auto all = __gathered(from, at, __operand(offsets[0]), channel);
    [[unroll]] for (int i = 1; i < 4; i++) all[i] = __gathered(from, at, __operand(offsets[i]), channel).w;
    return all;
}
//: texelFetch
template <class S> typename S::texel $0(S from, auto at, auto... level) {
    return __image_fetch<typename S::texel>(from.descriptor, at, level...);
}
//: texelFetchOffset
auto $0(auto from, auto at, int level, auto offset) {
    at.xy += offset.xy;
    return texelFetch(from, at, level);
}
//: textureSize imageSize
template <class S> typename S::size $0(S of, ...) { return __image_query<typename S::size>(of.descriptor); }
//: textureQueryLevels textureSamples imageSamples
int $0(auto of) { return __image_query<int>(of.descriptor); }
//: textureQueryLod textureQueryLOD
vec2 $0(auto of, auto at) { return __image_sample_in_quad<vec2>(of.descriptor, at); }
//: subpassLoad
template <class S> typename S::texel $0(S from, auto... number) {
    return __image_fetch<typename S::texel>(from.descriptor, ivec2(gl_FragCoord.xy), number...);
}
//: imageLoad
template <class S> typename S::texel $0(S from, auto... at) {
    return __image_load<typename S::texel>(from.descriptor, at...);
}
//: imageStore
template <class S> void imageStore(S, ...) __op("image_store");
//: __texel_at
template <class S> __element<typename S::texel>& __texel_at(S, auto) __op("texel");
//: imageAtomic{Add,Min,Max,And,Or,Xor,Exchange,CompSwap}
auto $0(auto image, auto at, auto... values) { return atomic$1(__texel_at(image, at), values...); }
