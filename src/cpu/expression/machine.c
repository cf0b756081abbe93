#include "cpu/expression/machine.h"

#include "core/error.h"
#include "core/memory.h"
#include "cpu/codes.h"
#include "cpu/cpu.h"
#include "cpu/expression/integers.h"
#include "cpu/values.h"

#include <string.h>

enum { POINTERS_IN_A_LINE = 8 };

/* ---- Steps ---- */

/* Through a conversion, which rounds a 64-bit integer only once. */
static void read_wide_integers(const snug_tensor *tensor, int64_t first, int64_t count,
                               float *values) {
    snug_local_vector local;
    const snug_transfer transfer = {.source = tensor,
                                    .target =
                                        snug_local_vector_init(&local, values, SNUG_F32, count),
                                    .source_first = first,
                                    .count = count};
    snug_transfer_range(&transfer, 0, count, &(snug_tally){0});
}

static const void *load(const snug_program *program, const snug_step *step,
                        const snug_tensor *stand_in, int64_t first, int64_t count, void *slot,
                        snug_tally *tally) {
    const snug_tensor *tensor = stand_in ? stand_in : step->tensor;
    if (snug_lies_as(tensor, step->type) && count % SNUG_GROUP == 0) {
        const uint8_t *in_place = snug_codes_in_place(tensor, first, count);
        if (in_place && ((uintptr_t)in_place & (snug_step_bytes(step) - 1)) == 0) return in_place;
    }
    if (step->type == SNUG_I64) {
        snug_read_codes(tensor, first, count, slot);
        if (tensor->layout.type == SNUG_U64) snug_check_unsigned(program, slot, count, tally);
    } else if (step->type == SNUG_F64) {
        snug_read_f64(tensor, first, count, slot);
    } else if (!tensor->mapped && tensor->type->precision > 53) {
        read_wide_integers(tensor, first, count, slot);
    } else {
        snug_read_f32(tensor, first, count, slot);
    }
    return slot;
}

/* The short way for a dense tensor: NULL if there is none. */
static const void *load_dense(const snug_instruction *instruction, const snug_type_info *type,
                              int64_t first, int64_t count, void *slot) {
    const int64_t position = first * type->bits;
    const uint8_t *codes = instruction->codes + position / 8;
    if (instruction->codes_are_values && count % SNUG_GROUP == 0) return codes;
    if (!instruction->decode || position % 8 != 0) return NULL;
    if (count < SNUG_TILE) /* a decoder looks ahead only from a whole tile */
        snug_ask_for((uintptr_t)codes + SNUG_NEAR_AHEAD, count * type->bits / 8);
    instruction->decode(type, codes, count, slot);
    return slot;
}

static void convert(const snug_program *program, const snug_step *step, const void *values,
                    int64_t count, void *results) {
    const snug_kernels *kernels = snug_cpu_kernels();
    const snug_type from = program->steps[step->operands[0]].type;
    if (from == SNUG_I64)
        snug_integers_to_reals(program, values, count, step->type, results);
    else if (step->type == SNUG_I64)
        kernels->expression.to_integers(from, values, count, results);
    else if (step->type == SNUG_F64)
        kernels->widen(values, count, results);
    else
        kernels->narrow(values, count, results);
}

/* Does any instruction but a load or a constant. */
SNUG_SPECIALISE void compute(const snug_program *program, const snug_instruction *instruction,
                             const void *const *values, int64_t first, int64_t count, void *results,
                             snug_tally *tally) {
    const void *a = values[instruction->operands[0]];
    const void *b = instruction->operand_count > 1 ? values[instruction->operands[1]] : a;
    const void *c = instruction->operand_count > 2 ? values[instruction->operands[2]] : a;
    const snug_step *step = &program->steps[instruction->step];
    if (instruction
            ->upcoming) /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array */
        c = (const void *)((uintptr_t)instruction->upcoming + first * snug_step_bytes(step) +
                           SNUG_NEAR_AHEAD);
    const int64_t padded = (count + SNUG_GROUP - 1) & -SNUG_GROUP;
    if (instruction->f32)
        instruction->f32(a, b, c, padded, results);
    else if (instruction->f64)
        instruction->f64(a, b, c, padded, results);
    else if (step->kind == SNUG_STEP_CONVERT)
        convert(program, step, a, count, results);
    else
        snug_integer_step(program, step, (const void *[]){a, b, c}, count, results, tally);
}

static const void **values_of(const snug_machine *machine, int worker) {
    return machine->values + worker * (2 * machine->program->count + POINTERS_IN_A_LINE);
}

static int64_t slots_offset(const snug_machine *machine, int worker) {
    const snug_schedule *schedule = &machine->schedule;
    return (schedule->uniform_count + worker * schedule->varying_slots) * schedule->slot_bytes +
           worker * machine->gap_bytes;
}

void snug_machine_stand_in(const snug_machine *machine, int worker, int64_t step,
                           const snug_tensor *tensor) {
    values_of(machine, worker)[machine->program->count + step] = tensor;
}

const void *snug_machine_run(const snug_machine *machine, int worker, int64_t first, int64_t count,
                             void *place, snug_tally *tally) {
    const snug_program *program = machine->program;
    const snug_schedule *schedule = &machine->schedule;
    const void **values = values_of(machine, worker);
    uint8_t *slots = machine->slots + slots_offset(machine, worker);
    const int64_t placed = place && count % SNUG_GROUP == 0 ? program->result : -1;
    for (int64_t i = schedule->uniform_count; i < schedule->count; i++) {
        const snug_instruction *instruction = &schedule->instructions[i];
        const snug_step *step = &program->steps[instruction->step];
        void *slot =
            instruction->step == placed ? place : slots + instruction->slot * schedule->slot_bytes;
        const void *dense = instruction->codes ? load_dense(instruction, &step->tensor->type->info,
                                                            first, count, slot)
                                               : NULL;
        if (dense) {
            values[instruction->step] = dense;
        } else if (step->kind == SNUG_STEP_LOAD) {
            values[instruction->step] =
                load(program, step, values[program->count + instruction->step], first, count, slot,
                     tally);
        } else {
            compute(program, instruction, values, first, count, slot, tally);
            values[instruction->step] = slot;
        }
    }
    return values[program->result];
}

/* ---- Setting up ---- */

static void fill_uniform_slot(const snug_machine *machine, const snug_instruction *instruction) {
    const snug_step *step = &machine->program->steps[instruction->step];
    uint8_t *slot = machine->slots + instruction->slot * machine->schedule.slot_bytes;
    snug_tally none = {0};
    if (step->kind == SNUG_STEP_LOAD)
        load(machine->program, step, NULL, 0, 1, slot, &none);
    else if (step->kind != SNUG_STEP_CONSTANT)
        compute(machine->program, instruction, machine->values, 0, 1, slot, &none);
    else if (step->type == SNUG_F32)
        snug_cpu_kernels()->narrow(&step->constant.real, 1, (float *)slot);
    else
        memcpy(slot, &step->constant, sizeof step->constant);
    const int64_t total = machine->schedule.tile * snug_step_bytes(step);
    for (int64_t filled = snug_step_bytes(step); filled < total; filled *= 2)
        memcpy(slot + filled, slot, snug_min(filled, total - filled));
    machine->values[instruction->step] = slot;
}

snug_status snug_machine_init(snug_machine *machine, const snug_program *program, int64_t elements,
                              int workers) {
    *machine = (snug_machine){.program = program};
    const snug_schedule *schedule = &machine->schedule;
    SNUG_TRY(snug_schedule_init(&machine->schedule, program, elements));
    machine->gap_bytes = workers > 1 ? SNUG_FAR_AHEAD : 0;
    machine->slots = snug_alloc_aligned(slots_offset(machine, workers), 1);
    machine->values =
        snug_alloc(workers * (2 * program->count + POINTERS_IN_A_LINE), sizeof(void *));
    if (!machine->slots || !machine->values) return SNUG_ERROR_MEMORY;
    for (int worker = 1; worker <= workers; worker++) /* an absent page makes a prefetch slow */
        memset(machine->slots + slots_offset(machine, worker) - machine->gap_bytes, 0,
               machine->gap_bytes);
    for (int64_t i = 0; i < schedule->uniform_count; i++)
        fill_uniform_slot(machine, &schedule->instructions[i]);
    for (int worker = 1; worker < workers; worker++)
        memcpy(values_of(machine, worker), machine->values, program->count * sizeof(void *));
    return SNUG_OK;
}

void snug_machine_release(snug_machine *machine) {
    snug_free(machine->schedule.instructions);
    snug_free_aligned(machine->slots);
    snug_free(machine->values);
}
