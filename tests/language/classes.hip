#include "check.h"

struct Vec {
    float x = 1, y = 2;
    Vec() = default;
    __device__ Vec(float x, float y) : x(x), y(y) {}
    __device__ explicit Vec(float both) : Vec(both, both) {}
    __device__ Vec operator+(const Vec& other) const { return {x + other.x, y + other.y}; }
    __device__ Vec& operator*=(float by) { x *= by, y *= by; return *this; }
    __device__ float& operator[](int at) { return at ? y : x; }
    __device__ float operator[](int at) const { return -1; }
    __device__ float dot(Vec other) const;
    friend __device__ Vec operator-(Vec v) { return Vec(-v.x, -v.y); }
    static constexpr int size = 2;
};
__device__ float Vec::dot(Vec other) const { return x * other.x + y * other.y; }

struct Tag {};
struct Named { int id; __device__ int twice() const { return 2 * id; } };
struct Body : Tag, Vec, Named {
    using Vec::Vec;
    __device__ int four_times() { return 2 * twice(); }
};

struct Metres {
    float value;
    __device__ Metres(float value) : value(value) {}
    __device__ operator float() const { return value; }
};
__device__ float length(Metres m) { return m.value; }

__global__ void members(int* failed) {
    Vec a, b(3, 4), c{5};
    const Vec fixed;
    CHECK((a + b).y == 6 && (-c).x == -5 && a.dot(b) == 11 && fixed[0] == -1 && a.size == Vec::size);
    a[1] = 7;
    (a *= 2) *= 2;
    CHECK(a.x == 4 && a.y == 28);
    Body body(8, 9);
    body.id = 3;
    Named* named = &body;
    CHECK(body.y == 9 && body.four_times() == 12 && named->id == 3 && static_cast<Body*>(named)->x == 8);
    CHECK(sizeof(Body) == 12 && length(2) == 2 && Metres(3) * 2 == 6);
    auto [first, second] = b;
    CHECK(first == 3 && second == 4);
}

union Pun { float real; unsigned bits; unsigned char bytes[4]; };
struct Packed { unsigned low : 3, : 2, high : 4; int sign : 2; };
struct Widths { unsigned narrow : 3, full : 32; unsigned long long small : 5, word : 32, wide : 33; };
struct Switches { bool on : 1, off : 1; unsigned char level : 6; };
struct Mixed { char tag; union { int whole; struct { short a, b; }; }; double last; };
#pragma pack(push, 1)
struct Tight { char tag; int value; };
#pragma pack(pop)
#pragma pack(2)
#pragma pack(push)
struct Even { char tag; double value; };
#pragma pack(1)
struct AlsoTight { char tag; alignas(4) int value; };
#pragma pack(pop)
struct AlsoEven { char tag; int value; };
#pragma pack()
struct Loose { char tag; int value __attribute__((packed)); short last; };
struct __attribute__((packed)) Raised { char tag; int value __attribute__((aligned(2))); };
struct alignas(16) Aligned { int x; };
typedef struct Link { struct Link* next; int value; } Link;

__global__ void layout(int* failed) {
    Pun pun = {1.f};
    CHECK(pun.bits == 0x3f800000 && pun.bytes[3] == 0x3f);
    CHECK(sizeof(Even) == 10 && sizeof(AlsoTight) == 5 && sizeof(AlsoEven) == 6 && sizeof(Loose) == 8 && sizeof(Raised) == 6);
    Packed packed = {9, 15, -1};
    packed.high -= 3;
    CHECK(sizeof packed == 4 && packed.low == 1 && packed.high == 12 && packed.sign == -1);
    Mixed mixed = {.whole = 0x20001, .last = 2};
    CHECK(sizeof mixed == 16 && mixed.tag == 0 && mixed.b == 2 && alignof(Aligned) == 16 && sizeof(Aligned[2]) == 32);
    CHECK(sizeof(Tight) == 5 && sizeof(Link) == 16);
    Link tail = {nullptr, 5}, head = (Link){&tail};
    CHECK(head.value == 0 && head.next->value == 5);
}

__device__ int signedness(int) { return -1; }
__device__ int signedness(unsigned) { return 1; }

__global__ void bit_fields(int* failed) {
    Widths w = {1, 1, 1, 1, 1};
    CHECK(w.narrow - 5 < 0 && -w.narrow < 0 && ~w.narrow < 0 && w.small - 5 < 0 && (w.narrow = 2) - 5 < 0);
    CHECK(w.full - 5 > 0 && w.word - 5 == 0xFFFFFFFCu && w.wide - 5 > 0xFFFFFFFFu && sizeof(+w.small) == 4);
    CHECK((w.full ? -1 : w.narrow) < 0 && signedness(w.narrow) == 1 && signedness(+w.narrow) == -1);
    w.narrow /= -1;
    CHECK(w.narrow == 6);
    Switches s = {true, false, 33}, copy = s;
    s.off = 2, s.on = false;
    CHECK(sizeof s == 1 && !s.on && s.off && s.level == 33 && copy.on && !copy.off && copy.level == 33);
}

__device__ void twice(float& x) { x *= 2; }

__global__ void chosen_objects(int* failed) {
    Vec a, b;
    (a.x > 0 ? a : b).y = 5;
    (a.x < 0 ? a : b).operator*=(3);
    twice(a.x > 0 ? b.x : a.x);
    CHECK(a.x == 1 && a.y == 5 && b.x == 6 && b.y == 6);
}

struct Marked {
    int copies = 0, assigned = 0;
    Marked() = default;
    __device__ Marked(const Marked& other) : copies(other.copies + 1), assigned(0) {}
    __device__ Marked(Marked&& other) : copies(other.copies + 10), assigned(0) {}
    __device__ Marked& operator=(const Marked& other) { assigned = other.assigned + 1; return *this; }
    __device__ ~Marked() {}
};
struct Holder { int plain; unsigned bits : 3; Marked one, two[2]; };
struct Heir : Marked { int own; };
struct Stated { Marked part; int own; Stated& operator=(const Stated&) = default; };
__device__ int copies(Holder holder) { return holder.one.copies; }

__global__ void parts_copy_themselves(int* failed) {
    Holder first;
    first.plain = 7, first.bits = 5;
    Holder second = first, moved = static_cast<Holder&&>(first);
    CHECK(second.plain == 7 && second.bits == 5 && second.one.copies == 1 && second.two[1].copies == 1);
    CHECK(moved.one.copies == 10 && copies(second) == 2 && Marked().copies == 0);
    first.plain = 8;
    second = first;
    CHECK(second.plain == 8 && second.one.copies == 1 && second.two[0].assigned == 1);
    Heir heir, other;
    heir.own = 3;
    other = heir;
    Heir third = other;
    CHECK(other.own == 3 && other.assigned == 1 && third.own == 3 && third.copies == 1);
    Stated stated, last;
    stated.own = 4;
    last = stated;
    CHECK(last.own == 4 && last.part.assigned == 1);
}

struct Shape { __device__ virtual int sides() const { return 0; } };
struct Square final : Shape { __device__ int sides() const override { return 4; } };
struct Wedge : Shape { __device__ int sides() const final { return 3; } };

__global__ void known_overriders(int* failed) {
    Shape shape;
    Square square, &same = square;
    Wedge wedge, *pointer = &wedge;
    CHECK(shape.sides() == 0 && same.sides() == 4 && pointer->sides() == 3);
}

struct Counted {
    int& count;
    __device__ Counted(int& count) : count(count) { count += 1; }
    __device__ Counted(const Counted& other) : count(other.count) { count += 10; }
    __device__ ~Counted() { count *= 2; }
};

__global__ void lifetime(int* failed) {
    int count = 0;
    for (int i = 0; i < 1; ++i) {
        Counted first(count), second = first;
        CHECK(count == 11);
        continue;
    }
    CHECK(count == 44);
}

struct Big { int values[200]; };
__device__ Big changed(Big big) { big.values[199] += 1; return big; }

__global__ void large_objects(int* failed) {
    Big zero = {}, one = changed(zero);
    CHECK(zero.values[199] == 0 && one.values[199] == 1);
}

namespace shapes {
struct Square { int side; };
__device__ int area(Square square) { return square.side * square.side; }
inline namespace v1 { constexpr int version = 1; }
}
__device__ int kind(int) { return 1; }
__device__ int kind(double) { return 2; }
__device__ int kind(const int*) { return 3; }
__device__ int kind(int*, int extra = 0) { return 4 + extra; }

__global__ void overloads(int* failed) {
    int n = 0;
    const int* fixed = &n;
    CHECK(kind('a') == 1 && kind(1.f) == 2 && kind(fixed) == 3 && kind(&n) == 4 && kind(&n, 1) == 5);
    CHECK(area(shapes::Square{3}) == 9 && shapes::version == 1);
    int (*chosen)(double) = kind;
    CHECK(chosen(1) == 2);
}
