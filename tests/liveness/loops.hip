// Lanes leave this loop at different times, so its counter is theirs once they read it outside.
__global__ void unevenExit(const int* in, int* out) {
    int steps = 0;
#pragma unroll 1
    while (in[steps] != threadIdx.x) steps++;
    int twice = steps * 3;
    out[0] = twice;                     // vgpr: twice
}

__global__ void evenExit(const int* in, int* out, int n) {
    int steps = 0;
#pragma unroll 1
    while (in[steps] != n) steps++;
    int twice = steps * 3;
    out[0] = twice;                     // sgpr: twice
}

// `bias` is read early in the body, and is live all the way round.
__global__ void carried(float* out, int n) {
    float bias = out[threadIdx.x], sum = 0;
    int k = 0;
again:
    sum += bias;
    out[k] = sum;                       // live: out n bias sum k; vgpr: bias sum; sgpr: k
    if (++k < n) goto again;
}

// Set on one path only, and not live above that path.
__global__ void sometimesSet(float* out, int n) {
    float maybe;
    out[threadIdx.x] = 0;               // live: out n
    if (n > 2) maybe = out[n + threadIdx.x];
    __syncthreads();
    out[n] = maybe;                     // live: out n maybe
}
