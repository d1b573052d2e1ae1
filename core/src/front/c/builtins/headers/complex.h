// Complex numbers: the C interfaces of CUDA and HIP, and the class of `std` and Thrust.

//: {cu,hip}{,Float}Complex
typedef float2 $0;
//: {cu,hip}DoubleComplex
typedef double2 $0;
//: make_{cu,hip}{,Float}Complex
float2 $0(float, float) __op("join");
//: make_{cu,hip}DoubleComplex
double2 $0(double, double) __op("join");
//: {cu,hip}ComplexFloatToDouble
double2 $0(float2) __op("convert");
//: {cu,hip}ComplexDoubleToFloat
float2 $0(double2) __op("convert");
//: __complex_{,f}
typedef double2 __complex_; typedef float2 __complex_f;
//: {cu,hip}Creal{,f}
__real_$2 $0(__complex_$2 z) { return z.x; }
//: {cu,hip}Cimag{,f}
__real_$2 $0(__complex_$2 z) { return z.y; }
//: {cu,hip}Conj{,f}
__complex_$2 $0(__complex_$2 z) { return {z.x, -z.y}; }
//: {cu,hip}C{add,sub}{,f}
__complex_$3 $0(__complex_$3, __complex_$3) __op("$2");
//: {cu,hip}Cmul{,f}
__complex_$2 $0(__complex_$2 a, __complex_$2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
//: {cu,hip}Cfma{,f}
__complex_$2 $0(__complex_$2 a, __complex_$2 b, __complex_$2 c) {
    return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x};
}
//: hipCsqabs{,f}
__real_$1 $0(__complex_$1 z) { return z.x * z.x + z.y * z.y; }
//: hipCabs{,f}
__real_$1 $0(__complex_$1 z) { return sqrt(hipCsqabs$1(z)); }
//: hipCdiv{,f}
__complex_$1 $0(__complex_$1 a, __complex_$1 b) { return hipCmul$1(a, hipConj$1(b)) / hipCsqabs$1(b); }
//: cuCabs{,f}
__real_$1 $0(__complex_$1 z) { return hypot(z.x, z.y); }
//: cuCdiv{,f}
// CUDA scales first, against overflow.
__complex_$1 $0(__complex_$1 a, __complex_$1 b) {
    __real_$1 scale = 1 / (fabs(b.x) + fabs(b.y));
    return hipCdiv$1(a * scale, b * scale);
}

//: complex
namespace std {
template <class T> struct alignas(2 * sizeof(T)) complex {
    typedef T value_type;
    T re, im;
    constexpr complex(T re = T(), T im = T()) : re(re), im(im) {}
    template <class U> constexpr complex(const complex<U>& other) : re(other.re), im(other.im) {}
    constexpr T real() const { return re; }
    constexpr T imag() const { return im; }
    void real(T part) { re = part; }
    void imag(T part) { im = part; }
    template <class U> complex& operator+=(const U& other) { return *this = *this + other; }
    template <class U> complex& operator-=(const U& other) { return *this = *this - other; }
    template <class U> complex& operator*=(const U& other) { return *this = *this * other; }
    template <class U> complex& operator/=(const U& other) { return *this = *this / other; }
    complex operator-() const { return {-re, -im}; }
    complex operator+() const { return *this; }
    friend complex operator+(complex a, complex b) { return {a.re + b.re, a.im + b.im}; }
    friend complex operator-(complex a, complex b) { return {a.re - b.re, a.im - b.im}; }
    friend complex operator*(complex a, complex b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
    friend complex operator/(complex a, complex b) { return a * complex(b.re, -b.im) / (b.re * b.re + b.im * b.im); }
    friend complex operator+(complex a, T b) { return {a.re + b, a.im}; }
    friend complex operator+(T a, complex b) { return b + a; }
    friend complex operator-(complex a, T b) { return {a.re - b, a.im}; }
    friend complex operator*(complex a, T b) { return {a.re * b, a.im * b}; }
    friend complex operator*(T a, complex b) { return b * a; }
    friend complex operator/(complex a, T b) { return {a.re / b, a.im / b}; }
    friend bool operator==(complex a, complex b) { return a.re == b.re && a.im == b.im; }
    friend bool operator!=(complex a, complex b) { return !(a == b); }
};
template <class T> T real(complex<T> z) { return z.re; }
template <class T> T imag(complex<T> z) { return z.im; }
template <class T> T norm(complex<T> z) { return z.re * z.re + z.im * z.im; }
template <class T> T abs(complex<T> z) { return __op_hypot(z.re, z.im); }
template <class T> T arg(complex<T> z) { return __op_atan2(z.im, z.re); }
template <class T> complex<T> conj(complex<T> z) { return {z.re, -z.im}; }
template <class T> complex<T> polar(T size, T angle = T()) { return {size * __op_cos(angle), size * __op_sin(angle)}; }
template <class T> complex<T> exp(complex<T> z) { return polar(__op_exp(z.re), z.im); }
template <class T> complex<T> log(complex<T> z) { return {__op_log(abs(z)), arg(z)}; }
template <class T> complex<T> sqrt(complex<T> z) { return polar(__op_sqrt(abs(z)), arg(z) / 2); }
template <class T, class U> complex<T> pow(complex<T> z, U power) { return exp(log(z) * power); }
template <class T> complex<T> sin(complex<T> z) {
    return {__op_sin(z.re) * __op_cosh(z.im), __op_cos(z.re) * __op_sinh(z.im)};
}
template <class T> complex<T> cos(complex<T> z) {
    return {__op_cos(z.re) * __op_cosh(z.im), -__op_sin(z.re) * __op_sinh(z.im)};
}
}
