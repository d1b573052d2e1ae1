// The hopping term of a lattice Dirac operator: SU(3) links times colour vectors.
#include <hip/hip_runtime.h>

template <class T> struct Complex { T re, im; };
template <class T> __device__ void madd(Complex<T>& s, Complex<T> a, Complex<T> b) {
    s.re += a.re * b.re - a.im * b.im;
    s.im += a.re * b.im + a.im * b.re;
}
template <class T>
__global__ __launch_bounds__(128) void hop(const Complex<T>* __restrict__ links, const Complex<T>* __restrict__ in, Complex<T>* __restrict__ out, const int* __restrict__ neighbours, int volume) {
    const int site = blockIdx.x * 128 + threadIdx.x;
    Complex<T> sum[4][3] = {};
    for (int dir = 0; dir < 8; dir++) {
        const int other = neighbours[dir * volume + site];
        Complex<T> u[9];
        for (int i = 0; i < 9; i++) u[i] = links[(dir * 9 + i) * volume + site];
#pragma unroll
        for (int spin = 0; spin < 4; spin++)
            for (int b = 0; b < 3; b++) {
                const Complex<T> v = in[(spin * 3 + b) * volume + other];
                for (int a = 0; a < 3; a++) madd(sum[spin][a], u[3 * a + b], v);
            }
    }
    for (int i = 0; i < 12; i++) out[i * volume + site] = sum[i / 3][i % 3];
}
template __global__ void hop<float>(const Complex<float>*, const Complex<float>*, Complex<float>*, const int*, int);
template __global__ void hop<double>(const Complex<double>*, const Complex<double>*, Complex<double>*, const int*, int);
