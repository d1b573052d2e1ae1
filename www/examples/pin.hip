// Keeps the 24 nearest points in order. The compiler holds old
// and new values of the slots side by side. Pins stop that: with
// ROCm 6.3.3 they take it from 96 VGPRs to 76. The prediction
// can miss this, so compile before you keep a pin.

__device__ void insert(int* best, int* place, int gap, int at)
{
    if (gap >= best[23]) return;
#pragma unroll
    for (int k = 0; k < 24; k++) {
        if (gap < best[k]) {
            const int old = best[k], was = place[k];
            best[k] = gap, place[k] = at;
            gap = old, at = was;
        }
    }
}

__global__ __launch_bounds__(256) void nearest(
    const int* points, int count, int* gaps, int* places)
{
    const int i = blockIdx.x * 256 + threadIdx.x;
    const int own = points[i];
    int best[24], place[24];
    for (int k = 0; k < 24; k++) best[k] = 1 << 30, place[k] = -1;
    for (int at = 0; at < count; at++) {
        insert(best, place, abs(points[at] - own), at);
    }
    for (int k = 0; k < 24; k++) {
        gaps[i * 24 + k] = best[k];
        places[i * 24 + k] = place[k];
    }
}
