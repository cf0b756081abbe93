/* The genetic relationship matrix of a PLINK file, with the genotypes kept in 2 bits throughout.
 *
 * It is Z Z^T, where Z is each variant standardised. Standardising is a scale and an offset for
 * each column, so Z is the file's own codes under another mapping. */
#include <snug/snug.h>
#include <stdio.h>
#include <stdlib.h>

static void check(snug_status status) {
    if (status == SNUG_OK) return;
    fprintf(stderr, "relatedness: %s\n", snug_error());
    exit(1);
}

/* The value of an expression in `x`. */
static snug_tensor *evaluate(const char *text, const snug_tensor *x) {
    snug_expr *expr;
    snug_tensor *value;
    check(snug_expr_parse(text, 1, &(snug_binding){"x", x}, &expr));
    check(snug_evaluate(expr, NULL, &value));
    snug_expr_release(expr);
    return value;
}

/* The variants that most samples have, and whose rarer allele is above 1 in 100. */
static snug_tensor *usable_variants(const snug_tensor *genotypes) {
    snug_tensor *is_usable = evaluate(
        "mean(is_na(x), axis=0) < 0.05 & abs(nanmean(x, axis=0) / 2 - 0.5) < 0.49", genotypes);
    snug_tensor *usable;
    check(snug_gather_where(genotypes, 1, is_usable, NULL, &usable));
    snug_tensor_release(is_usable);
    return usable;
}

/* (genotype - 2 p) / sqrt(2 p (1 - p)), for a variant of frequency p; 0 where it is missing. */
static snug_tensor *standardised(const snug_tensor *genotypes) {
    snug_tensor *frequencies = evaluate("nanmean(x, axis=0) / 2", genotypes);
    snug_tensor *scale = evaluate("1 / sqrt(2 * x * (1 - x))", frequencies);
    snug_tensor *offset = evaluate("-sqrt(2 * x / (1 - x))", frequencies);

    snug_mapping mapping = *snug_tensor_mapping(genotypes); /* its table and its missing code */
    mapping.scale = scale;
    mapping.offset = offset;
    mapping.group[1] = 1;
    mapping.has_fill = true;
    mapping.fill = 0;
    snug_tensor *view;
    check(snug_map(genotypes, &mapping, &view));
    snug_tensor_release(frequencies);
    snug_tensor_release(scale);
    snug_tensor_release(offset);
    return view;
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: relatedness COHORT.bed OUT\n", stderr), 2;
    snug_tensor *genotypes, *matrix;
    check(snug_load(argv[1], NULL, &genotypes));
    const snug_layout *all = snug_tensor_layout(genotypes);
    if (all->type != SNUG_U2 || all->rank != 2 || !snug_tensor_mapping(genotypes)) {
        fprintf(stderr, "relatedness: %s does not hold genotypes\n", argv[1]);
        exit(1);
    }
    snug_tensor *usable = usable_variants(genotypes);
    const int64_t samples = all->shape[0], variants = snug_tensor_layout(usable)->shape[1];
    printf("%lld of %lld variants are usable\n", (long long)variants, (long long)all->shape[1]);
    if (variants == 0) exit(1);

    snug_tensor *z = standardised(usable);
    check(snug_tensor_new(NULL, SNUG_F32, 2, (int64_t[]){samples, samples}, &matrix));
    check(snug_matmul_into(1 / (double)variants, z, z, 0, matrix,
                           &(snug_matmul_options){.transpose_b = true}));
    check(snug_save(argv[2], matrix));
    snug_tensor_release(matrix);
    snug_tensor_release(z);
    snug_tensor_release(usable);
    snug_tensor_release(genotypes);
    return 0;
}
