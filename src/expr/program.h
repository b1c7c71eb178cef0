/* Building a program, one step at a time. A step whose arguments are all constants is run at once,
 * and becomes a constant. */
#pragma once

#include "expr/step.h"

struct Program {
    const ElementwiseKernels *kernels;
    Arena arena;
    Step *first, *last; /* those that run for each batch */
    Step *result;
    Buffer inputs; /* of uint32_t */
    Vector view;   /* of a constant result, cut to the batch; it owns nothing */
};

Status program_create(Isa isa, Program **program, Error *err);
Status program_add_constant(Program *program, Type type, Constant constant, Step **step,
                            Error *err);
Status program_add_input(Program *program, Operand operand, Reading reading, Step **step,
                         Error *err);
/* Adds a copy of `model`. */
Status program_add_step(Program *program, const Step *model, Step **step, Error *err);
Status program_finish(Program *program, Step *result, Error *err);
