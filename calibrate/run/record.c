#include "run/record.h"

#include "common/whole_output.h"
#include "measure/support/allocate.h"
#include "measure/timings/measurement_csv.h"
#include "run/watchdog.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

record *record_create(const char *node)
{
    static const char *const lists[] = {"nodes", "gpus", "ports",  "skipped",
                                        "plan",  "slow", "curves", "warnings"};
    record *self = allocate(1, sizeof *self);
    char started[32];
    struct tm parts;
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&(time_t){time(NULL)}, &parts));
    self->link_curves = json_array();
    json_t *name = json_text(node);
    snprintf(self->run, sizeof self->run, "%s %s", json_string_value(name), started);
    json_decref(name);
    self->document = json_pack("{sisosss{}s{}}", "format", 1, "run", json_text(self->run),
                               "started", started, "versions", "settings");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        json_object_set_new(self->document, lists[i], json_array());
    return self;
}

void record_free(record *self)
{
    if (!self)
        return;
    if (self->rows)
        fclose(self->rows);
    json_decref(self->document);
    json_decref(self->link_curves);
    free(self);
}

bool record_open(record *self, const char *folder, model_error *error)
{
    self->folder = folder;
    file_path path = path_in(self->folder, MEASUREMENTS_FILE);
    self->rows = fopen(path.text, "wx");
    if (self->rows)
        measurements_write_header(self->rows);
    return (self->rows && fflush(self->rows) == 0) ||
           error_set(error, "cannot write %s: %s", path.text, strerror(errno));
}

static bool write_document(FILE *out, void *document, model_error *error)
{
    (void)error;
    json_print(out, document);
    return true;
}

bool record_save(record *self, model_error *error)
{
    if (!self)
        return true;
    fsync(fileno(self->rows));
    json_put_integer(self->document, "timings", (json_int_t)self->timings);
    file_path path = path_in(self->folder, RECORD_FILE);
    return output_write_whole((output_target){path.text, true}, write_document, self->document,
                              error);
}

json_t *record_add(record *self, const char *list)
{
    return json_add_row(json_object_get(self->document, list));
}

void record_slow(record *self, const char *node, const char *device, double rate_bytes_per_s,
                 double usual_bytes_per_s)
{
    if (!self)
        return;
    json_t *row = record_add(self, "slow");
    json_put_text(row, "node", node);
    json_put_text(row, "device", device);
    json_put_number(row, "rate_bytes_per_s", rate_bytes_per_s);
    json_put_number(row, "usual_bytes_per_s", usual_bytes_per_s);
}

void record_skipped(record *self, const char *probe, const char *reason)
{
    if (!self)
        return;
    json_t *row = record_add(self, "skipped");
    json_put_text(row, "probe", probe);
    json_put_text(row, "reason", reason);
    run_print("skipped %s: %s", probe, reason);
}

void record_warning(record *self, const char *format, ...)
{
    if (!self)
        return;
    model_error warning;
    FORMAT_INTO(warning.message, sizeof warning.message, format);
    json_array_append_new(json_object_get(self->document, "warnings"), json_text(warning.message));
    run_print("warning: %s", warning.message);
}

static json_t *add_curve(record *self, const char *probe, const char *label, double latency_s)
{
    json_t *curve = record_add(self, "curves");
    json_put_text(curve, "probe", probe);
    json_put_text(curve, "curve", label);
    json_put_number(curve, "latency_s", latency_s);
    return curve;
}

void record_latency(record *self, const char *probe, const char *label, double latency_s)
{
    if (self)
        json_array_append(self->link_curves, add_curve(self, probe, label, latency_s));
}

static void start_curve(record *self, const measurement *row, const char *probe, const char *label)
{
    /* The first size's time counts as the latency only if that size is small. */
    const int64_t largest_latency_bytes = 1024;
    json_t *curve = add_curve(self, probe, label,
                              row->query.bytes <= largest_latency_bytes ? row->time_s : NAN);
    json_put_integer(curve, "ranks", row->query.ranks);
    json_put_text(curve, "memory", memory_words[row->memory]);
    if (row->query.op == MODEL_P2P || row->query.ranks == 1)
        json_array_append(self->link_curves, curve);
    self->curve = curve;
    self->peak_bytes_per_s = 0;
}

void record_timing(record *self, const measurement *row, const char *probe, const char *curve,
                   bool starts_curve)
{
    measurement named = *row;
    named.run = self->run;
    /* A row is far shorter than the stream's buffer, so it reaches the file whole. */
    measurement_write(self->rows, &named);
    if (fflush(self->rows) != 0)
        run_fail("cannot write %s: %s; free some space, or name another --output",
                 path_in(self->folder, MEASUREMENTS_FILE).text, strerror(errno));
    self->timings++;

    if (starts_curve)
        start_curve(self, row, probe, curve);
    const model_query *query = &row->query;
    double bus_factor = query->ranks > 1 ? model_bus_factor(query->op, query->ranks) : 1;
    double rate_bytes_per_s =
        bus_factor * fmax(query->siblings, 1) * (double)query->bytes / row->time_s;
    self->peak_bytes_per_s = fmax(self->peak_bytes_per_s, rate_bytes_per_s);
    json_put_number(self->curve, "peak_bytes_per_s", self->peak_bytes_per_s);
    json_put_integer(self->curve, "largest_bytes", query->bytes);
}
