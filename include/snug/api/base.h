/* Errors, types and devices. Include snug/snug.h for these. */
#ifndef SNUG_API_BASE_H
#define SNUG_API_BASE_H

/* ---- Errors -------------------------------------------------------------------------------- */

typedef enum snug_status {
    SNUG_OK = 0,
    SNUG_ERROR_ARGUMENT = 1,    /* a null pointer, an unknown name, a bad option */
    SNUG_ERROR_SHAPE = 2,       /* shapes that do not agree, or that overflow */
    SNUG_ERROR_BOUNDS = 3,      /* a view or a position outside its data */
    SNUG_ERROR_READ_ONLY = 4,   /* a write to a read-only tensor */
    SNUG_ERROR_VALUE = 5,       /* a value that the type cannot hold */
    SNUG_ERROR_MEMORY = 6,      /* an allocation failed */
    SNUG_ERROR_IO = 7,          /* the system could not read or write a file */
    SNUG_ERROR_FORMAT = 8,      /* a truncated or inconsistent file */
    SNUG_ERROR_UNSUPPORTED = 9, /* valid, but past what snug or the file format offers */
    SNUG_ERROR_DEVICE = 10,     /* a device is absent or failed */
    SNUG_CANCELLED = 11,        /* the progress callback asked to stop */
    SNUG_ERROR_OVERFLOW = 12,   /* integer arithmetic overflowed, or divided by zero */
    SNUG_ERROR_SYNTAX = 13,     /* text that is not an expression */
    SNUG_STATUS_LIMIT = 255     /* every status, present or future, is below this */
} snug_status;

/* The cause of the failure that this thread has just been told of. Its next call that can fail may
 * replace the text, even if that call succeeds. */
const char *snug_error(void);

/* ---- Types --------------------------------------------------------------------------------- */

/* Integers exist at every width: u1 to u32, i2 to i32, u64 and i64. */
#define SNUG_UINT(bits) ((snug_type)(bits))
#define SNUG_INT(bits) ((snug_type)(64 + (bits)))

typedef enum snug_type {
    SNUG_NO_TYPE = 0,
    SNUG_U1 = 1,
    SNUG_U2 = 2,
    SNUG_U4 = 4,
    SNUG_U8 = 8,
    SNUG_U16 = 16,
    SNUG_U32 = 32,
    SNUG_U64 = 64,
    SNUG_I2 = 66,
    SNUG_I4 = 68,
    SNUG_I8 = 72,
    SNUG_I16 = 80,
    SNUG_I32 = 96,
    SNUG_I64 = 128,
    SNUG_BOOL = 129, /* one byte; any code but 0 is true */
    SNUG_F16 = 130,
    SNUG_BF16 = 131,
    SNUG_F32 = 132,
    SNUG_F64 = 133,
    SNUG_E2M1 = 134,
    SNUG_E2M3 = 135,
    SNUG_E3M2 = 136,
    SNUG_E4M3FN = 137,
    SNUG_E5M2 = 138,
    SNUG_E8M0 = 139,
    /* ggml's blocks. Those from NVFP4 on can be read but not encoded. */
    SNUG_Q8_0 = 160,
    SNUG_Q4_0 = 161,
    SNUG_Q4_1 = 162,
    SNUG_Q5_0 = 163,
    SNUG_Q5_1 = 164,
    SNUG_MXFP4 = 165,
    SNUG_NVFP4 = 166,
    SNUG_Q4_K = 167,
    SNUG_Q5_K = 168,
    SNUG_Q6_K = 169,
    SNUG_TYPE_LIMIT = 255 /* every type, present or future, is below this */
} snug_type;

typedef enum snug_kind {
    SNUG_KIND_BOOL = 1,
    SNUG_KIND_UNSIGNED = 2,
    SNUG_KIND_SIGNED = 3,
    SNUG_KIND_FLOAT = 4,
    SNUG_KIND_BLOCK = 5,
    SNUG_KIND_LIMIT = 255 /* every kind, present or future, is below this */
} snug_kind;

typedef struct snug_type_info {
    const char *name; /* "u4", "bf16" */
    snug_kind kind;
    int bits;               /* of an element or, for a block type, of a block */
    int block_length;       /* elements in a block; 1 for the other types */
    double lowest, highest; /* the finite range, rounded to the nearest double */
    bool has_nan;
    bool can_encode;
} snug_type_info;

/* NULL if there is no such type. */
const snug_type_info *snug_type_describe(snug_type type);
snug_status snug_type_find(const char *name, snug_type *type);

/* ---- Devices and long calls ---------------------------------------------------------------- */

/* Devices last as long as the process. As an argument, NULL is the CPU. A device that snug gives
 * is never NULL: the CPU is the one that snug_device_find calls "cpu". */
typedef struct snug_device_info {
    const char *name;        /* "cpu", "cuda:0" */
    const char *description; /* what it is or, if it is unavailable, why */
    bool available;
} snug_device_info;

/* Lists devices and unavailable back ends: positions count from 0, and NULL follows the last. */
const snug_device_info *snug_device_list(int64_t position);
/* `name` is cpu, auto, cuda[:N] or opencl[:N]. */
snug_status snug_device_find(const char *name, snug_device **device);
const snug_device_info *snug_device_describe(const snug_device *device);
/* Bytes in buffers that snug allocated on the device and has not yet freed. */
int64_t snug_device_live_bytes(const snug_device *device);

/* A GPU's work is queued, and a call waits only for what it must know or bring back. This waits
 * for the rest, and reports a failure in it. */
snug_status snug_device_wait(snug_device *device);
/* Gives the driver back the freed memory that a GPU keeps for reuse. */
snug_status snug_device_trim(snug_device *device);
/* Queues a CUDA device's later work on the caller's cudaStream_t, after the work so far. NULL
 * returns to snug's own stream. The stream must live until then. */
snug_status snug_device_use_stream(snug_device *device, void *stream);
/* The cudaStream_t in use; NULL for any other kind of device. */
void *snug_device_stream(snug_device *device);

/* Told the share of the work that is done, from 0 to 1, on the calling thread and about 20 times
 * a second. Returning false cancels the call. It must return: no longjmp, no exception. */
typedef bool (*snug_progress)(void *context, double done);

/* How a long call runs. Results do not depend on the threads, but for the last bits of a product
 * that OpenBLAS computes. */
typedef struct snug_run {
    /* NULL: where the operands are, which must be one device. Naming a GPU sends it the operands
     * that are on the host, and new results stay on it. */
    snug_device *device;
    snug_progress progress;
    void *progress_context;
    int threads; /* 0: one for each CPU that the process may use; at most 256 are used */
    uint64_t reserved[4];
} snug_run;

#endif
