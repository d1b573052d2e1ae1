// Counts a few categories in a private array that is indexed at run time.
#include <hip/hip_runtime.h>

template <int BINS>
__global__ __launch_bounds__(256) void mode_filter(const unsigned char* labels, unsigned char* out, int w, int h, int radius) {
    const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    int votes[BINS] = {};
    for (int j = max(0, y - radius); j <= min(h - 1, y + radius); j++)
        for (int i = max(0, x - radius); i <= min(w - 1, x + radius); i++) votes[labels[j * w + i] % BINS]++;
    int winner = 0, most = 0;
    for (int b = 0; b < BINS; b++)
        if (votes[b] > most) { most = votes[b]; winner = b; }
    out[y * w + x] = winner;
}
template __global__ void mode_filter<12>(const unsigned char*, unsigned char*, int, int, int);
template __global__ void mode_filter<48>(const unsigned char*, unsigned char*, int, int, int);
