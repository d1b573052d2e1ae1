// Keeps the 24 smallest keys in order, each with its place. The
// compiler holds every slot's old and new value side by side.

__global__ __launch_bounds__(256) void smallest(
    const int* __restrict__ keys, int2* __restrict__ out, int n)
{
    const size_t i = blockIdx.x * 256 + threadIdx.x;
    int best[24], place[24];
#pragma unroll
    for (int k = 0; k < 24; k++) {
        best[k] = 1 << 30;
        place[k] = -1;
    }
    for (int at = 0; at < n; at++) {
        int key = keys[i * n + at], from = at;
        if (key < best[23]) {
#pragma unroll
            for (int k = 0; k < 24; k++) {
                if (key < best[k]) {
                    const int old = best[k], was = place[k];
                    best[k] = key, place[k] = from;
                    key = old, from = was;
                }
            }
        }
    }
#pragma unroll
    for (int k = 0; k < 24; k++)
        out[i * 24 + k] = make_int2(best[k], place[k]);
}
