// HLSL's textures and buffers. Each is a struct with one pointer, to its descriptor or to its data.

//: Sampler{,Comparison}State sampler
enum $0 {};
//: ConstantBuffer TextureBuffer
template <class T> using $0 = const T;

//: __heap
// What it holds has the type of the variable that takes it.
struct __heap_entry {
    const __constant char* descriptor;
    template <class Resource> operator Resource() { return *(Resource*)&descriptor; }
};
struct __heap {
    const __constant char* descriptors;
    __heap_entry operator[](uint at) { __heap_entry entry; entry.descriptor = descriptors + 32 * at; return entry; }
};
//: {Resource,Sampler}DescriptorHeap
__heap $0;
//: RayDesc
struct $0 { float3 Origin; float TMin; float3 Direction; float TMax; };

//: __image
template <class T, int Axes> struct __image {
    const __constant char* descriptor;
    void GetDimensions(out auto x) { x = __image_query<uint>(descriptor); }
    void GetDimensions(out auto x, out auto y) { uint2 all = __image_query<uint2>(descriptor); x = all.x; y = all.y; }
    void GetDimensions(out auto x, out auto y, out auto z) {
        uint3 all = __image_query<uint3>(descriptor);
        x = all.x; y = all.y; z = all.z;
    }
    void GetDimensions(uint level, out auto x, out auto y, out auto z) { GetDimensions(x, y, z); }
    void GetDimensions(uint level, out auto x, out auto y, out auto z, out auto levels) {
        GetDimensions(x, y, z);
        GetDimensions(levels);
    }
};
//: __texture
#define __GATHER(name, channel) \
    __vector<__element<T>, 4> Gather##name(SamplerState, Place at, auto... offset) { \
        return __image_gather<__vector<__element<T>, 4>>(this->descriptor, at, __operand(int2(offset))..., channel); \
    } \
    float4 GatherCmp##name(SamplerComparisonState, Place at, float depth, auto... offset) { \
        return __image_gather<float4>(this->descriptor, at, depth, __operand(int2(offset))..., channel); \
    }
template <class T, int Axes> struct __texture : __image<T, Axes> {
    typedef __vector<float, Axes> Place;
    const T& operator[](__vector<int, Axes>) __op("texel");
    T Load(__vector<int, Axes + 1> at) { return __image_fetch<T>(this->descriptor, at); }
    T Load(__vector<int, Axes + 1> at, auto offset) { at.xy += int2(offset); return Load(at); }
    T Sample(SamplerState, Place at, auto... more) {
        return __image_sample_in_quad<T>(this->descriptor, at, __operand(more)...);
    }
    T SampleBias(SamplerState with, Place at, float bias, auto... more) { return Sample(with, at, more..., bias); }
    T SampleLevel(SamplerState, Place at, float level, auto... offset) {
        return __image_sample<T>(this->descriptor, at, __operand(offset)..., level);
    }
    T SampleGrad(SamplerState, Place at, auto... more) {
        return __image_sample<T>(this->descriptor, at, __operand(more)...);
    }
    float SampleCmp(SamplerComparisonState, Place at, float depth, auto... more) {
        return __image_sample_in_quad<float>(this->descriptor, at, depth, __operand(more)...);
    }
    float SampleCmpLevel(SamplerComparisonState, Place at, float depth, float level, auto... offset) {
        return __image_sample<float>(this->descriptor, at, depth, __operand(offset)..., level);
    }
    float SampleCmpLevelZero(SamplerComparisonState with, Place at, float depth, auto... offset) {
        return SampleCmpLevel(with, at, depth, 0, offset...);
    }
    float CalculateLevelOfDetail(SamplerState, auto at) { return __image_sample_in_quad<float>(this->descriptor, at); }
    float CalculateLevelOfDetailUnclamped(SamplerState with, auto at) { return CalculateLevelOfDetail(with, at); }
    __GATHER(, 0) __GATHER(Red, 0) __GATHER(Green, 1) __GATHER(Blue, 2) __GATHER(Alpha, 3)
};
//: Texture{1D,2D,3D,Cube}{,Array}
template <class T = float4> struct $0 : __texture<T, __axes_$1 + __layers_$2> {};
//: Texture2DMS{,Array}
template <class T = float4, int Samples = 0> struct $0 : __image<T, 2> {
    const T& operator[](__vector<int, 2 + __layers_$1>) __op("texel");
    T Load(__vector<int, 2 + __layers_$1> at, int number, ...) { return __image_fetch<T>(this->descriptor, at, number); }
};
//: Buffer
template <class T = float4> struct Buffer : __image<T, 1> {
    const T& operator[](uint) __op("texel");
    T Load(uint at) { return (*this)[at]; }
};
//: {RW,RasterizerOrdered}{Texture,}{1D,2D,3D,Buffer}{,Array}
template <class T = float4> struct $0 : __image<T, __axes_$3 + __layers_$4> {
    T& operator[](__vector<int, __axes_$3 + __layers_$4>) __op("texel");
    T Load(auto at) { return (*this)[at]; }
};
//: SubpassInput{,MS}
template <class T = float4> struct $0 : __image<T, 2> {
    T SubpassLoad(auto... number) { return __image_fetch<T>(this->descriptor, int2(__pixel.xy), number...); }
};
//: __pixel
const float4 __pixel __op("input");

//: __bytes_of
uint __bytes_of(auto*) __op("for_the_wave");
//: __structured
template <class T> struct __structured {
    T* data;
    T& operator[](uint at) { return data[at]; }
    __exactly<T> Load(uint at) { return data[at]; }
    void GetDimensions(out uint count, out uint stride) { count = __bytes_of(data) / sizeof(T); stride = sizeof(T); }
    // The counter is taken to lie just before the data.
    uint IncrementCounter() { return __atomic_Add((__global uint*)data - 1, 1); }
    uint DecrementCounter() { return __atomic_Add((__global uint*)data - 1, -1) - 1; }
    void Append(__exactly<T> value) { data[IncrementCounter()] = value; }
    __exactly<T> Consume() { return data[DecrementCounter()]; }
};
//: StructuredBuffer
template <class T> struct $0 : __structured<const __constant T> {};
//: {RW,RasterizerOrdered,Append,Consume}StructuredBuffer
template <class T> struct $0 : __structured<__global T> {};
//: __addressed
#define __WORDS(count, Words) \
    Words Load##count(uint at) { return Load<Words>(at); } \
    void Store##count(uint at, Words value) { Store<Words>(at, value); }
#define __INTERLOCKED(name) \
    void Interlocked##name(uint at, uint value) { __atomic_##name(word(at), value); } \
    void Interlocked##name(uint at, uint value, out uint old) { old = __atomic_##name(word(at), value); } \
    void Interlocked##name##64(uint at, uint64_t value) { __atomic_##name((__global uint64_t*)word(at), value); } \
    void Interlocked##name##64(uint at, uint64_t value, out uint64_t old) { \
        old = __atomic_##name((__global uint64_t*)word(at), value); \
    }
template <class Byte> struct __addressed {
    Byte* data;
    __global uint* word(uint at) { return (__global uint*)(data + at); }
    template <class T = uint> T Load(uint at) { return *(__like_pointee<Byte, T>*)(data + at); }
    template <class T> void Store(uint at, T value) { *(__global T*)(data + at) = value; }
    void GetDimensions(out uint bytes) { bytes = __bytes_of(data); }
    __WORDS(2, uint2) __WORDS(3, uint3) __WORDS(4, uint4)
    __INTERLOCKED(Add) __INTERLOCKED(Min) __INTERLOCKED(Max) __INTERLOCKED(And) __INTERLOCKED(Or) __INTERLOCKED(Xor)
    __INTERLOCKED(Exchange)
    void InterlockedCompareStore(uint at, uint expected, uint value) { __atomic_swap_if(word(at), expected, value); }
    void InterlockedCompareExchange(uint at, uint expected, uint value, out uint old) {
        old = __atomic_swap_if(word(at), expected, value);
    }
};
//: __like_pointee
template <class Byte, class T> struct __in_space_of { typedef __global T type; };
template <class T> struct __in_space_of<const __constant char, T> { typedef const __constant T type; };
template <class Byte, class T> using __like_pointee = typename __in_space_of<Byte, T>::type;
//: ByteAddressBuffer
struct $0 : __addressed<const __constant char> {};
//: {RW,RasterizerOrdered}ByteAddressBuffer
struct $0 : __addressed<__global char> {};
