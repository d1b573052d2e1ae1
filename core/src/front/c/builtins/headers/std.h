// The parts of the C++ library that kernels use. `std::sqrt` and `std::size_t` are the global ones.

//: std
namespace std {
typedef decltype(nullptr) nullptr_t;
template <class T> constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T max(T a, T b) { return a < b ? b : a; }
}
//: cuda
namespace cuda { namespace std = ::std; }
//: thrust
namespace thrust = std;

//: integral_constant bool_constant {true,false}_type
namespace std {
template <class T, T V> struct integral_constant {
    static constexpr T value = V;
    typedef T value_type;
    typedef integral_constant type;
    constexpr operator T() const { return V; }
    constexpr T operator()() const { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
}
//: is_{same,base_of,convertible}{,_v}
namespace std {
template <class A, class B> constexpr bool is_$1_v = __query(is_$1, A, B);
template <class A, class B> struct is_$1 : bool_constant<is_$1_v<A, B>> {};
}
//: is_{@traits}{,_v}
namespace std {
template <class T> constexpr bool is_$1_v = __query(is_$1, T);
template <class T> struct is_$1 : bool_constant<is_$1_v<T>> {};
}
//: {enable_if,conditional}{,_t}
namespace std {
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool Holds, class T = void> using enable_if_t = typename enable_if<Holds, T>::type;
template <bool, class Yes, class No> struct conditional { typedef Yes type; };
template <class Yes, class No> struct conditional<false, Yes, No> { typedef No type; };
template <bool Holds, class Yes, class No> using conditional_t = typename conditional<Holds, Yes, No>::type;
}
//: void_t
namespace std { template <class...> using void_t = void; }
//: conjunction{,_v} disjunction{,_v} negation{,_v}
namespace std {
template <class... T> constexpr bool conjunction_v = (T::value && ...);
template <class... T> constexpr bool disjunction_v = (T::value || ...);
template <class T> constexpr bool negation_v = !T::value;
template <class... T> struct conjunction : bool_constant<conjunction_v<T...>> {};
template <class... T> struct disjunction : bool_constant<disjunction_v<T...>> {};
template <class T> struct negation : bool_constant<!T::value> {};
}
//: {remove_reference,remove_const,remove_volatile,remove_cv,remove_cvref,remove_pointer,remove_extent}_t
namespace std { template <class T> using $0 = typename $1<T>::type; }
//: {decay,make_signed,make_unsigned,underlying_type,add_const,add_pointer,type_identity}_t
namespace std { template <class T> using $0 = typename $1<T>::type; }
//: remove_{reference,const,volatile,cv,cvref,pointer,extent}
namespace std {
template <class T> struct remove_reference { typedef T type; };
template <class T> struct remove_reference<T&> { typedef T type; };
template <class T> struct remove_reference<T&&> { typedef T type; };
template <class T> struct remove_const { typedef T type; };
template <class T> struct remove_const<const T> { typedef T type; };
template <class T> struct remove_volatile { typedef T type; };
template <class T> struct remove_volatile<volatile T> { typedef T type; };
template <class T> struct remove_cv : remove_const<typename remove_volatile<T>::type> {};
template <class T> struct remove_cvref : remove_cv<typename remove_reference<T>::type> {};
template <class T> struct remove_pointer { typedef T type; };
template <class T> struct remove_pointer<T*> { typedef T type; };
template <class T> struct remove_pointer<T* const> { typedef T type; };
template <class T> struct remove_extent { typedef T type; };
template <class T, size_t N> struct remove_extent<T[N]> { typedef T type; };
}
//: decay add_{const,pointer} type_identity
namespace std {
template <class T> struct decay { typedef __exactly<T> type; };
template <class T> struct add_const { typedef const T type; };
template <class T> struct add_pointer { typedef T* type; };
template <class T> struct type_identity { typedef T type; };
}
//: make_{signed,unsigned}
namespace std { template <class T> struct $0 { typedef __$1_like<T> type; }; }
//: underlying_type
namespace std { template <class T> struct $0 { typedef __element<T> type; }; }
//: common_type{,_t}
namespace std {
template <class A, class B = A> using common_type_t = __exactly<decltype(true ? declval<A>() : declval<B>())>;
template <class A, class B = A> struct common_type { typedef common_type_t<A, B> type; };
}
//: alignment_of{,_v}
namespace std {
template <class T> constexpr size_t alignment_of_v = alignof(T);
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
}
//: aligned_storage{,_t}
namespace std {
template <size_t N, size_t Align = 16> struct aligned_storage {
    struct alignas(Align) type { unsigned char data[N]; };
};
template <size_t N, size_t Align = 16> using aligned_storage_t = typename aligned_storage<N, Align>::type;
}

//: numeric_limits
namespace std {
template <class T, bool = __query(is_integral, T)> struct __limits {
    static constexpr int digits = 8 * sizeof(T) - __query(is_signed, T) - (__is_same(T, bool) ? 7 : 0);
    static constexpr T max() { return __most<T>; }
    static constexpr T min() { return __query(is_signed, T) ? ~max() : 0; }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
};
template <class T> struct __limits<T, false> {
    static constexpr bool is_bfloat = __is_same(T, __bfloat16_class) || __is_same(T, __bf16);
    static constexpr int digits = sizeof(T) == 8 ? 53 : sizeof(T) == 4 ? 24 : is_bfloat ? 8 : 11;
    static constexpr int max_exponent = sizeof(T) == 8 ? 1024 : digits == 11 ? 16 : 128;
    static constexpr int min_exponent = 3 - max_exponent;
    static constexpr T epsilon() { return __builtin_ldexp(1, 1 - digits); }
    static constexpr T max() { return __builtin_ldexp(2 - double(epsilon()), max_exponent - 1); }
    static constexpr T min() { return __builtin_ldexp(1, min_exponent - 1); }
    static constexpr T denorm_min() { return __builtin_ldexp(1, min_exponent - digits); }
    static constexpr T lowest() { return -max(); }
    static constexpr T infinity() { return INFINITY; }
    static constexpr T quiet_NaN() { return NAN; }
    static constexpr T signaling_NaN() { return NAN; }
};
template <class T> struct numeric_limits : __limits<__exactly<T>> {
    static constexpr bool is_specialized = true, is_integer = __query(is_integral, T), is_exact = is_integer;
    static constexpr bool is_signed = __query(is_signed, T) || !is_integer;
    static constexpr bool has_infinity = !is_integer, has_quiet_NaN = !is_integer, is_iec559 = !is_integer;
    static constexpr int radix = 2;
};
}

//: declval
namespace std { template <class T> T&& declval(); }
//: move
namespace std {
    template <class T> constexpr remove_reference_t<T>&& move(T&& x) { return (remove_reference_t<T>&&)x; }
}
//: forward
namespace std { template <class T> constexpr T&& forward(remove_reference_t<T>& x) { return (T&&)x; } }
//: swap
namespace std { template <class T> constexpr void swap(T& a, T& b) { T kept = a; a = b; b = kept; } }
//: clamp
namespace std {
    template <class T> constexpr T clamp(T x, T low, T high) { return x < low ? low : high < x ? high : x; }
}
//: bit_cast
namespace std { template <class To, class From> To bit_cast(From) __op("bits"); }
//: byte
namespace std { enum class byte : unsigned char {}; }
//: {integer,index}_sequence make_{integer,index}_sequence
namespace std {
template <class T, T... I> struct integer_sequence { static constexpr size_t size() { return sizeof...(I); } };
template <class T, size_t N, T... I> struct __counted : __counted<T, N - 1, T(N - 1), I...> {};
template <class T, T... I> struct __counted<T, 0, I...> { typedef integer_sequence<T, I...> type; };
template <class T, T N> using make_integer_sequence = typename __counted<T, N>::type;
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
}
//: pair make_pair
namespace std {
template <class A, class B> struct pair {
    A first;
    B second;
    constexpr pair() : first(), second() {}
    constexpr pair(const A& first, const B& second) : first(first), second(second) {}
    template <class C, class D> constexpr pair(const pair<C, D>& other) : first(other.first), second(other.second) {}
};
template <class A, class B> constexpr pair<A, B> make_pair(A first, B second) { return {first, second}; }
}
//: tuple make_tuple tie
namespace std {
// Up to six members, so that each is a plain field.
struct __absent {};
template <class A = __absent, class B = __absent, class C = __absent, class D = __absent, class E = __absent,
          class F = __absent>
struct tuple {
    A a; B b; C c; D d; E e; F f;
    constexpr tuple(A a = A(), B b = B(), C c = C(), D d = D(), E e = E(), F f = F())
        : a(a), b(b), c(c), d(d), e(e), f(f) {}
    template <class... T> tuple& operator=(const tuple<T...>& other) {
        a = other.a, b = other.b, c = other.c, d = other.d, e = other.e, f = other.f;
        return *this;
    }
};
template <class... T> constexpr tuple<T...> make_tuple(T... members) { return tuple<T...>(members...); }
template <class... T> constexpr tuple<T&...> tie(T&... members) { return tuple<T&...>(members...); }
template <size_t I, class Tuple> constexpr auto& get(Tuple&& all) {
    if constexpr (I == 0) return all.a;
    else if constexpr (I == 1) return all.b;
    else if constexpr (I == 2) return all.c;
    else if constexpr (I == 3) return all.d;
    else if constexpr (I == 4) return all.e;
    else return all.f;
}
}
//: array
namespace std {
template <class T, size_t N> struct array {
    typedef T value_type;
    T elements[N];
    static constexpr size_t size() { return N; }
    constexpr T& operator[](size_t at) { return elements[at]; }
    constexpr const T& operator[](size_t at) const { return elements[at]; }
    constexpr T& at(size_t at) { return elements[at]; }
    constexpr T* data() { return elements; }
    constexpr const T* data() const { return elements; }
    constexpr T* begin() { return elements; }
    constexpr const T* begin() const { return elements; }
    constexpr T* end() { return elements + N; }
    constexpr const T* end() const { return elements + N; }
    constexpr T& front() { return elements[0]; }
    constexpr T& back() { return elements[N - 1]; }
    constexpr void fill(const T& value) { for (size_t at = 0; at < N; at++) elements[at] = value; }
};
}
//: plus minus multiplies less greater equal_to minimum maximum
namespace std {
template <class T = void> struct plus { constexpr auto operator()(auto a, auto b) const { return a + b; } };
template <class T = void> struct minus { constexpr auto operator()(auto a, auto b) const { return a - b; } };
template <class T = void> struct multiplies { constexpr auto operator()(auto a, auto b) const { return a * b; } };
template <class T = void> struct less { constexpr bool operator()(auto a, auto b) const { return a < b; } };
template <class T = void> struct greater { constexpr bool operator()(auto a, auto b) const { return a > b; } };
template <class T = void> struct equal_to { constexpr bool operator()(auto a, auto b) const { return a == b; } };
template <class T = void> struct minimum { constexpr auto operator()(auto a, auto b) const { return a < b ? a : b; } };
template <class T = void> struct maximum { constexpr auto operator()(auto a, auto b) const { return a < b ? b : a; } };
}
