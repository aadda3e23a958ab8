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

json_t *layout_json(const ranking *self, const search *found, size_t index)
{
    json_t *row =
        json_pack("{so sI}", "system", json_text(found->on.label), "rank", (json_int_t)index + 1);
    self->command->put_layout(row, found, index, self->flags.explain);
    return row;
}

static void print_for_programs(const ranking *self, const void *job)
{
    json_t *layouts = json_array();
    json_t *systems = json_array();
    for (const search *found = self->searches; found < self->searches + self->count; found++) {
        for (size_t i = 0; i < found->shown; i++)
            json_array_append_new(layouts, layout_json(self, found, i));
        json_array_append(systems, found->summary);
    }
    json_t *asked = json_object();
    put_fields(asked, self->command->job_fields, job, SIZE_MAX);
    json_object_del(asked, "memory_limit_bytes"); /* each system has its own */
    json_t *document =
        json_pack("{so so so so}", "model", model_json(self->model, self->shape),
                  self->command->job_key, asked, "layouts", layouts, "systems", systems);
    if (self->flags.format == FORMAT_JSON) {
        json_print(stdout, document);
    } else {
        for (size_t i = 0; model_transformer_note(self->model, i); i++)
            warn_user("%s", model_transformer_note(self->model, i)); /* CSV has no place for it */
        print_members_as_csv(layouts);
    }
    json_decref(document);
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

void print_collectives(FILE *out, const char *title, json_t *rows)
{
    static const table_column columns[] = {
        {"dimension", "", STYLE_TEXT},       {"purpose", "purpose", STYLE_TEXT},
        {"op", "operation", STYLE_TEXT},     {"ranks", "ranks", STYLE_NUMBER},
        {"tier", "tier", STYLE_TEXT},        {"bytes", "size", STYLE_BYTES},
        {"count", "calls", STYLE_NUMBER},    {"time_s", "each", STYLE_SECONDS},
        {"total_s", "total", STYLE_SECONDS}, {"exposed_s", "exposed", STYLE_SECONDS},
    };
    print_table(out, title, columns, COUNT_OF(columns), json_incref(rows));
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

static bool is_filled(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *cell = json_object_get(json_array_get(rows, i), key);
        if (json_is_string(cell) || json_number_value(cell) > 0)
            return true;
    }
    return false;
}

static json_t *table_row(const ranking *self, listed_layout listed)
{
    json_t *row = layout_json(self, listed.found, listed.index);
    bool is_tied = listed.found->ties > 1 && json_is_true(json_object_get(row, "tied"));
    if (!listed.is_side_by_side) {
        json_put_formatted(row, "place", "%zu%s", listed.index + 1, is_tied ? "=" : "");
        json_object_del(row, "system");
    }
    json_put_formatted(row, "tokens", "%.0f", json_number_at(row, "tokens_per_s"));
    if (!json_is_true(json_object_get(row, "fits")))
        json_put_text(row, "over", bytes_text(json_number_at(row, "excess_bytes")).text);
    self->command->view->put_cells(row, self, listed);
    return row;
}

static void print_layout_table(FILE *out, const ranking_view *view, json_t *rows)
{
    table_column *shown = allocate(view->column_count, sizeof *shown);
    for (size_t i = 0; i < view->column_count; i++)
        if (is_filled(rows, view->columns[i].key))
            shown[i] = view->columns[i];
    bool has_tight = is_filled(rows, "tight");
    print_table(out, NULL, shown, view->column_count, rows);
    free(shown);
    if (has_tight)
        print_remark(out, "A tight layout should fit, but with so little to spare that it may run "
                          "out of memory.");
}

/* Lists the layouts of one search or, if `only` is NULL, the best of each. */
static void print_layouts(FILE *out, const ranking *self, const search *only, const char *title)
{
    bool is_page = out != stdout;
    size_t count = only ? only->shown : self->count;
    listed_layout *listed = allocate(count, sizeof *listed);
    json_t *rows = json_array();
    for (size_t i = 0; i < count; i++) {
        listed[i] = only ? (listed_layout){only, i, false, is_page}
                         : (listed_layout){&self->searches[i], 0, true, is_page};
        json_array_append_new(rows, table_row(self, listed[i]));
    }
    if (is_page) {
        html_element(out, "h2", "%s", title);
        self->command->view->draw_charts(out, self, listed, count);
    } else {
        putchar('\n');
        print_line("%s", title);
    }
    print_layout_table(out, self->command->view, rows);
    free(listed);
}

const char *search_name(const ranking *self, const search *found)
{
    short_text gpus = count_text(json_number_at(found->summary, "gpus"), "GPU");
    return self->scales ? lasting_text("%s, %s", found->on.label, gpus.text) : found->on.label;
}

static void print_search(FILE *out, const ranking *self, const search *found)
{
    short_text searched = count_text(json_number_at(found->summary, "searched"), "layout");
    print_layouts(
        out, self, found,
        lasting_text("%s: %s searched, best first", search_name(self, found), searched.text));
    if (found->ties > 1)
        print_remark(
            out, "= %zu layouts tie for first: they differ by less than the prediction's error.",
            found->ties);
    self->command->view->print_best(out, self, found);
}

static void print_side_by_side(FILE *out, const ranking *self)
{
    if (self->scales)
        print_layouts(out, self, NULL, "The best layout for each count of GPUs");
    else if (self->count > 1)
        print_layouts(out, self, NULL, "Side by side, each with its best layout");
}

/* The comparison is where the reader starts: at the top of a page, and at the end in a terminal. */
static void print_for_people(FILE *out, const void *context)
{
    const ranking *self = context;
    for (size_t i = 0; model_transformer_note(self->model, i); i++)
        print_remark(out, "Note: %s", model_transformer_note(self->model, i));
    if (out != stdout)
        print_side_by_side(out, self);
    for (size_t i = 0; i < self->count && (out != stdout || !self->scales); i++)
        print_search(out, self, &self->searches[i]);
    if (out == stdout)
        print_side_by_side(out, self);
}

void ranking_print(const ranking *self, const void *job, const char *job_text)
{
    short_text active = number_text((double)self->shape.active_parameters / 1e9);
    const char *heading = lasting_text(
        "%.100s, %s billion parameters%s%s", self->shape.model_type,
        number_text((double)self->shape.parameters / 1e9).text,
        self->shape.experts ? lasting_text(" (%s billion active)", active.text) : "", job_text);
    request_write_page(&self->flags, heading, print_for_people, self);
    if (self->flags.format == FORMAT_TABLE) {
        print_line("%s", heading);
        print_for_people(stdout, self);
    } else {
        print_for_programs(self, job);
    }
}
