// The C++ library, and CUDA's own spellings.
#include <cuda_runtime.h>
#include <cuda/std/limits>
#include <cuComplex.h>
#include <thrust/complex.h>
#include <mma.h>
#include <type_traits>

enum class Colour : short { red };
struct Base {};
struct Derived : Base { int x; };

template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0> __device__ int kind(T) { return 1; }
template <class T, typename std::enable_if<std::is_floating_point_v<T>, int>::type = 0> __device__ int kind(T) { return 2; }
template <size_t... I> __device__ size_t total(std::index_sequence<I...>) { return (I + ...); }
template <class T> __device__ int passed_on(T&& x) { return kind(std::forward<T>(x)); }

__global__ void traits(char* failed) {
    using namespace std;
    CHECK(kind(1) == 1 && kind(1.f) == 2 && passed_on(1.0) == 2 && total(make_index_sequence<4>()) == 6);
    CHECK(is_same<int, int>::value && !is_same_v<int, const int> && is_base_of_v<Base, Derived> && true_type());
    CHECK(is_same_v<remove_cv_t<const volatile int>, int> && is_same_v<decay_t<const float&>, float>);
    CHECK(is_same_v<remove_pointer_t<int*>, int> && is_same_v<remove_reference_t<int&&>, int>);
    CHECK(is_same_v<conditional_t<false, int, float>, float> && is_same_v<make_unsigned_t<long long>, unsigned long long>);
    CHECK(is_same_v<underlying_type_t<Colour>, short> && is_same_v<common_type_t<int, double>, double>);
    CHECK(is_same_v<void_t<int>, void> && is_same_v<decltype(declval<Derived>().x), int> && is_same_v<add_pointer<int>::type, int*>);
    CHECK(is_same_v<remove_cvref<const int&>::type, decay<int>::type> && is_same_v<make_signed<unsigned>::type, int>);
    CHECK(is_same_v<type_identity<short>::type, underlying_type<Colour>::type> && is_same_v<remove_extent_t<int[2]>, int>);
    CHECK(is_same_v<__underlying_type(Colour), short> && __is_trivially_copyable(Derived));
    CHECK(CUDART_VERSION >= 12000);
    CHECK(is_unsigned_v<bool> && is_signed_v<float> && !is_arithmetic_v<__half> && is_class_v<float2> && is_pointer_v<int*>);
    CHECK(conjunction_v<true_type, bool_constant<true>> && disjunction_v<false_type, true_type> && negation_v<false_type>);
    CHECK(integral_constant<int, 3>::value == 3 && alignment_of_v<double> == 8 && sizeof(aligned_storage_t<24, 8>) == 24);
    CHECK(numeric_limits<int>::min() == INT_MIN && numeric_limits<uint8_t>::max() == 255 && numeric_limits<long>::digits == 63);
    CHECK(numeric_limits<float>::lowest() == -FLT_MAX && numeric_limits<double>::max() == DBL_MAX);
    CHECK(numeric_limits<float>::min() == FLT_MIN && cuda::std::numeric_limits<double>::epsilon() == DBL_EPSILON);
    CHECK(float(numeric_limits<__half>::max()) == 65504 && numeric_limits<float>::infinity() > FLT_MAX);
    DONE;
}

__global__ void utilities(char* failed) {
    std::pair<int, float> both = std::make_pair(1, 2.f);
    std::array<int, 3> three = {1, 2, 3};
    std::swap(three[0], three[2]);
    int sum = 0;
    for (int each : three) sum = 10 * sum + each;
    CHECK(sum == 321 && both.second == 2 && std::move(sum) == 321 && std::clamp(5, 0, 3) == 3 && three.size() == 3);
    CHECK(std::plus<int>()(1, 2) == 3 && std::minus<>()(1, 2) == -1 && std::multiplies<>()(2, 3) == 6 && std::less<>()(1, 2));
    CHECK(!std::greater<>()(1, 2) && std::equal_to<>()(1, 1) && thrust::minimum<int>()(1, 2) + thrust::maximum<int>()(1, 2) == 3);
    CHECK(std::bit_cast<int>(1.f) == 0x3f800000 && sizeof(std::byte) == 1 && std::uint8_t(256) == 0);
    std::tuple<int, float> found = thrust::make_tuple(4, 5.f);
    float second;
    std::tie(sum, second) = found;
    CHECK(std::get<1>(found) == 5 && sum == 4 && second == 5);
    thrust::complex<float> z(3, 4);
    z *= z;
    CHECK(z.real() == -7 && z.imag() == 24 && abs(z) == 25 && conj(z).imag() == -24 && (2.f * z - 1.f).real() == -15);
    CHECK(z / thrust::complex<float>(3, 4) == thrust::complex<float>(3, 4) && exp(z - z).real() == 1);
    cuDoubleComplex w = make_cuDoubleComplex(1, 3);
    CHECK(cuCreal(cuCdiv(cuCmul(w, w), w)) == 1 && cuCabsf(make_cuComplex(3, 4)) == 5 && CUDART_PI_F == float(M_PI));
    DONE;
}

// The library's names stay free for the user's own.
struct Bounds { int pair, less, min, max; };
__device__ float y0(float a, float b) { return a - b; }
__global__ void own_names(char* failed) {
    int array = 1, complex = 2, plus = 3, fragment = 4, texture = 5, j0 = 6, min = 7, half = 8, byte = 9;
    Bounds own = {1, 2, 3, 9};
    CHECK(array < complex && plus > array && fragment < texture && (half * byte) > j0 && min < half && y0(3, 1) == 2);
    CHECK(own.pair < own.less && own.less > own.pair);
    CHECK(own.min < half && own.max > half);
    DONE;
}

__global__ void fragments(char* failed) {
    using namespace nvcuda;
    __shared__ float tile[256], copy[256];
    tile[threadIdx.x] = threadIdx.x, tile[threadIdx.x + 128] = threadIdx.x + 128;
    __syncthreads();
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    wmma::load_matrix_sync(sums, tile, 16, wmma::mem_row_major);
    for (int at = 0; at < sums.num_elements; at++) sums.x[at] *= 2;
    if (threadIdx.x < warpSize) wmma::store_matrix_sync(copy, sums, 16, wmma::mem_col_major);
    __syncthreads();
    CHECK(copy[1] == 32 && copy[16] == 2 && copy[255] == 510 && sums.num_elements * warpSize == 256);
    wmma::fill_fragment(sums, 1);
    CHECK(sums.x[1] == 1);
    DONE;
}
