/* Loading a tensor together with its companion scale, for every command that reads values. */
#ifndef CLI_WEIGHTS_H
#define CLI_WEIGHTS_H

#include "companions.h"
#include "files.h"

/* With `apply`, the tensor has its kin's scale as its mapping. */
outcome load_weight(const selection *selected, const snug_entry *entry, const kinship *kin,
                    bool apply, snug_tensor **tensor);
/* For a word that must stand for exactly one tensor. Says what became of its scale. */
outcome load_tensor(const char *word, const invocation *call, snug_tensor **tensor);
/* The same, but a whole trajectory or mesh stands for its tensor named `usual`, if that is set. */
outcome load_usual_tensor(const char *word, const char *usual, const invocation *call,
                          snug_tensor **tensor);

/* For one weight taken from its file: a scale that cannot be applied would stay behind. */
outcome refuse_orphan(const selection *selected, const kinship *kin);
void say_applied(const selection *selected, const kinship *kin);
void say_ambiguous(const snug_entry *weight, const kinship *kin);

/* What follows "warning: took N tensors", for those that lack a scale. */
#define UNSCALED_REMARK "unscaled (floats of up to 8 bits, for which no scale was found)"

#endif
