/* Reads the JSON of nccl-tests' -J. It holds what the text output does, so it is turned into those
 * lines, and one parser infers and checks both. */
#include "measure/import/json_logs.h"
#include "measure/import/nccl_row.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <stdlib.h>

extern const text_format nccl_tests_format;

typedef struct text_parser {
    void *state;
    timing_log *log;
} text_parser;

PRINTF_LIKE(2) static void feed(const text_parser *parser, const char *format, ...)
{
    char text[1024];
    FORMAT_INTO(text, sizeof text, format);
    text_line line = {text, parser->log->input->line, .next = ""};
    nccl_tests_format.read_line(parser->state, &line, parser->log);
}

static void feed_setup(const text_parser *parser, const json_t *run)
{
    const json_t *config = json_object_get(run, "config");
    const char *program = json_string_value(json_array_get(json_object_get(run, "args"), 0));
    if (program != NULL && strrchr(program, '/') != NULL)
        program = strrchr(program, '/');
    feed(parser, "# Collective test starting: %s", program != NULL ? program : "");
    feed(parser, "# nThread %.0f nGpus %.0f graph: %.0f", json_number_at(config, "nthreads"),
         json_number_at(config, "ngpus"), json_number_at(config, "graph"));
    const json_t *devices = json_object_get(config, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *item = json_array_get(devices, i);
        feed(parser, "# Rank %.0f Group %.0f Pid 0 on %s device %.0f [%s] %s",
             json_number_at(item, "rank"), json_number_at(item, "group"),
             json_text_at(item, "hostname"), json_number_at(item, "device"),
             json_text_at(item, "device_hex"), json_text_at(item, "device_info"));
    }
    const json_t *environment = json_object_get(run, "env");
    for (size_t i = 0; i < json_array_size(environment); i++) {
        const json_t *item = json_array_get(environment, i);
        const char *setting = json_is_string(item) ? json_string_value(item) : "";
        if (starts_with(setting, "NCCL_ALGO=") || starts_with(setting, "NCCL_PROTO="))
            feed(parser, "NCCL INFO %.*s set by environment to %s", (int)strcspn(setting, "="),
                 setting, text_after(setting, "="));
    }
}

/* A number, a string such as "nan", or N/A for null. */
static short_text cell_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value))
        return short_format("%.15g", json_number_value(value));
    return short_format("%s", json_is_string(value) ? json_string_value(value) : "N/A");
}

static void feed_result(const text_parser *parser, const json_t *result)
{
    const json_t *timed = json_object_get(result, "out_of_place");
    const char *type = json_text_at(result, "type");
    if (nccl_type_named(whole_word(type)) == NULL)
        log_leave_out_row(parser->log, "its data type is unknown");
    else if (!json_is_object(timed))
        log_leave_out_row(parser->log, "it was timed only in place");
    else if (json_object_get(timed, "cpu_time") != NULL)
        log_leave_out_row(parser->log, reason_cpu_time);
    else
        feed(parser, "%s %s %s %s %s %s %.2f %.2f %s %s", cell_at(result, "size").text,
             cell_at(result, "count").text, type, json_text_at(result, "redop"),
             cell_at(result, "root").text, cell_at(timed, "time").text,
             json_number_at(timed, "alg_bw"), json_number_at(timed, "bus_bw"),
             cell_at(timed, "nwrong").text,
             cell_at(json_object_get(result, "in_place"), "nwrong").text);
}

void read_nccl_tests_run(json_t *run, timing_log *log)
{
    text_parser parser = {allocate(1, nccl_tests_format.state_bytes), log};
    feed_setup(&parser, run);
    feed(&parser, "# size count type redop root time algbw busbw #wrong #wrong");
    const json_t *results = json_object_get(run, "results");
    for (size_t i = 0; i < json_array_size(results); i++)
        feed_result(&parser, json_array_get(results, i));
    feed(&parser, "# Out of bounds values : %.0f OK",
         json_number_at(json_object_get(run, "out_of_bounds"), "count"));
    nccl_tests_format.finish(parser.state, log);
    free(parser.state);
}
