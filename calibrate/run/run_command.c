#include "commands.h"

#include "common/messages.h"
#include "common/options.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "report/page.h"
#include "run/probe.h"
#include "run/session.h"

#include <stdlib.h>
#include <string.h>

static const double DEFAULT_BUDGET_S = 300;
static const double DEFAULT_TIMEOUT_S = 30;
static const double MIN_DURATION_S = 1;
static const double MAX_DURATION_S = 7 * 24 * 3600;
static const int64_t LOWEST_MAX_BYTES = 64;

typedef struct option_texts {
    option_values probes;
    const char *max_bytes;
    const char *budget;
    const char *timeout;
    const char *format;
} option_texts;

static bool parse_probes(const char *list, run_options *options, model_error *error)
{
    const char *probe_words[PROBE_COUNT];
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        probe_words[id] = probe_table[id].word;
    char *words = must_have(strdup(list));
    bool ok = list[strspn(list, ", ")] || error_set(error, "it names no probe");
    for (char *word = strtok(words, ", "); ok && word; word = strtok(NULL, ", ")) {
        const char *name = word;
        for (probe_id id = 0; id < PROBE_COUNT; id++)
            name = same_word(word, probe_table[id].amd_word) ? probe_words[id] : name;
        int id = 0;
        ok = parse_choice("probe", name, probe_words, PROBE_COUNT, &id, error);
        options->is_named[id] = options->names_probes = true;
    }
    free(words);
    return ok || error_prefix(error, "--probe: ");
}

/* A bare number is refused, since Slurm would take it as minutes and `timeout` as seconds. */
static bool parse_duration(const char *flag, const char *text, double *time_s, model_error *error)
{
    if (!text)
        return true;
    if (model_parse_quantity(MODEL_QUANTITY_TIME, text, time_s, NULL) != MODEL_OK)
        return error_set(error, "%s: '%.80s' is not a time with a unit, such as 90s or 10min", flag,
                         text);
    return (*time_s >= MIN_DURATION_S && *time_s <= MAX_DURATION_S) ||
           error_set(error, "%s: '%s' is not from 1 s to 168 h", flag, text);
}

static bool parse_max_bytes(const char *text, int64_t *bytes, model_error *error)
{
    if (!text)
        return true;
    if (!parse_bytes(text, bytes, error))
        return error_prefix(error, "--max-bytes: ");
    *bytes -= *bytes % (int64_t)sizeof(float);
    return *bytes >= LOWEST_MAX_BYTES || error_set(error, "--max-bytes: '%s' is below 64 B", text);
}

static bool parse_texts(const option_texts *texts, run_options *options, model_error *error)
{
    for (size_t i = 0; i < texts->probes.count; i++)
        if (!parse_probes(texts->probes.items[i], options, error))
            return false;
    if (options->rdma_devices && !options->names_probes)
        options->is_named[PROBE_VERBS] = true;
    if (options->folder ? !options->folder[0] || strcmp(options->folder, "-") == 0
                        : !options->is_dry_run)
        return error_set(error, "run needs --output, the folder for its results");
    return parse_max_bytes(texts->max_bytes, &options->max_bytes, error) &&
           parse_duration("--time-budget", texts->budget, &options->budget_s, error) &&
           parse_duration("--timeout", texts->timeout, &options->timeout_s, error) &&
           output_format_parse(texts->format, &options->format, error);
}

int run_command(int argc, char **argv)
{
    run_options run = {.budget_s = DEFAULT_BUDGET_S, .timeout_s = DEFAULT_TIMEOUT_S};
    option_texts texts = {0};
    const option_spec options[] = {
        {"output", "DIR", "the folder for measurements.csv, system.yaml and run.json",
         .value = &run.folder},
        {"force", NULL, "replace an earlier run in that folder", .flag = &run.force},
        {"probe", "LIST", "some of cuda (or hip),nccl (or rccl),verbs,mpi; by default all",
         .values = &texts.probes},
        {"base", "SYSTEM", "check against and fit this system (the nearest preset)",
         .value = &run.base},
        {"max-bytes", "SIZE", "the largest size (1GiB for nccl, and less for the others)",
         .value = &texts.max_bytes},
        {"time-budget", "TIME", "measure for at most this long (300s)", .value = &texts.budget},
        {"timeout", "TIME", "give up on a peer or a device that is silent this long (30s)",
         .value = &texts.timeout},
        {"rdma-devices", "LIST", "use only these, such as mlx5_0,mlx5_1 (all)",
         .value = &run.rdma_devices},
        {"dry-run", NULL, "print what would run and about how long it would take",
         .flag = &run.is_dry_run},
        FORMAT_OPTION(&texts.format),
        REPORT_OPTION(&run.page)};
    command_line line = {
        .usage = "calibrate run --output DIR [OPTION]...",
        .description =
            "Measures this machine, says whether it is healthy, and fits a system to it.\n"
            "For several nodes, start it under mpirun or srun with a rank for each GPU.\n"
            "Exits with 0 whenever it measured, whatever the verdict.",
        .options = options,
        .option_count = COUNT_OF(options)};
    options_parse(&line, argc, argv);
    model_error error;
    return parse_texts(&texts, &run, &error) ? run_probes(&run) : complain("%s", error.message);
}
