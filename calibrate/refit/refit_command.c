#include "commands.h"

#include "measure/support/allocate.h"
#include "refit/job.h"

#include <unistd.h>

static void check_flags(const refit_job *job, const command_line *line)
{
    if (job->steps.count > 0 && job->serving.count > 0)
        die("--steps and --serving move different constants; give each a command");
    if (job->steps.count + job->serving.count > 0 && line->operand_count > 0)
        die("--steps and --serving take one file each; repeat the flag for %s or, if it has "
            "timings of collectives, give it a command of its own",
            line->operands[0]);
    if (!job->hwdb)
        die("refit needs --hwdb, the database's folder");
    if (job->leave_out && job->cross_validate)
        die("--cross-validate leaves out every source in turn; drop --leave-out");
    if (job->leave_out && !job->output)
        die("--leave-out needs --output, so that the database keeps that source");
    if (job->output && !job->force && access(job->output, F_OK) == 0)
        die("%s exists; pass --force to replace its files", job->output);
}

int refit_command(int argc, char **argv)
{
    refit_job job = {0};
    const option_spec options[] = {
        {"hwdb", "FOLDER", "the database whose fitted values to rewrite", .value = &job.hwdb},
        {"only", "ENTRY", "fit only this entry, such as libraries/rccl; repeatable",
         .values = &job.only},
        {"system", "NAME", "the system of timings that name none", .value = &job.system},
        {"runs", "FILE", "CSV that names the source of each run; repeatable", .values = &job.runs},
        {"steps", "FILE", "tune on these training steps, in place of timings; repeatable",
         .values = &job.steps},
        {"serving", "FILE", "tune on these serving runs; repeatable", .values = &job.serving},
        {"cross-validate", NULL, "also leave out each source in turn, and set the interval",
         .flag = &job.cross_validate},
        {"leave-out", "SOURCE", "fit without this source, or without this run's source",
         .value = &job.leave_out},
        {"output", "FOLDER", "write a copy of the database there instead", .value = &job.output},
        {"force", NULL, "write to --output even if it exists", .flag = &job.force},
        FORMAT_OPTION(&job.format),
        IMPORT_HINT_OPTIONS(&job.hints)};
    command_line line = {
        .usage = "calibrate refit --hwdb FOLDER [OPTION]... FILE...",
        .description = "Fits the constants that a database's systems share, and\n"
                       "rewrites them in place, with each system's evidence. A FILE is\n"
                       "anything that `import` reads. With --steps it tunes the constants of\n"
                       "training instead, on CSV files of `flitwise plan --measured`.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = SIZE_MAX};
    options_parse(&line, argc, argv);
    check_flags(&job, &line);
    job.rows = json_array();
    if (job.steps.count + job.serving.count > 0)
        refit_to_runs(&job);
    else
        refit_to_collectives(&job, line.operands, line.operand_count);
    json_decref(job.rows);
    name_list_clear(&job.sources);
    sample_list_clear(&job.samples);
    return STATUS_OK;
}
