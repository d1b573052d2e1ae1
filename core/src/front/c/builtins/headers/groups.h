// Cooperative groups, and the matrix fragments of `nvcuda::wmma` and rocWMMA.

//: cooperative_groups
namespace cooperative_groups {
// Some lanes of a wave or, with no members, the whole workgroup.
struct thread_group {
    __lane_mask members;
    unsigned size() const { return members ? __popcll(members) : __group_threads(); }
    unsigned num_threads() const { return size(); }
    unsigned thread_rank() const { return members ? __popcll(members & __lanes_below()) : __thread_rank(); }
    void sync() const { if (members) __fence(); else __barrier(); }
};
struct thread_block {
    operator thread_group() const { return {0}; }
    static unsigned size() { return __group_threads(); }
    static unsigned num_threads() { return __group_threads(); }
    static unsigned thread_rank() { return __thread_rank(); }
    static void sync() { __barrier(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
    static dim3 dim_threads() { return blockDim; }
};
template <unsigned Threads = 1024> struct block_tile_memory {};
thread_block this_thread_block(...) { return {}; }
void sync(const auto& group) { group.sync(); }
void wait(const auto& group) { group.sync(); }
unsigned thread_rank(const auto& group) { return group.thread_rank(); }
unsigned group_size(const auto& group) { return group.size(); }
}
//: grid_group this_grid
namespace cooperative_groups {
struct grid_group {
    static bool is_valid() { return true; }
    static unsigned num_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
    static unsigned block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }
    static unsigned size() { return num_blocks() * __group_threads(); }
    static unsigned num_threads() { return size(); }
    static unsigned thread_rank() { return block_rank() * __group_threads() + __thread_rank(); }
    static void sync() { __barrier(); }
    static dim3 group_dim() { return gridDim; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 block_index() { return blockIdx; }
};
grid_group this_grid() { return {}; }
}
//: thread_block_tile tiled_partition
namespace cooperative_groups {
template <unsigned N, class Parent = void> struct thread_block_tile {
    static unsigned first() { return __lane_id() & ~(N - 1); }
    static constexpr unsigned long ones() { return -1ul >> (64 - N); }
    operator thread_group() const { return {N > warpSize ? 0 : ones() << first()}; }
    static constexpr unsigned size() { return N; }
    static constexpr unsigned num_threads() { return N; }
    static unsigned thread_rank() { return __thread_rank() % N; }
    unsigned meta_group_rank() const { return __thread_rank() % parent / N; }
    unsigned meta_group_size() const { return (parent + N - 1) / N; }
    static void sync() { if (N > warpSize) __barrier(); else __fence(); }
    template <class T> static T shfl(T value, int lane) { return __shfl(value, lane, N); }
    template <class T> static T shfl_up(T value, unsigned distance) { return __shfl_up(value, distance, N); }
    template <class T> static T shfl_down(T value, unsigned distance) { return __shfl_down(value, distance, N); }
    template <class T> static T shfl_xor(T value, unsigned flip) { return __shfl_xor(value, flip, N); }
    static __lane_mask ballot(int holds) { return __wave_ballot(holds) >> first() & ones(); }
    static int any(int holds) { return ballot(holds) != 0; }
    static int all(int holds) { return ballot(!holds) == 0; }
    static __lane_mask match_any(auto value) { return __match_any(value) >> first() & ones(); }
    unsigned parent;
};
template <unsigned N, class Parent> thread_block_tile<N> tiled_partition(const Parent& parent) {
    return {parent.size()};
}
thread_group tiled_partition(const auto&, unsigned size) {
    return {-1ul >> (64 - size) << (__lane_id() & ~(size - 1))};
}
}
//: coalesced_group coalesced_threads {binary,labeled}_partition
namespace cooperative_groups {
struct coalesced_group : thread_group {
    int lane_of(unsigned rank) const {
        __lane_mask left = members;
        while (rank--) left &= left - 1;
        return __op_ctz(left);
    }
    unsigned meta_group_rank() const { return 0; }
    unsigned meta_group_size() const { return 1; }
    template <class T> T shfl(T value, unsigned rank) const { return __shuffle(value, lane_of(rank)); }
    template <class T> T shfl_up(T value, unsigned distance) const {
        return shfl(value, thread_rank() - (thread_rank() < distance ? 0 : distance));
    }
    template <class T> T shfl_down(T value, unsigned distance) const {
        return shfl(value, thread_rank() + (thread_rank() + distance < size() ? distance : 0));
    }
    int any(int holds) const { return __any_sync(members, holds); }
    int all(int holds) const { return __all_sync(members, holds); }
    __lane_mask ballot(int holds) const { return __wave_reduce_or(__lane_mask(holds != 0) << thread_rank(), members); }
};
coalesced_group __group_of(__lane_mask members) { coalesced_group group; group.members = members; return group; }
coalesced_group coalesced_threads() { return __group_of(__activemask()); }
coalesced_group labeled_partition(thread_group parent, int label) {
    return __group_of(__match_any_sync(parent.members, label));
}
coalesced_group binary_partition(thread_group parent, bool side) { return labeled_partition(parent, side); }
}
//: reduce {in,ex}clusive_scan
namespace cooperative_groups {
// `less` and `greater` pick an operand here, where the standard library's compare them.
template <class T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { T operator()(T a, T b) const { return a ^ b; } };
template <class Group, class T, class Op = plus<T>> T inclusive_scan(const Group& group, T value, Op op = Op()) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T below = group.shfl_up(value, distance);
        value = group.thread_rank() < distance ? value : T(op(below, value));
    }
    return value;
}
template <class Group, class T, class Op = plus<T>> T exclusive_scan(const Group& group, T value, Op op = Op()) {
    T below = group.shfl_up(inclusive_scan(group, value, op), 1);
    return group.thread_rank() ? below : T();
}
template <class Group, class T, class Op> T reduce(const Group& group, T value, Op op) {
    return group.shfl(inclusive_scan(group, value, op), group.size() - 1);
}
}
//: memcpy_async
namespace cooperative_groups {
template <class Group, class T> void memcpy_async(const Group& group, T* to, const T* from, size_t bytes) {
    for (unsigned at = group.thread_rank(); at < bytes / sizeof(T); at += group.size()) to[at] = from[at];
}
}

//: nvcuda wmma rocwmma
// Neither vendor says which lane holds which element, so each lane holds a run of one row here.
// A fragment has as many registers as on the target.
namespace rocwmma {
struct row_major; struct col_major; struct matrix_a; struct matrix_b; struct accumulator;
enum layout_t { mem_row_major, mem_col_major };
namespace precision { typedef float tf32; }
typedef _Float16 float16_t; typedef __half_class hfloat16_t; typedef __bfloat16_class bfloat16_t;
typedef float float32_t; typedef double float64_t;
template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
    typedef T element_type;
    static constexpr bool is_sum = __is_same(Use, accumulator), is_b = __is_same(Use, matrix_b);
    static constexpr int rows = is_b ? N : M, columns = is_sum ? N : K;
#if defined(__GFX11__)
    static constexpr int num_elements = is_sum ? rows * columns / warpSize : rows * columns / 16;
#elif defined(__AMDGCN__)
    static constexpr int num_elements = rows * columns / warpSize;
#else
    static constexpr int num_elements = !is_sum && __is_same(T, __half_class) ? 16 : rows * columns / warpSize;
#endif
    static constexpr int num_storage_elements = num_elements;
    static constexpr int size() { return num_elements; }
    static constexpr layout_t own_layout = __is_same(Layout, col_major) ? mem_col_major : mem_row_major;
    static unsigned place(int at, unsigned stride, layout_t layout) {
        unsigned first = __lane_id() * num_elements % (rows * columns);
        unsigned row = first / columns + at / columns, column = first % columns + at % columns;
        return (layout == mem_row_major) != is_b ? row * stride + column : column * stride + row;
    }
    T& operator[](int at) { return x[at]; }
    const T& operator[](int at) const { return x[at]; }
    __extended_vector<T, num_elements> x;
};
template <class F, class T> void fill_fragment(F& fragment, T value) { fragment.x = typename F::element_type(value); }
template <class F, class T>
void load_matrix_sync(F& fragment, const T* from, unsigned stride, layout_t layout = F::own_layout) {
#pragma unroll
    for (int at = 0; at < F::num_elements; at++) fragment.x[at] = from[F::place(at, stride, layout)];
}
template <class F, class T>
void store_matrix_sync(T* to, const F& fragment, unsigned stride, layout_t layout = F::own_layout) {
#pragma unroll
    for (int at = 0; at < F::num_elements; at++) to[F::place(at, stride, layout)] = fragment.x[at];
}
void __multiply_add(...) __op("matrix");
void mma_sync(auto& d, const auto& a, const auto& b, const auto& c, bool saturate = false) {
    d.x = __converted<decltype(d.x)>(__multiply_add(a.x, b.x, c.x));
}
void synchronize_workgroup() __op("barrier");
float __float_to_tf32(float) __op("pure");
}
namespace nvcuda { namespace wmma = rocwmma; }
