// AES-128 in counter mode with its lookup table in LDS and a key for each thread.
#include <hip/hip_runtime.h>

__global__ __launch_bounds__(256) void aes_ctr(const unsigned* table, const unsigned* schedules, uint4* data, int blocks) {
    __shared__ unsigned t[256];
    t[threadIdx.x] = table[threadIdx.x];
    __syncthreads();
    const unsigned id = blockIdx.x * 256 + threadIdx.x;
    unsigned key[44];
#pragma unroll
    for (int i = 0; i < 44; i++) key[i] = schedules[id * 44 + i];
    auto turn = [](unsigned v, int n) { return v >> n | v << (32 - n); };
    for (int b = 0; b < blocks; b++) {
        unsigned s[4] = {id ^ key[0], key[1], key[2], b ^ key[3]};
#pragma unroll
        for (int r = 1; r <= 10; r++) {
            unsigned n[4];
            for (int c = 0; c < 4; c++)
                n[c] = t[s[c] >> 24] ^ turn(t[s[(c + 1) % 4] >> 16 & 255], 8) ^ turn(t[s[(c + 2) % 4] >> 8 & 255], 16) ^ turn(t[s[(c + 3) % 4] & 255], 24) ^ key[4 * r + c];
            for (int c = 0; c < 4; c++) s[c] = n[c];
        }
        data[id * blocks + b] ^= make_uint4(s[0], s[1], s[2], s[3]);
    }
}
