// Probes an open-addressed hash table and appends the matches.
#include <hip/hip_runtime.h>

struct Slot { unsigned long long key; int row; };

__global__ void probe(const Slot* table, unsigned long long slots, const unsigned long long* keys, int2* pairs, int* found, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        const unsigned long long key = keys[i];
        unsigned long long h = (key ^ key >> 33) * 0xff51afd7ed558ccdull;
        for (h = (h ^ h >> 33) % slots; table[h].key; h = h + 1 == slots ? 0 : h + 1)
            if (table[h].key == key) pairs[atomicAdd(found, 1)] = make_int2(i, table[h].row);
    }
}
