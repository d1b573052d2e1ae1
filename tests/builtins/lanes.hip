// Atomics, shuffles, votes and cooperative groups. Each kernel runs on two waves or more.
#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void atomics(char* failed) {
    int i = 5;
    unsigned u = 2;
    float f = 1;
    CHECK(atomicAdd(&i, 2) == 5 && atomicSub(&i, 10) == 7 && atomicMin(&i, 0) == -3 && atomicMax(&i, 1) == -3 && i == 1);
    CHECK(atomicMin(&u, ~0u) == 2 && atomicInc(&u, 2) == 2 && u == 0 && atomicDec(&u, 9) == 0 && u == 9);
    CHECK(atomicCAS(&i, 0, 8) == 1 && atomicCAS(&i, 1, 6) == 1 && atomicXor(&i, 3) == 6 && atomicExch(&i, 0) == 5);
    CHECK(atomicAdd(&f, 0.5f) == 1 && unsafeAtomicAdd(&f, 1) == 1.5f && f == 2.5f);
    CHECK(__atomic_add_fetch(&i, 3, __ATOMIC_RELAXED) == 3 && __atomic_fetch_or(&i, 4, __ATOMIC_ACQ_REL) == 3);
    int expected = 0;
    CHECK(!__atomic_compare_exchange_n(&i, &expected, 9, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED) && expected == 7);
    __hip_atomic_store(&i, 11, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
    CHECK(__hip_atomic_load(&i, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) == 11);
    float2 pair = {1, 2};
    CHECK(atomicAdd(&pair, make_float2(3, 4)).y == 2 && pair.x == 4 && pair.y == 6);
    DONE;
}

__global__ void waves(char* failed) {
    int id = threadIdx.x, lane = id % warpSize, first = id - lane;
    CHECK(__shfl(id, 3) == first + 3 && __shfl(id, 9, 8) == id / 8 * 8 + 1 && __shfl_xor(id, 1) == (id ^ 1));
    CHECK(__shfl_up(id, 2) == (lane < 2 ? id : id - 2));
    CHECK(__shfl_down_sync(~0ull, id * 0.5, 1, 4) == (id % 4 == 3 ? id : id + 1) * 0.5);
    CHECK(__ballot(lane < 3) == 7 && __any(lane == 5) && !__all(lane > 0) && __all_sync(6, lane > 0));
    CHECK(__popcll(__activemask()) == warpSize && __popcll(__lanemask_lt()) == lane && __lane_id() == lane);
    CHECK(__popcll(__lanemask_gt()) == warpSize - 1 - lane && __builtin_amdgcn_readfirstlane(id) == first);
    CHECK(__match_any_sync(~0ull, lane / 2) == 3ull << (lane & ~1) && __reduce_add_sync(14, lane) == 6);
    CHECK(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) == lane);
    if (lane % 2) CHECK(__ockl_wfred_min_i32(lane) == 1 && __ockl_activelane_u32() == lane / 2);
#ifndef __HIP_PLATFORM_NVIDIA__
    CHECK(__syncthreads_count(id % 4 == 0) == 32 && __syncthreads_or(id == 100) && !__syncthreads_and(id != 100));
#endif
    DONE;
}

__device__ unsigned rank_in(cg::thread_group group) { group.sync(); return group.thread_rank(); }

__global__ void groups(char* failed) {
    unsigned id = threadIdx.x;
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
    cg::sync(block);
    CHECK(block.size() == 128 && block.thread_rank() == id && cg::this_grid().thread_rank() == id);
    CHECK(tile.thread_rank() == id % 16 && tile.meta_group_rank() == id / 16 && tile.meta_group_size() == 8);
    CHECK(tile.shfl(id, 1) == id / 16 * 16 + 1 && tile.ballot(id % 16 == 2) == 4 && !tile.all(id % 16));
    CHECK(rank_in(block) == id && rank_in(tile) == id % 16 && cg::tiled_partition(block, 4).thread_rank() == id % 4);
    CHECK(cg::reduce(tile, 2, cg::plus<int>()) == 32 && cg::reduce(tile, id, cg::less<unsigned>()) == id / 16 * 16);
    CHECK(cg::exclusive_scan(tile, 1u) == id % 16 && cg::inclusive_scan(tile, 1u) == id % 16 + 1);
    if (id % 4 == 1) {
        cg::coalesced_group active = cg::coalesced_threads();
        CHECK(active.size() == warpSize / 4 && active.thread_rank() == id % warpSize / 4);
        CHECK(active.shfl(id, 1) % warpSize == 5 && cg::binary_partition(active, id & 4).size() == warpSize / 8);
    }
    __shared__ unsigned from[128], to[128];
    from[id] = id;
    block.sync();
    cg::memcpy_async(block, to, from, sizeof to);
    cg::wait(block);
    CHECK(to[127 - id] == 127 - id);
    DONE;
}
