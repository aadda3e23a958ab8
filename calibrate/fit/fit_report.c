#include "fit/fit_report.h"

#include "common/aligned_table.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <string.h>

enum {
    LINE_COLUMNS = 100
};

static const char *const fate_words[] = {"moved", "confirmed", "unidentified"};

static const table_column data_columns[] = {
    {"name", NULL, STYLE_TEXT},    {"fate", NULL, STYLE_TEXT},
    {"unit", NULL, STYLE_TEXT},    {"base_value", NULL, STYLE_NUMBER},
    {"value", NULL, STYLE_NUMBER}, {"uncertainty_fraction", NULL, STYLE_PERCENT}};

static json_t *data_rows(const findings *found)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < found->constant_count; i++) {
        const constant_finding *item = &found->constants[i];
        json_t *row = json_add_row(rows);
        json_put_text(row, "name", item->which->name);
        json_put_text(row, "fate", fate_words[item->fate]);
        json_put_text(row, "unit", item->which->unit);
        json_put_number(row, "base_value", item->base_value);
        json_put_number(row, "value", item->value);
        json_put_number(row, "uncertainty_fraction", item->uncertainty);
    }
    return rows;
}

static void print_json(const findings *found, json_t *rows)
{
    json_t *document = json_object();
    json_put_text(document, "verdict", health_words[found->against_base.judged.health]);
    json_put_integer(document, "timings", (json_int_t)found->timings.all.count);
    json_put_number(document, "error_before_fraction", found->errors.base);
    json_put_number(document, "error_without_correction_fraction", found->errors.physical);
    json_put_number(document, "error_after_fraction", found->errors.calibrated);
    const model_query *sweep = &found->next.sweep;
    if (sweep->ranks > 0)
        json_object_set_new(document, "measure_next",
                            json_pack("{sssisi}", "op", model_word(MODEL_WORDS_OP, sweep->op),
                                      "ranks", sweep->ranks, "nodes", sweep->nodes));
    json_object_set(document, "parameters", rows);
    json_print(stdout, document);
    json_decref(document);
}

const table_column moved_columns[MOVED_COLUMN_COUNT] = {
    {"name", "parameter", STYLE_TEXT},
    {"was", "was", STYLE_TEXT},
    {"is", "is", STYLE_TEXT},
    {"uncertainty_fraction", "to within", STYLE_PERCENT}};

json_t *moved_rows(const findings *found)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < found->constant_count; i++) {
        const constant_finding *item = &found->constants[i];
        if (item->fate != FATE_MOVED)
            continue;
        json_t *row = json_add_row(rows);
        json_put_text(row, "name", item->which->name);
        json_put_text(row, "was", quantity_text(item->base_value, item->which->unit).text);
        json_put_text(row, "is", quantity_text(item->value, item->which->unit).text);
        json_put_number(row, "uncertainty_fraction", item->uncertainty);
    }
    return rows;
}

static void print_moved(const findings *found)
{
    json_t *rows = moved_rows(found);
    if (json_array_size(rows) == 0)
        puts("\nNo parameter moved.");
    print_section("Moved", moved_columns, COUNT_OF(moved_columns), rows);
}

/* A line for each part: "library.ll.*: base step". */
static void print_names(const findings *found, constant_fate fate, const char *title)
{
    const char *previous = NULL;
    int column = 0;
    for (size_t i = 0; i < found->constant_count; i++) {
        if (found->constants[i].fate != fate)
            continue;
        const char *name = found->constants[i].which->name;
        const char *dot = strrchr(name, '.');
        int part_length = dot ? (int)(dot + 1 - name) : 0;
        if (!previous)
            printf("\n%s", title);
        if (!previous || strncmp(previous, name, (size_t)part_length) != 0 ||
            strchr(previous + part_length, '.') ||
            column + (int)strlen(name + part_length) >= LINE_COLUMNS)
            column = printf("\n  %.*s*:", part_length, name);
        column += printf(" %s", name + part_length);
        previous = name;
    }
    if (previous)
        putchar('\n');
}

void print_findings(output_format format, const findings *found, bool with_verdict)
{
    json_t *rows = data_rows(found);
    if (format == FORMAT_JSON) {
        print_json(found, rows);
    } else if (format == FORMAT_CSV) {
        table_print(stdout, format, data_columns, COUNT_OF(data_columns), rows);
    } else {
        if (with_verdict)
            findings_print_summary(found, stdout);
        else
            findings_print_gains(found, stdout);
        print_moved(found);
        print_names(found, FATE_UNIDENTIFIED, "Not identified by these timings, and held");
    }
    json_decref(rows);
}
