#include "cpu/expression/schedule.h"

#include "core/memory.h"
#include "cpu/codes.h"

enum { LONGEST_BLOCK = 256, CACHED_BYTES = 28 << 10 };

/* What is known of each step while the schedule is made. */
typedef struct {
    int64_t readers;
    bool is_absorbed; /* into the kernel of its one reader */
    snug_instruction instruction;
} draft;

static bool is_chainable(const snug_step *step) {
    return step->kind == SNUG_STEP_APPLY && step->type != SNUG_I64 && !step->is_uniform &&
           step->op <= SNUG_MULTIPLY;
}

static bool is_array(const snug_program *program, int64_t number) {
    const snug_step *step = &program->steps[number];
    return step->tensor && !step->is_uniform && snug_lies_as(step->tensor, step->type) &&
           snug_tensor_is_dense(step->tensor);
}

/* Two additions, subtractions or multiplications in a row take one pass over the tile. */
static void chain(const snug_program *program, draft *drafts, int64_t number) {
    const snug_step *outer = &program->steps[number];
    for (int side = 0; side < 2 && is_chainable(outer); side++) {
        const snug_step *inner = &program->steps[outer->operands[side]];
        draft *absorbed = &drafts[outer->operands[side]];
        if (!is_chainable(inner) || absorbed->readers > 1 ||
            absorbed->instruction.operand_count > 2)
            continue;
        const snug_expression_kernels *kernels = &snug_cpu_kernels()->expression;
        const int link =
            outer->op == SNUG_SUBTRACT && side == 1 ? SNUG_SUBTRACT_FROM : (int)outer->op;
        const bool streams = is_array(program, inner->operands[0]) &&
                             is_array(program, inner->operands[1]) &&
                             is_array(program, outer->operands[1 - side]);
        const snug_chain kernel =
            (streams ? kernels->streaming_chains : kernels->chains)[inner->op][link];
        drafts[number].instruction = (snug_instruction){
            .step = number,
            .operand_count = 3,
            .operands = {inner->operands[0], inner->operands[1], outer->operands[1 - side]},
            .f32 = outer->type == SNUG_F32 ? kernel.f32 : NULL,
            .f64 = outer->type == SNUG_F64 ? kernel.f64 : NULL};
        absorbed->is_absorbed = true;
        return;
    }
}

static void draft_steps(const snug_program *program, draft *drafts) {
    const snug_expression_kernels *kernels = &snug_cpu_kernels()->expression;
    drafts[program->result].readers++;
    for (int64_t number = 0; number < program->count; number++) {
        const snug_step *step = &program->steps[number];
        snug_instruction *instruction = &drafts[number].instruction;
        *instruction = (snug_instruction){.step = number, .operand_count = step->operand_count};
        if (step->kind == SNUG_STEP_APPLY && step->type == SNUG_F32)
            instruction->f32 = kernels->f32[step->op];
        if (step->kind == SNUG_STEP_APPLY && step->type == SNUG_F64)
            instruction->f64 = kernels->f64[step->op];
        for (int i = 0; i < step->operand_count; i++) {
            instruction->operands[i] = step->operands[i];
            drafts[step->operands[i]].readers++;
        }
    }
    for (int64_t number = 0; number < program->count; number++) chain(program, drafts, number);
}

/* A step takes the slot of one that is no longer read. */
static void list_instructions(snug_schedule *schedule, const snug_program *program, draft *drafts,
                              int64_t *free_slots) {
    for (int64_t number = 0; number < program->count; number++) {
        if (!program->steps[number].is_uniform) continue;
        drafts[number].instruction.slot = schedule->uniform_count++;
        schedule->instructions[schedule->count++] = drafts[number].instruction;
    }
    for (int64_t number = 0, free_count = 0; number < program->count; number++) {
        snug_instruction *instruction = &drafts[number].instruction;
        if (program->steps[number].is_uniform || drafts[number].is_absorbed) continue;
        instruction->slot = free_count > 0 ? free_slots[--free_count] : schedule->varying_slots++;
        schedule->instructions[schedule->count++] = *instruction;
        for (int i = 0; i < instruction->operand_count; i++) {
            draft *operand = &drafts[instruction->operands[i]];
            if (--operand->readers == 0 && !program->steps[instruction->operands[i]].is_uniform)
                free_slots[free_count++] = operand->instruction.slot;
        }
    }
}

/* Quick arithmetic on several arrays of 16 bits mostly waits for memory as it decodes them. In
 * short tiles, that overlaps its other steps. */
static bool waits_to_decode(const snug_program *program) {
    int streams = 0;
    for (const snug_step *step = program->steps; step < program->steps + program->count; step++) {
        if (step->is_uniform) continue;
        if (step->kind == SNUG_STEP_APPLY && step->op > SNUG_SQRT) return false;
        const snug_tensor *tensor = step->tensor;
        streams += tensor && tensor->type->info.bits == 16 && !tensor->mapped &&
                   snug_tensor_is_dense(tensor);
    }
    return streams > 2;
}

static void choose_tile(snug_schedule *schedule, const snug_program *program, int64_t elements) {
    int64_t widest = 0;
    for (int64_t i = 0; i < program->count; i++)
        widest = snug_max(widest, snug_step_bytes(&program->steps[i]));
    const int64_t element_bytes = widest * (schedule->uniform_count + schedule->varying_slots);
    schedule->tile = waits_to_decode(program) ? LONGEST_BLOCK : SNUG_TILE;
    while (schedule->tile > LONGEST_BLOCK && schedule->tile * element_bytes > CACHED_BYTES)
        schedule->tile /= 2;
    schedule->tile = snug_min(schedule->tile, snug_round_up(snug_max(elements, 1), SNUG_GROUP));
    schedule->slot_bytes = schedule->tile * widest;
}

/* Dense loads are looked into once, and not for each tile. */
static void find_codes(snug_schedule *schedule, const snug_program *program) {
    for (int64_t i = schedule->uniform_count; i < schedule->count; i++) {
        snug_instruction *load = &schedule->instructions[i];
        const snug_step *step = &program->steps[load->step];
        const snug_tensor *tensor = step->tensor;
        if (!tensor || tensor->mapped || tensor->type->info.block_length > 1) continue;
        load->codes = snug_codes_in_place(tensor, 0, tensor->count);
        if (!load->codes) continue;
        load->codes_are_values =
            snug_lies_as(tensor, step->type) && (uintptr_t)load->codes % snug_step_bytes(step) == 0;
        if (load->codes_are_values)
            snug_schedule_prefetch(schedule, program, step->type, load->codes);
        if (step->type == SNUG_F32)
            load->decode = snug_cpu_kernels()->codecs[tensor->type->codec].decode_f32;
    }
}

bool snug_schedule_prefetch(snug_schedule *schedule, const snug_program *program, snug_type type,
                            const uint8_t *array) {
    while (schedule->next_to_prefetch < schedule->count) {
        snug_instruction *instruction = &schedule->instructions[schedule->next_to_prefetch++];
        const snug_step *step = &program->steps[instruction->step];
        if (step->kind != SNUG_STEP_APPLY || step->op <= SNUG_SQRT || step->is_uniform ||
            step->type != type)
            continue;
        instruction->upcoming = array;
        return true;
    }
    return false;
}

snug_status snug_schedule_init(snug_schedule *schedule, const snug_program *program,
                               int64_t elements) {
    *schedule =
        (snug_schedule){.instructions = snug_alloc(program->count, sizeof(snug_instruction))};
    draft *drafts = snug_alloc(program->count, sizeof *drafts);
    int64_t *free_slots = snug_alloc(program->count, sizeof *free_slots);
    const bool has_memory = schedule->instructions && drafts && free_slots;
    if (has_memory) {
        draft_steps(program, drafts);
        list_instructions(schedule, program, drafts, free_slots);
        choose_tile(schedule, program, elements);
        find_codes(schedule, program);
    }
    snug_free(drafts);
    snug_free(free_slots);
    return has_memory ? SNUG_OK : SNUG_ERROR_MEMORY;
}
