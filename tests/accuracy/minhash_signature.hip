// MinHash signatures of documents, all hash functions in one thread.
#include <hip/hip_runtime.h>

template <int HASHES>
__global__ void sign(const unsigned* tokens, const int* starts, const uint2* __restrict__ salts, unsigned* signatures, int documents) {
    const int d = blockIdx.x * blockDim.x + threadIdx.x;
    if (d >= documents) return;
    unsigned least[HASHES];
    for (int k = 0; k < HASHES; k++) least[k] = ~0u;
    for (int i = starts[d]; i < starts[d + 1]; i++)
#pragma unroll
        for (int k = 0; k < HASHES; k++) least[k] = min(least[k], __umulhi(tokens[i] ^ salts[k].x, salts[k].y));
#pragma unroll
    for (int k = 0; k < HASHES; k++) signatures[k * documents + d] = least[k];
}
template __global__ void sign<32>(const unsigned*, const int*, const uint2*, unsigned*, int);
template __global__ void sign<80>(const unsigned*, const int*, const uint2*, unsigned*, int);
