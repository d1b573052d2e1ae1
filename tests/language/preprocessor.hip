#include "check.h"

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define TEXT(x) #x
#define FIRST(a, ...) a
#define COUNT(...) FOURTH(__VA_ARGS__ __VA_OPT__(, ) 3, 2, 1, 0)
#define FOURTH(a, b, c, d, ...) d
#define CALL(f, ...) f(1, ##__VA_ARGS__)
#define TWICE(x) (2 * (x))
#define LATER TWICE
#define NOTHING
#define self (self + 1)

#if defined(TWICE) && !defined MISSING && (1 ? 2 : 1 / 0) == 2 && -1 > 0u && 'a' == 97 && !MISSING
#define CHOSEN 1
#elif 1
#error it's not this arm
#endif
#if 0
#if 1
don't read this
#endif
#else
#define NESTED \
    2
#endif

__device__ int add(int a, int b = 10) { return a + b; }

__global__ void macros(int* failed) {
    int JOIN(value, CHOSEN) = 5, JOIN_(value, CHOSEN) = 6, TWICE = 7;
    CHECK(value1 == 5 && valueCHOSEN == 6 && JOIN_(, 3) == 3 && JOIN(1, NOTHING) == 1 && NESTED == 2);
    CHECK(sizeof TEXT(a  +   "b") == 8 && FIRST((1, 2), 3) == 2 && COUNT(a, b) == 2 && COUNT(a) == 1);
    CHECK(CALL(add) == 11 && CALL(add, 2) == 3 && LATER(TWICE(1)) == 4 && TWICE == 7 && __LINE__ == 35);
#undef self
    int self = 1;
#define self (self + 1)
    CHECK(TWICE(self) == 4);
}
