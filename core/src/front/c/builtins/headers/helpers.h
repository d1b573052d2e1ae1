// What the other headers are written with.

//: __op_{*}
// Any operation, on numbers or vectors, in the type that its arguments have in common.
void $0(...) __op("$1");
//: __extended_vector
template <class T, unsigned N> struct __attribute__((extended_vector)) __extended_vector;
//: __element
template <class T> using __element = decltype(__query(element, T));
//: __exactly
// Keeps a parameter out of deduction, and takes the qualifiers off.
template <class T> using __exactly = decltype(__query(plain, T));
//: __with_elements
// `E`, or a vector of it if `T` is one.
template <class T, class E> using __with_elements = decltype(__query(like, T, E));
//: __{signed,unsigned}_like
template <class T> using $0 = decltype(__query($1_like, T));
//: __bits
template <class To, class From> To __bits(From) __op("bits");
//: __converted
template <class To, class From> To __converted(From) __op("convert");
