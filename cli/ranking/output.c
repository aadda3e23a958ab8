/* What `plan` and `serve` print alike. */
#include "ranking/ranking.h"

#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void put_bytes(json_t *row, const char *key, double bytes)
{
    if (bytes < 0x1p62)
        json_put_integer(row, key, (json_int_t)(bytes + 0.5));
    else
        json_put_number(row, key, bytes);
}

static json_t *field_json(const input_field *field, const void *value)
{
    if (field->kind == INPUT_TEXT)
        return json_text(*(const char *const *)value);
    if (field->kind != INPUT_WORD && field->kind != INPUT_COUNT)
        return json_number_or_null(*(const double *)value != 0 ? *(const double *)value : NAN);
    int number = *(const int *)value;
    if (field->kind == INPUT_COUNT)
        return number >= field->minimum ? json_integer(number) : json_null();
    const char *word = model_word(field->vocabulary, number);
    if (field->vocabulary == MODEL_WORDS_ZERO)
        return json_integer(strtol(word, NULL, 10));
    return number || field->vocabulary != MODEL_WORDS_TOGGLE ? json_text(word) : json_null();
}

void put_fields(json_t *row, const input_field *fields, const void *record, size_t end_offset)
{
    for (const input_field *field = fields; field->name; field++)
        if (field->offset < end_offset)
            json_object_set_new(row, field->name,
                                field_json(field, (const char *)record + field->offset));
}

void add_collective_row(json_t *rows, const model_collective *call)
{
    json_t *row = json_add_row(rows);
    put_word(row, "dimension", MODEL_WORDS_DIMENSION, call->dimension);
    json_put_text(row, "purpose", call->purpose);
    put_word(row, "op", MODEL_WORDS_OP, call->op);
    put_word(row, "algorithm", MODEL_WORDS_ALGORITHM, call->algorithm);
    json_put_integer(row, "ranks", call->ranks);
    json_put_integer(row, "stride", call->stride);
    json_put_text(row, "tier", call->tier_name);
    json_put_integer(row, "bytes", call->bytes);
    json_put_integer(row, "count", call->count);
    json_put_number(row, "time_s", call->time_s);
    json_put_number(row, "total_s", call->total_s);
    json_put_number(row, "exposed_s", call->exposed_s);
}

static json_t *model_json(const model_transformer *model, model_shape shape)
{
    json_t *notes = json_array();
    for (size_t i = 0; model_transformer_note(model, i); i++)
        json_array_append_new(notes, json_text(model_transformer_note(model, i)));
    return json_pack("{so sI sI si si si si si si si si so}", "model_type",
                     json_text(shape.model_type), "parameters", (json_int_t)shape.parameters,
                     "active_parameters", (json_int_t)shape.active_parameters, "layers",
                     shape.layers, "expert_layers", shape.expert_layers, "hidden_size",
                     shape.hidden_size, "heads", shape.heads, "kv_heads", shape.kv_heads,
                     "vocabulary", shape.vocabulary, "experts", shape.experts, "experts_per_token",
                     shape.experts_per_token, "notes", notes);
}

void print_for_programs(const ranking *self, const char *key, const void *job)
{
    json_t *layouts = json_array();
    json_t *systems = json_array();
    for (const search *found = self->searches; found < self->searches + self->count; found++) {
        for (size_t i = 0; i < found->shown; i++)
            json_array_append_new(layouts,
                                  self->command->layout_json(found, i, self->flags.explain));
        json_array_append(systems, found->summary);
    }
    json_t *asked = json_object();
    put_fields(asked, self->command->job_fields, job, SIZE_MAX);
    json_object_del(asked, "memory_limit_bytes"); /* each system has its own */
    json_t *document = json_pack("{so so so so}", "model", model_json(self->model, self->shape),
                                 key, asked, "layouts", layouts, "systems", systems);
    if (self->flags.format == FORMAT_JSON) {
        json_print(stdout, document);
    } else {
        for (size_t i = 0; model_transformer_note(self->model, i); i++)
            warn_user("%s", model_transformer_note(self->model, i)); /* CSV has no place for it */
        print_members_as_csv(layouts);
    }
    json_decref(document);
}

void print_model_notes(FILE *out, const ranking *self)
{
    for (size_t i = 0; model_transformer_note(self->model, i); i++)
        print_remark(out, "Note: %s", model_transformer_note(self->model, i));
}

void print_misfit(FILE *out, bool is_alone, double excess_bytes, double limit_bytes)
{
    print_remark(out, "%s needs %s more than the limit of %s on each GPU. Try more GPUs%s.",
                 is_alone ? "This layout does not fit: it" : "Nothing fits. The nearest miss",
                 bytes_text(excess_bytes).text, bytes_text(limit_bytes).text,
                 is_alone ? ", or another layout" : "");
}

void print_interval(FILE *out, const char *what, double low_s, double high_s, const char *evidence)
{
    print_remark(out, "The first layout's %s has an 80%% interval of %s to %s.", what,
                 time_text(low_s).text, time_text(high_s).text);
    print_remark(out, "Evidence: %s.", evidence);
}

void print_heading(const ranking *self, const char *job)
{
    short_text active = number_text((double)self->shape.active_parameters / 1e9);
    print_line("%s, %s billion parameters%s%s", self->shape.model_type,
               number_text((double)self->shape.parameters / 1e9).text,
               self->shape.experts ? lasting_text(" (%s billion active)", active.text) : "", job);
    print_model_notes(stdout, self);
}

static bool is_filled(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *cell = json_object_get(json_array_get(rows, i), key);
        if (json_is_string(cell) || json_number_value(cell) > 0)
            return true;
    }
    return false;
}

void print_layouts(const ranking *self, const search *found, const char *title, layout_table table)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < (found ? found->shown : self->count); i++) {
        json_t *row = found ? table.row(self, found, i) : table.row(self, &self->searches[i], 0);
        bool is_tied = found && found->ties > 1 && json_is_true(json_object_get(row, "tied"));
        if (found)
            json_put_formatted(row, "place", "%zu%s", i + 1, is_tied ? "=" : "");
        else
            json_put_text(row, "label", self->searches[i].on.label);
        json_array_append_new(rows, row);
    }
    if (found) {
        putchar('\n');
        print_line("%s: %s searched", found->on.label,
                   count_text(json_number_at(found->summary, "searched"), "layout").text);
    }
    table_column *shown = allocate(table.column_count, sizeof *shown);
    for (size_t i = 0; i < table.column_count; i++)
        if (is_filled(rows, table.columns[i].key))
            shown[i] = table.columns[i];
    bool has_tight = is_filled(rows, "tight");
    print_section(title, shown, table.column_count, rows);
    free(shown);
    if (has_tight)
        puts("  A tight layout should fit, but with so little to spare that it may run out of "
             "memory.");
    if (found && found->ties > 1)
        printf("  = %zu layouts tie for first: they differ by less than the prediction's error.\n",
               found->ties);
}

void print_collectives(const char *title, json_t *rows)
{
    static const table_column columns[] = {
        {"dimension", "", STYLE_TEXT},       {"purpose", "purpose", STYLE_TEXT},
        {"op", "operation", STYLE_TEXT},     {"ranks", "ranks", STYLE_NUMBER},
        {"tier", "tier", STYLE_TEXT},        {"bytes", "size", STYLE_BYTES},
        {"count", "calls", STYLE_NUMBER},    {"time_s", "each", STYLE_SECONDS},
        {"total_s", "total", STYLE_SECONDS}, {"exposed_s", "exposed", STYLE_SECONDS},
    };
    print_section(title, columns, COUNT_OF(columns), json_incref(rows));
}

void print_command(FILE *out, const char *title, const char *environment, const char *command)
{
    print_subtitle(out, title);
    if (*environment)
        print_remark(out, "export %s", environment);
    if (out != stdout)
        page_command(out, command);
    else if (strchr(command, '\n')) /* a script, which an indent would break */
        puts(command);
    else /* a flag stays on the line of its value */
        print_wrapped(lasting_text("  %s", command), strstr(command, " --") ? " --" : " ", " \\\n ",
                      0);
}
