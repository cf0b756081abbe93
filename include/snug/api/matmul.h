/* Matrix products. Include snug/snug.h for these. */
#ifndef SNUG_API_MATMUL_H
#define SNUG_API_MATMUL_H

/* Shapes are as in NumPy's matmul: the last two axes multiply, the axes before them broadcast, and
 * a vector is a row on the left or a column on the right. The compute type is as in an expression:
 * integer products are exact, and the others are as accurate as f32 or f64 on the decoded values.
 * A matrix times its own transpose takes half the work, and is exactly symmetric. */
typedef struct snug_matmul_options {
    snug_run run;
    snug_report *report;           /* filled in on success */
    snug_type type;                /* of a new result; by default the compute type */
    bool transpose_a, transpose_b; /* swap the last two axes; a vector stays as it is */
    /* May round the wider operand to 8 bits, with a scale for each 32 values, as ggml does. A large
     * product on CUDA may round both operands to bf16. */
    bool fast;
    bool allow_partial; /* as in snug_evaluate_options */
    uint64_t reserved[8];
} snug_matmul_options;

snug_status snug_matmul(const snug_tensor *a, const snug_tensor *b,
                        const snug_matmul_options *options, snug_tensor **result);
/* target = alpha * a * b + beta * target. A beta of 0 does not read the target, which may overlap
 * a or b. Integers stay exact if alpha and beta are whole. */
snug_status snug_matmul_into(double alpha, const snug_tensor *a, const snug_tensor *b, double beta,
                             snug_tensor *target, const snug_matmul_options *options);

#endif
