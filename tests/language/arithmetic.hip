#include "check.h"

enum Colour { red, green = 5, blue };
enum class Wide : unsigned long long { top = 1ull << 40, next };

__global__ void promotions(int* failed) {
    unsigned char byte = 200;
    int minus = -1;
    CHECK(byte + byte == 400 && ~byte == -201 && sizeof(byte + byte) == 4);
    CHECK(!(minus < 1u) && minus < 1l && minus >> 1 == -1 && unsigned(minus) >> 31 == 1);
    CHECK(-7 / 2 == -3 && -7 % 2 == -1 && (long)minus == -1l && (unsigned long)unsigned(minus) == 0xffffffff);
    byte += 100;
    CHECK(byte == 44 && byte++ == 44 && --byte == 44);
    float third = 1 / 3.f;
    CHECK(third != 1 / 3. && int(-2.7f) == -2 && bool(0.5f) && (minus *= 2.5) == -2);
    CHECK(blue == 6 && sizeof(Wide) == 8 && (unsigned long long)Wide::next == (1ull << 40) + 1);
    CHECK('a' + 1 == 'b' && sizeof("abc") == 4 && "abc"[1] == 'b' && 0x1p4 == 16 && 0b101 == 5);
}

__device__ int bump(int& counter) { return ++counter; }

__global__ void order(int* failed) {
    int n = 0, a = 1, b = 2;
    CHECK((0 && bump(n)) == false && n == 0 && (1 || bump(n)) && n == 0 && (bump(n), bump(n)) == 2);
    int pair[] = {n, bump(n)};
    CHECK(pair[0] == 2 && pair[1] == 3);
    (n > 0 ? a : b) = 7;
    CHECK(a == 7 && b == 2 && (n ? bump(a) : bump(b)) == 8 && b == 2);
    a = b = 3;
    CHECK(a == 3 && ({ int t = a; t * t; }) == 9);
}

__global__ void pointers(int* failed) {
    int grid[2][3] = {1, 2, 3, 4}, *cell = &grid[1][0], (*row)[3] = grid;
    CHECK(*cell == 4 && cell[-1] == 3 && row[1][1] == 0 && 1[row][0] == 4 && sizeof(grid) / sizeof(*grid) == 2);
    *cell++ = 9;
    CHECK(grid[1][0] == 9 && *(cell - 3) == 2);
    float one = 1.f;
    CHECK(reinterpret_cast<unsigned&>(one) == 0x3f800000 && __builtin_bit_cast(int, -0.f) < 0);
    int (*rows)[3] = reinterpret_cast<decltype(rows)>(cell - 1);
    CHECK(rows[0][0] == 9);
    const unsigned char text[] = "ab";
    CHECK(sizeof text == 3 && text[1] == 'b');
}

__device__ int classify(int n) {
    int score = 0;
    switch (n) {
    case 1: score += 1;
    case 2: score += 10; break;
    default: score = -1; break;
    case 4 ... 6: return 100;
    }
    return score;
}

__global__ void control(int* failed) {
    CHECK(classify(1) == 11 && classify(2) == 10 && classify(3) == -1 && classify(5) == 100);
    int sum = 0, values[] = {1, 2, 3, 4};
    for (int& value : values) value *= 2;
    for (auto value : values) {
        if (value == 4) continue;
        sum += value;
    }
    if (int half = sum / 2; half == 1) sum = 0; else if (half == 8) sum = 1; else sum = 2;
    CHECK(sum == 1);
    goto over;
    sum = 5;
over:
    do ++sum; while (sum < 4);
    CHECK(sum == 4);
}
