#include "measure/import/import.h"

#include "measure/import/run_files.h"
#include "measure/import/timing_log.h"
#include "measure/support/allocate.h"
#include "measure/support/json_values.h"
#include "measure/support/words.h"
#include "measure/topology/node_facts.h"

#include <limits.h>
#include <unistd.h>

/* The parsers, each defined in its tool's file. Their `target` is a timing_log. */
extern const text_format nccl_tests_format, hccl_test_format, osu_format, perftest_format,
    nvbandwidth_text_format, nvbandwidth_json_format, p2p_bandwidth_latency_format,
    json_logs_format, all_reduce_bench_format, ds_bench_format, rccl_tests_csv_format,
    measurement_csv_format;

/* CSV comes last: its `finish` reads the file again if no other parser found a table. */
static const text_format *const formats[] = {
    &nccl_tests_format,
    &hccl_test_format,
    &osu_format,
    &perftest_format,
    &nvbandwidth_json_format,
    &nvbandwidth_text_format,
    &p2p_bandwidth_latency_format,
    &json_logs_format,
    &all_reduce_bench_format,
    &ds_bench_format,
    &rccl_tests_csv_format,
    &measurement_csv_format,
};

static void reject_without_timings(input_file *input, const text_format *format)
{
    model_error cause = {
        "unknown format: no output of nccl-tests, rccl-tests, NCCL Inspector, "
        "all_reduce_bench.py, ds_bench, hccl_test, OSU, perftest, nvbandwidth or "
        "p2pBandwidthLatencyTest, and no CSV header with op, ranks, bytes and time_us"};
    if (format != NULL)
        error_set(&cause,
                  "this output of %s holds no complete row of timings; the run failed, or the file "
                  "is cut off",
                  format->name);
    else if (topology_is_in(input))
        error_set(&cause, "this is a topology, with no timings; pass it to `calibrate topology`");
    input_reject(input, cause.message);
}

/* Whether this is run.json or a system file that `calibrate run` left beside its timings. */
static bool is_other_output_of_a_run(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char timings[PATH_MAX];
    snprintf(timings, sizeof timings, "%.*s" MEASUREMENTS_FILE, (int)(name - path), path);
    for (size_t i = 0; i < COUNT_OF(run_files); i++)
        if (strcmp(name, run_files[i]) == 0)
            return strcmp(name, MEASUREMENTS_FILE) != 0 && access(timings, F_OK) == 0;
    return false;
}

typedef struct import_job {
    measurement_visitor *visit;
    rest_reader *read_rest;
    void *context;
    fact_flag flags[FACT_COUNT];
    long rows;
    bool has_tables;
} import_job;

static void import_file(input_file *input, void *context)
{
    input->is_skipped = input->in_folder && is_other_output_of_a_run(input->name);
    if (input->is_skipped)
        return;
    import_job *job = context;
    json_t *utf8_name = json_text(input->name);
    timing_log log = {input, json_string_value(utf8_name), job->flags, job->visit,
                      .context = job->context};
    const text_format *format = formats_read(input, formats, COUNT_OF(formats), &log);
    log_report_left_out(&log);
    bool is_of_use =
        !input->failed && job->read_rest && job->read_rest(input, log.rows > 0, log.context);
    if (!input->failed && log.rows == 0 && !log.has_rejected_any && !is_of_use)
        reject_without_timings(input, format);
    job->rows += log.rows;
    job->has_tables |= log.has_tables || log.has_rejected_any;
    json_decref(utf8_name);
}

static bool parse_flag(const char *name, const char *text, fact_flag *flag, model_error *error)
{
    *flag = (fact_flag){name, .value = NOT_SHOWN};
    if (text == NULL)
        return true;
    bool is_valid = strcmp(name, "--op") == 0
                        ? model_parse_word(MODEL_WORDS_OP, text, &flag->value, error) == MODEL_OK
                        : parse_integer(text, 1, MODEL_MAX_RANKS, &flag->value, error);
    return is_valid || error_prefix(error, "%s: ", name);
}

/* A flag that contradicts a log is an error, or only a warning if another table needed it. */
static bool check_conflicts(const fact_flag flags[FACT_COUNT], model_error *error)
{
    for (int fact = 0; fact < FACT_COUNT; fact++) {
        const char *conflict = flags[fact].conflict.message;
        if (conflict[0] != '\0' && !flags[fact].needed)
            return error_set(error, "%s; leave the flag out", conflict);
        if (conflict[0] != '\0')
            warn_user("%s; the flag applies only to tables that do not say", conflict);
    }
    return true;
}

static bool fail_without_timings(const import_job *job, model_error *error)
{
    if (job->has_tables)
        return error_set(error, "no usable timings are left");
    return error_set(error,
                     "no file holds timings; add the output of a benchmark such as nccl-tests");
}

bool import_with_rest(char *const *paths, size_t count, import_hints hints,
                      measurement_visitor *visit, rest_reader *read_rest, void *context,
                      model_error *error)
{
    import_job job = {visit, read_rest, .context = context};
    if (count == 0)
        return error_set(error, "name a log, a folder of them, or - for standard input");
    return parse_flag("--op", hints.op, &job.flags[FACT_OP], error) &&
           parse_flag("--ranks", hints.ranks, &job.flags[FACT_RANKS], error) &&
           parse_flag("--nodes", hints.nodes, &job.flags[FACT_NODES], error) &&
           inputs_visit(paths, count, import_file, &job, error) &&
           check_conflicts(job.flags, error) && (job.rows > 0 || fail_without_timings(&job, error));
}

bool import_measurements(char *const *paths, size_t count, import_hints hints,
                         measurement_visitor *visit, void *context, model_error *error)
{
    return import_with_rest(paths, count, hints, visit, NULL, context, error);
}
