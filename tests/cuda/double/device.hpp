// CUDA's device language, as far as kernels use it, for a host compiler with no headers.
// One thread runs at a time, so an atomic operation is a plain one.
#include "machine.h"

static const emulated_machine *emulator;

// ---- Keywords ----

#define __device__
#define __host__
#define __global__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...) EMULATED_KERNEL
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static __attribute__((section("shared_memory")))
#define always_inline unused // inlining would only slow this compiler
#define threadIdx (emulator->thread)
#define blockIdx (emulator->group)
#define blockDim (emulator->group_size)
#define gridDim (emulator->groups)
#define memcpy __builtin_memcpy
#define memset __builtin_memset

// ---- Entry points, whose arguments must all be pointers ----

#pragma GCC visibility push(hidden)
extern "C" char __start_shared_memory[], __stop_shared_memory[];
#pragma GCC visibility pop
__shared__ __attribute__((used)) char shared_section_is_never_empty[0];

template <int... i> struct numbers_below {};

template <class... Pointee, int... i>
static void spread(void (*kernel)(Pointee *...), void *const *arguments, numbers_below<i...>) {
    kernel((Pointee *)arguments[i]...);
}

template <auto kernel, class... Pointee>
static constexpr emulated_kernel describe_kernel(void (*)(Pointee *...)) {
    const auto run = [](void *const *arguments) {
        spread(kernel, arguments, numbers_below<__integer_pack(int(sizeof...(Pointee)))...>());
    };
    return {sizeof...(Pointee), run, &emulator, __start_shared_memory, __stop_shared_memory};
}

// ---- Faults that the compiler's checks find ----

struct source_place {
    const char *file;
    unsigned line;
};

#define ON_FAULT(check, what)                                                                      \
    extern "C"                                                                                     \
        __attribute__((visibility("hidden"),                                                       \
                       no_sanitize("undefined"))) void __ubsan_handle_##check##_abort(void *place, \
                                                                                      ...) {       \
        emulator->fault(what, ((source_place *)place)->file, ((source_place *)place)->line);       \
    }
ON_FAULT(type_mismatch_v1, "a misaligned address")
ON_FAULT(out_of_bounds, "an index outside its array")
ON_FAULT(shift_out_of_bounds, "a shift by more than the width")
ON_FAULT(divrem_overflow, "a division by zero")

// ---- Vectors, aligned as on a GPU ----

#define VECTORS(name, T)                                                                           \
    struct alignas(2 * sizeof(T)) name##2 {                                                        \
        T x, y;                                                                                    \
    };                                                                                             \
    struct alignas(4 * sizeof(T) < 16 ? 4 * sizeof(T) : 16) name##4 {                              \
        T x, y, z, w;                                                                              \
    };                                                                                             \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                     \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(uint, unsigned)
VECTORS(int, int)
VECTORS(float, float)
VECTORS(double, double)

template <class T> inline T __ldg(const T *address) { return *address; }

// ---- Threads together ----

inline void __syncthreads() { emulator->barrier(); }
inline void __syncwarp(unsigned mask = ~0u) { emulator->pool(mask, 0); }
inline void __threadfence() {}

template <class T> inline T __shfl_sync(unsigned mask, T value, int lane) {
    unsigned long word = 0;
    memcpy(&word, &value, sizeof value);
    memcpy(&value, &emulator->pool(mask, word)[lane % EMULATED_WARP], sizeof value);
    return value;
}

template <class T> inline T __shfl_xor_sync(unsigned mask, T value, int flips) {
    return __shfl_sync(mask, value, threadIdx.x % EMULATED_WARP ^ flips);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
    const unsigned long *votes = emulator->pool(mask, vote != 0);
    unsigned ballot = 0;
    for (int lane = 0; lane < EMULATED_WARP; lane++) ballot |= votes[lane] << lane;
    return ballot;
}

template <class T> inline T min(T a, T b) { return a < b ? a : b; }
template <class T> inline T max(T a, T b) { return a > b ? a : b; }

template <class T, class U> inline T atomicExch(T *word, U x) {
    const T before = *word;
    *word = x;
    return before;
}

#define ATOMIC(name, result)                                                                       \
    template <class T, class U> inline T atomic##name(T *word, U x) {                              \
        return atomicExch(word, result);                                                           \
    }
ATOMIC(Add, *word + x)
ATOMIC(And, *word &x)
ATOMIC(Or, *word | x)
ATOMIC(Xor, *word ^ x)
ATOMIC(Min, min<T>(*word, x))
ATOMIC(Max, max<T>(*word, x))

template <class T, class U, class V> inline T atomicCAS(T *word, U expected, V x) {
    return atomicExch(word, *word == T(expected) ? T(x) : *word);
}

// ---- Integers ----

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long)a * b >> 32; }

inline int __dp4a(int a, int b, int sum) {
    unsigned total = sum;
    for (int i = 0; i < 32; i += 8) total += (signed char)(a >> i) * (signed char)(b >> i);
    return total;
}

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    for (int i = 0; i < 32; i += 8) sum += (a >> i & 255) * (b >> i & 255);
    return sum;
}

inline unsigned __vsadu4(unsigned a, unsigned b) {
    unsigned sum = 0;
    for (int i = 0; i < 32; i += 8) sum += __builtin_abs(int(a >> i & 255) - int(b >> i & 255));
    return sum;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return ((unsigned long)high << 32 | low) >> shift % 32;
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return ((unsigned long)high << 32 | low) << shift % 32 >> 32;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) {
    const unsigned long bytes = (unsigned long)high << 32 | low;
    unsigned chosen = 0;
    for (int i = 0; i < 4; i++) chosen |= (bytes >> 8 * (choices >> 4 * i & 7) & 255) << 8 * i;
    return chosen;
}

// ---- Reals. libm stands in for CUDA's functions, so their errors are not a GPU's. ----

#define OVERLOADS(name, parameters, arguments)                                                     \
    static inline float name##f parameters(float) { return __builtin_##name##f arguments; }        \
    static inline float name parameters(float) { return __builtin_##name##f arguments; }           \
    static inline double name parameters(double) { return __builtin_##name arguments; }
#define ONE(T) (T x)
#define TWO(T) (T x, T y)
#define THREE(T) (T x, T y, T z)
#define UNARY(name) OVERLOADS(name, ONE, (x))
#define BINARY(name)                                                                               \
    OVERLOADS(name, TWO, (x, y))                                                                   \
    template <class T, class U> static inline double name(T x, U y) {                              \
        return __builtin_##name(x, y);                                                             \
    }

// clang-format off
UNARY(fabs) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(rint) UNARY(round) UNARY(nearbyint)
UNARY(sqrt) UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log1p) UNARY(log2) UNARY(log10) UNARY(logb)
UNARY(tgamma) UNARY(lgamma)
BINARY(copysign) BINARY(fmin) BINARY(fmax) BINARY(fmod) BINARY(pow) BINARY(atan2) BINARY(hypot)
BINARY(nextafter) OVERLOADS(fma, THREE, (x, y, z))
    // clang-format on

    static inline int ilogb(double x) {
    return __builtin_ilogb(x);
}
static inline float ldexpf(float x, int power) { return __builtin_ldexpf(x, power); }
static inline float ldexp(float x, int power) { return ldexpf(x, power); }
static inline double ldexp(double x, int power) { return __builtin_ldexp(x, power); }
template <class T> inline bool isnan(T x) { return __builtin_isnan(x); }
template <class T> inline bool isinf(T x) { return __builtin_isinf(x); }
template <class T> inline bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> inline bool signbit(T x) { return __builtin_signbit(x); }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fsqrt_rn(float x) { return sqrt(x); }
inline float __sinf(float x) { return sin(x); }
inline float __cosf(float x) { return cos(x); }

#undef ON_FAULT
#undef VECTORS
#undef ATOMIC
#undef OVERLOADS
#undef ONE
#undef TWO
#undef THREE
#undef UNARY
#undef BINARY
