/* One run of a job: its steps in order, from listing the inputs to publishing the outputs. */
#include "comm/comm.h"
#include "job/execute.h"
#include "job/info.h"
#include "job/job.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct Run {
    Runtime runtime;
    Plan plan;
    Stopwatch stopwatch;
    Buffer input_paths; /* const char *, on rank 0 */
    OutputOptions result_options, rejects_options, stats_options;
    Output *result, *rejects, *stats;
} Run;

static Status list_input_paths(Run *run, Error *err) {
    const Inputs *const sides[] = {&run->plan.inputs, &run->plan.join.inputs};
    for (size_t side = 0; run->runtime.rank == 0 && side < COUNT_OF(sides); side++) {
        for (size_t i = 0; i < sides[side]->listing.count; i++) {
            const InputFile *const file = inputs_file(sides[side], i);
            BUFFER_PUSH(&run->input_paths, file->path);
            if (file->header_path) {
                BUFFER_PUSH(&run->input_paths, file->header_path);
            }
        }
    }
    return buffer_check(&run->input_paths, err);
}

static Status open_side_file(Run *run, const char *path, OutputOptions *options, Output **output,
                             Error *err) {
    if (!path) {
        return OK;
    }
    *options = (OutputOptions){.path = path,
                               .format = FORMAT_RAW,
                               .overwrite = run->result_options.overwrite,
                               .inputs = run->result_options.inputs,
                               .input_count = run->result_options.input_count};
    TRY(output_open(&run->runtime, options, output, err));
    return comm_agree(&run->runtime, output_begin(*output, NULL, err), err);
}

static Status open_outputs(Run *run, const Options *options, Error *err) {
    TRY(comm_agree(&run->runtime, list_input_paths(run, err), err));
    run->result_options = options->output;
    run->result_options.format = options->output.path ? options->output.format : FORMAT_MEMORY;
    run->result_options.inputs = BUFFER_ITEMS(&run->input_paths, const char *);
    run->result_options.input_count = BUFFER_COUNT(&run->input_paths, char *);
    TRY(output_open(&run->runtime, &run->result_options, &run->result, err));
    TRY(open_side_file(run, options->rejects_path, &run->rejects_options, &run->rejects, err));
    TRY(open_side_file(run, options->stats_path, &run->stats_options, &run->stats, err));
    if (output_overlaps(run->result, run->rejects) || output_overlaps(run->result, run->stats) ||
        output_overlaps(run->rejects, run->stats)) {
        return fail_usage(err, "-o, --rejects and --stats-json each need a file of their own, "
                               "outside an output folder");
    }
    return OK;
}

static Status report_notices(mpimr_job *job, Run *run, Error *err) {
    const Options *const options = &job->options;
    Buffer *const lines = &job->reports[MPIMR_REPORT_NOTICES];
    TRY(options->is_quiet ? OK : session_collect_notices(&run->runtime, lines, err));
    if (options->skips_bad_rows) {
        const uint64_t count = comm_sum(&run->runtime, run->runtime.counters.bad_rows);
        buffer_printf(lines, "skipped %" PRIu64 " bad row%s\n", count, count == 1 ? "" : "s");
    }
    return comm_agree(&run->runtime, buffer_check(lines, err), err);
}

static Status report_stats(mpimr_job *job, Run *run, Error *err) {
    Buffer json = {0};
    Buffer *const text = &job->reports[MPIMR_REPORT_STATS];
    stats_report(&run->runtime, &run->stopwatch, text, &json);
    Status status = text->failed ? fail_memory(err) : buffer_check(&json, err);
    text->size = job->options.shows_stats ? text->size : 0;
    if (status == OK && run->stats && run->runtime.rank == 0) {
        status = output_add_bytes(run->stats, buffer_text(&json), err);
    }
    buffer_free(&json);
    return run->stats ? output_commit(run->stats, status, err)
                      : comm_agree(&run->runtime, status, err);
}

/* The result is replaced last, so that no failure costs the old one. */
static Status finish_outputs(mpimr_job *job, Run *run, Error *err) {
    TRY(run->rejects ? output_commit(run->rejects, OK, err) : OK);
    TRY(output_commit(run->result, OK, err));
    TRY(job->options.shows_stats || run->stats ? report_stats(job, run, err) : OK);
    TRY(run->rejects ? output_publish(run->rejects, err) : OK);
    TRY(run->stats ? output_publish(run->stats, err) : OK);
    return output_publish(run->result, err);
}

static Status run_steps(mpimr_job *job, Run *run, Error *err) {
    const Options *const options = &job->options;
    Plan *const plan = &run->plan;
    plan->runtime = &run->runtime;
    plan->options = options;
    run->runtime.on_progress = options->is_quiet ? NULL : job->on_progress;
    run->runtime.progress_context = job->progress_context;
    TRY(plan_list_inputs(plan, err));
    if (options->command == COMMAND_INFO) {
        TRY(info_describe(&plan->inputs, &options->input, &job->reports[MPIMR_REPORT_INFO], err));
        return report_notices(job, run, err);
    }
    TRY(open_outputs(run, options, err));
    if (!options->mapreduce.map_task) {
        const bool is_typed = options->command != COMMAND_MAPREDUCE && output_is_typed(run->result);
        TRY(plan_survey_inputs(plan, err));
        TRY(comm_agree(&run->runtime, plan_bind(plan, is_typed, err), err));
    }
    const BadRows bad_rows = {options->skips_bad_rows, run->rejects};
    TRY(execute(plan, run->result, &bad_rows, &run->stopwatch, err));
    TRY(report_notices(job, run, err));
    return finish_outputs(job, run, err);
}

static Status check_description(mpimr_job *job, Error *err) {
    *err = job->mistake;
    return err->status != OK ? err->status : options_check(&job->options, err);
}

mpimr_status mpimr_job_run(mpimr_job *job, MPI_Comm comm, mpimr_error *error) {
    Error unwanted;
    Error *const err = error ? error : &unwanted;
    if (job) {
        job_forget_last_run(job);
    }
    Run *const run = job ? calloc(1, sizeof *run) : NULL;
    if (!run) {
        Runtime runtime = {0};
        session_open(&runtime, comm, fail_memory(err), &(Resources){0}, err);
        session_close(&runtime);
        return err->status;
    }
    job->running = &run->runtime;
    stopwatch_start(&run->stopwatch);
    Status status = check_description(job, err);
    status = session_open(&run->runtime, comm, status, &job->options.resources, err);
    status = status == OK ? run_steps(job, run, err) : status;
    for (size_t i = 0; i < REPORTS; i++) {
        job->reports[i].size = status == OK && run->runtime.rank == 0 ? job->reports[i].size : 0;
    }
    if (status == OK && run->result && !job->options.output.path) {
        job->result = output_take_table(run->result);
    }
    output_close(run->stats);
    output_close(run->rejects);
    output_close(run->result);
    plan_free(&run->plan);
    buffer_free(&run->input_paths);
    session_close(&run->runtime);
    job->running = NULL;
    free(run);
    err->status = status;
    return status;
}
