// A CUDA kernel of your own, between two of snug's operations, on shared memory and one stream.
//
// snug packs angles into 4-bit codes in memory that this program allocated. The program's kernel
// reads them with snug/array.h and takes their sines with snug/math.h, and snug finds the largest.
// Nothing waits until the answers are checked, and the sines must have the same bits as the host's.
#include <snug/array.h>
#include <snug/math.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

SNUG_ARRAY(headings, SNUG_U4, 8);

constexpr int64_t COUNT = 1 << 20;
constexpr int GROUP = 256;
constexpr int NO_GPU = 77; // the exit status by which a test says that it was skipped

__host__ __device__ static float sine_of(int heading) {
    return snug_sin_f32(static_cast<float>(heading) * 0.39269908f); // sixteenths of a turn
}

__global__ static void take_sines(const headings *packed, float *sines) {
    const int64_t i = blockIdx.x * static_cast<int64_t>(blockDim.x) + threadIdx.x;
    const headings own = packed[i];
    for (int j = 0; j < headings_ELEMENTS; j++)
        sines[i * headings_ELEMENTS + j] = sine_of(headings_get(&own, j));
}

static void stop_if(bool failed, const char *cause) {
    if (!failed) return;
    std::fprintf(stderr, "own_kernel: %s\n", cause);
    std::exit(1);
}

static void check(snug_status status) { stop_if(status != SNUG_OK, snug_error()); }
static void check(cudaError_t error) { stop_if(error != cudaSuccess, cudaGetErrorString(error)); }

// A tensor over memory that came from cudaMalloc.
static snug_tensor *wrap(snug_device *device, void *memory, int64_t bytes, snug_type type) {
    snug_buffer_options options = {};
    options.device = device;
    snug_buffer *buffer;
    snug_layout layout;
    snug_tensor *tensor;
    check(snug_buffer_wrap(memory, bytes, &options, &buffer));
    check(snug_layout_dense(type, 1, &COUNT, &layout));
    check(snug_tensor_view(buffer, &layout, &tensor));
    snug_buffer_release(buffer);
    return tensor;
}

static void pack(snug_device *device, const std::vector<uint8_t> &values, headings *packed) {
    snug_tensor *source, *target = wrap(device, packed, COUNT / 2, SNUG_U4);
    snug_convert_options options = {};
    options.run.device = device;
    check(snug_tensor_wrap_const(values.data(), SNUG_U8, 1, &COUNT, &source));
    check(snug_convert_into(source, target, &options));
    snug_tensor_release(source);
    snug_tensor_release(target);
}

static double largest_of(const snug_tensor *values) {
    const snug_binding binding = {"x", values};
    snug_expr *expression;
    snug_tensor *result;
    double largest;
    check(snug_expr_parse("max(x)", 1, &binding, &expression));
    check(snug_evaluate(expression, nullptr, &result));
    check(snug_get_f64(result, nullptr, &largest));
    snug_expr_release(expression);
    snug_tensor_release(result);
    return largest;
}

static void check_sines(const snug_tensor *sines, const std::vector<uint8_t> &values) {
    snug_tensor *on_host;
    check(snug_move(sines, nullptr, &on_host));
    const float *found = static_cast<const float *>(snug_tensor_data(on_host));
    for (int64_t i = 0; i < COUNT; i++)
        stop_if(snug_f32_bits(found[i]) != snug_f32_bits(sine_of(values[i])), "a sine is wrong");
    snug_tensor_release(on_host);
}

int main() {
    snug_device *device;
    if (snug_device_find("cuda:0", &device) != SNUG_OK) {
        std::printf("skipped: %s\n0 passed, 0 failed, 1 skipped\n", snug_error());
        return NO_GPU;
    }
    std::vector<uint8_t> values(COUNT);
    for (int64_t i = 0; i < COUNT; i++) values[i] = static_cast<uint8_t>((7 * i + i / 16) % 16);

    cudaStream_t stream;
    headings *packed;
    snug_tensor *sines;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(snug_device_use_stream(device, stream));
    check(cudaMalloc(&packed, COUNT / 2));                       // the program's memory
    check(snug_tensor_new(device, SNUG_F32, 1, &COUNT, &sines)); // snug's memory

    pack(device, values, packed);
    take_sines<<<COUNT / headings_ELEMENTS / GROUP, GROUP, 0, stream>>>(
        packed, static_cast<float *>(snug_tensor_data(sines)));
    check(cudaGetLastError());
    stop_if(largest_of(sines) != sine_of(4), "the largest sine is wrong");
    check_sines(sines, values);

    snug_tensor_release(sines);
    check(snug_device_use_stream(device, nullptr));
    check(cudaFree(packed));
    check(cudaStreamDestroy(stream));
    std::printf("%lld sines have the same bits as the host's\n1 passed, 0 failed\n",
                static_cast<long long>(COUNT));
    return 0;
}
