#include "expr/program.h"

#include <stdlib.h>

Status program_create(Isa isa, Program **program, Error *err) {
    *program = calloc(1, sizeof **program);
    if (!*program) {
        return fail_memory(err);
    }
    (*program)->kernels = elementwise_kernels(isa);
    return OK;
}

static Status copy_step(Program *program, const Step *model, Step **step, Error *err) {
    *step = arena_array(&program->arena, 1, sizeof **step);
    if (!*step) {
        return fail_memory(err);
    }
    **step = *model;
    return OK;
}

static void append(Program *program, Step *step) {
    *(program->last ? &program->last->next : &program->first) = step;
    program->last = step;
}

Status program_add_constant(Program *program, Type type, Constant constant, Step **step,
                            Error *err) {
    if (type == TYPE_TEXT && !(constant.text.data = arena_string(&program->arena, constant.text))) {
        return fail_memory(err);
    }
    return copy_step(program, &(Step){.type = type, .constant = constant}, step, err);
}

Status program_add_input(Program *program, Operand operand, Reading reading, Step **step,
                         Error *err) {
    uint32_t count = 0;
    const uint32_t *const slots = program_inputs(program, &count);
    uint32_t index = 0;
    while (index < count && slots[index] != operand.slot) {
        index++;
    }
    if (index == count) {
        buffer_append(&program->inputs, &operand.slot, sizeof operand.slot);
        TRY(buffer_check(&program->inputs, err));
    }
    const Step input = {.function = run_input,
                        .kind = reading == READ_PRESENCE ? EXPR_IS_NULL : EXPR_COLUMN,
                        .type = operand.type,
                        .slot = operand.slot};
    TRY(copy_step(program, &input, step, err));
    append(program, *step);
    return OK;
}

static Status broadcast_arguments(const Step *step, uint32_t rows, Error *err) {
    for (uint32_t i = 0; i < MAX_STEP_ARGUMENTS && step->arguments[i]; i++) {
        if (step_is_constant(step->arguments[i]) && !step->arguments[i]->value) {
            TRY(step_broadcast(step->arguments[i], rows, err));
        }
    }
    return OK;
}

static void free_vectors_around(Step *step) {
    step_free_vectors(step);
    for (uint32_t i = 0; i < MAX_STEP_ARGUMENTS && step->arguments[i]; i++) {
        step_free_vectors(step->arguments[i]);
    }
}

static Status fold(Program *program, Step *step, Step **folded, Error *err) {
    TRY(broadcast_arguments(step, 1, err));
    TRY(step->function(
        step,
        &(Run){.kernels = program->kernels, .arena = &program->arena, .rows = 1, .err = err}));
    Constant constant = {.is_missing = vector_is_missing(step->value, 0)};
    if (step->type == TYPE_TEXT) {
        constant.text = vector_text(step->value, 0);
    } else {
        constant.number = vector_number(step->value, 0);
    }
    return program_add_constant(program, step->type, constant, folded, err);
}

Status program_add_step(Program *program, const Step *model, Step **step, Error *err) {
    for (uint32_t i = 0; i < MAX_STEP_ARGUMENTS && model->arguments[i]; i++) {
        if (!step_is_constant(model->arguments[i])) {
            TRY(copy_step(program, model, step, err));
            append(program, *step);
            return OK;
        }
    }
    Step passing = *model;
    const Status status = fold(program, &passing, step, err);
    free_vectors_around(&passing);
    return status;
}

Status program_finish(Program *program, Step *result, Error *err) {
    program->result = result;
    for (const Step *step = program->first; step; step = step->next) {
        for (uint32_t i = 0; i < MAX_STEP_ARGUMENTS && step->arguments[i]; i++) {
            step->arguments[i]->users += i == 0 || step->arguments[i] != step->arguments[0];
        }
    }
    for (Step *step = program->first; step; step = step->next) {
        formula_absorb_arguments(step);
        TRY(broadcast_arguments(step, BATCH_ROWS, err));
    }
    return step_is_constant(result) ? step_broadcast(result, BATCH_ROWS, err) : OK;
}

Type program_type(const Program *program) {
    return program->result->type;
}

const uint32_t *program_inputs(const Program *program, uint32_t *count) {
    *count = (uint32_t)(program->inputs.size / sizeof(uint32_t));
    return (const uint32_t *)program->inputs.data;
}

Status program_run(Program *program, const Vector *const *slots, uint32_t rows,
                   const Vector **result, Error *err) {
    const Run run = {program->kernels, &program->arena, slots, rows, err};
    for (Step *step = program->first; step; step = step->next) {
        TRY(step->is_absorbed ? OK : step->function(step, &run));
    }
    *result = program->result->value;
    if ((*result)->rows != rows) {
        program->view = **result;
        program->view.rows = rows;
        *result = &program->view;
    }
    return OK;
}

void program_free(Program *program) {
    if (!program) {
        return;
    }
    for (Step *step = program->first; step; step = step->next) {
        free_vectors_around(step);
    }
    if (program->result) {
        step_free_vectors(program->result);
    }
    buffer_free(&program->inputs);
    arena_free(&program->arena);
    free(program);
}

uint32_t expr_true_rows(Isa isa, const Vector *result, uint32_t *rows) {
    return elementwise_kernels(isa)->true_rows(rows, result->ints, result->rows);
}
