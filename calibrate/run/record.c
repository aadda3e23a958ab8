#include "run/record.h"

#include "common/whole_output.h"
#include "measure/support/names.h"
#include "measure/timings/measurement_csv.h"
#include "run/folder.h"
#include "run/watchdog.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct {
    bool is_root;
    const char *folder;
    json_t *document;
    json_t *link_curves;
    json_t *curve; /* the one that is being timed */
    FILE *rows;    /* measurements.csv; NULL until it is opened */
    json_int_t timings;
} record;

void record_start(const char *node, bool is_root)
{
    char started[32];
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){time(NULL)}));
    const char *name = lasting_text("%s %s", node, started);
    record.is_root = is_root;
    record.link_curves = json_array();
    record.document = json_pack("{si so ss s{ss} s{} s[] s[] s[] s[] s[] s[] s[] s[]}", "format", 1,
                                "run", json_text(name), "started", started, "versions", "flitwise",
                                model_version(), "settings", "nodes", "gpus", "ports", "skipped",
                                "plan", "slow", "curves", "warnings");
}

json_t *record_document(void)
{
    return record.document;
}

json_t *record_field(const char *key)
{
    return json_object_get(record.document, key);
}

json_t *record_link_curves(void)
{
    return record.link_curves;
}

json_t *record_add(const char *list)
{
    return json_add_row(record_field(list));
}

static bool flush_rows(model_error *error)
{
    return (record.rows && fflush(record.rows) == 0) ||
           error_set(error, "cannot write %s: %s", path_in(record.folder, MEASUREMENTS_FILE),
                     strerror(errno));
}

static bool write_document(FILE *out, void *document, model_error *error)
{
    (void)error;
    json_print(out, document);
    return true;
}

static bool save_document(model_error *error)
{
    fsync(fileno(record.rows));
    json_put_integer(record.document, "timings", record.timings);
    return output_write_whole((output_target){path_in(record.folder, RECORD_FILE), true},
                              write_document, record.document, error);
}

bool record_open(const char *folder, model_error *error)
{
    record.folder = folder;
    record.rows = fopen(path_in(folder, MEASUREMENTS_FILE), "wx");
    if (record.rows)
        measurements_write_header(record.rows);
    return flush_rows(error) && save_document(error);
}

void record_save(void)
{
    model_error error;
    if (record.rows && !save_document(&error))
        run_fail("%s; free some space, or name another --output", error.message);
}

void record_slow(const char *node, const char *device, double rate_bytes_per_s,
                 double usual_bytes_per_s)
{
    json_t *row = record_add("slow");
    json_put_text(row, "node", node);
    json_put_text(row, "device", device);
    json_put_number(row, "rate_bytes_per_s", rate_bytes_per_s);
    json_put_number(row, "usual_bytes_per_s", usual_bytes_per_s);
}

void record_skipped(const char *probe, const char *reason)
{
    json_t *row = record_add("skipped");
    json_put_text(row, "probe", probe);
    json_put_text(row, "reason", reason);
    if (record.is_root)
        run_print("skipped %s: %s", probe, reason);
}

void record_warning(const char *format, ...)
{
    model_error warning;
    FORMAT_INTO(warning.message, sizeof warning.message, format);
    json_array_append_new(record_field("warnings"), json_text(warning.message));
    if (record.is_root)
        run_print("warning: %s", warning.message);
}

void record_gather_warnings(team *world, const char *node)
{
    json_t *own = record_field("warnings");
    name_list known = {0};
    for (size_t i = 0; i < json_array_size(own); i++)
        name_list_position(&known, json_string_value(json_array_get(own, i)));
    size_t most = (size_t)team_max(world, (double)known.count);
    for (size_t i = 0; i < most; i++) {
        struct {
            model_error node, warning;
        } mine = {0}, *all;
        error_set(&mine.node, "%s", node);
        if (!record.is_root && i < known.count)
            error_set(&mine.warning, "%s", known.names[i]);
        all = team_gather(world, &mine, sizeof mine);
        for (int rank = 0; record.is_root && rank < world->size; rank++) {
            const char *warning = all[rank].warning.message;
            if (warning[0] && !name_list_has(&known, warning))
                record_warning("%s: %s", all[rank].node.message, name_list_keep(&known, warning));
        }
        free(all);
    }
    name_list_clear(&known);
}

void record_curve(const char *probe, const char *label, double latency_s, const measurement *first)
{
    record.curve = record_add("curves");
    json_put_text(record.curve, "probe", probe);
    json_put_text(record.curve, "curve", label);
    json_put_number(record.curve, "latency_s", latency_s);
    if (first) {
        json_put_integer(record.curve, "ranks", first->query.ranks);
        json_put_text(record.curve, "memory", memory_words[first->memory]);
    }
    if (!first || first->query.op == MODEL_P2P || first->query.ranks == 1)
        json_array_append(record.link_curves, record.curve);
}

void record_timing(measurement row)
{
    row.run = json_text_at(record.document, "run");
    row.system = "";
    /* A row is far shorter than the stream's buffer, so it reaches the file whole. */
    measurement_write(record.rows, &row);
    model_error error;
    if (!flush_rows(&error))
        run_fail("%s; free some space, or name another --output", error.message);
    record.timings++;

    const model_query *query = &row.query;
    double bus_factor = query->ranks > 1 ? model_bus_factor(query->op, query->ranks) : 1;
    double bytes_per_s = bus_factor * fmax(query->siblings, 1) * (double)query->bytes / row.time_s;
    json_put_number(record.curve, "peak_bytes_per_s",
                    fmax(json_number_at(record.curve, "peak_bytes_per_s"), bytes_per_s));
    json_put_integer(record.curve, "largest_bytes", query->bytes);
}
