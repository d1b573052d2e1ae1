// A lane in one arm needs nothing of the other. The wave runs both, so scalars are live through both.
__global__ void arms(float* out, const float* in, int scalar) {
    int lane = threadIdx.x;
    float forElse = in[lane];
    if (lane & 1) {
        atomicAdd(out, 1.0f);           // live: out scalar
    } else {
        out[scalar] = forElse;          // live: out scalar forElse
    }
}

// Where the wave goes one way, it does not.
__global__ void uniformArms(float* out, int flag, int scalar) {
    if (flag) {
        atomicAdd(out, 1.0f);           // live: out
    } else {
        out[scalar] = 2;                // live: out scalar
    }
}

__global__ void joins(int* out, int n) {
    int byLane = n, byWave = n;
    if (threadIdx.x & 1) { out[1] = 0; byLane = n / 3; }
    if (n & 1) { out[2] = 0; byWave = n / 5; }
    out[byWave] = byLane;               // vgpr: byLane; sgpr: byWave
}
