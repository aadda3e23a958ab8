#include "output.h"

#include "measure/support/allocate.h"

#include <string.h>

enum {
    LINE_WIDTH = 96
};

void put_word(json_t *row, const char *key, model_vocabulary vocabulary, int value)
{
    json_put_text(row, key, model_word(vocabulary, value));
}

void put_bytes(json_t *row, const char *key, double bytes)
{
    if (bytes < 0x1p62)
        json_put_integer(row, key, (json_int_t)(bytes + 0.5));
    else
        json_put_number(row, key, bytes);
}

static model_shape shape_of(const model_transformer *model)
{
    model_shape shape = MODEL_SHAPE_INIT;
    model_transformer_shape(model, &shape);
    return shape;
}

json_t *model_json(const model_transformer *model)
{
    model_shape shape = shape_of(model);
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

json_t *collective_row(const model_collective *call)
{
    json_t *row = json_object();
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
    return row;
}

void print_text(const char *before, const char *text, const char *after)
{
    json_t *utf8 = json_text(text);
    fputs(before, stdout);
    print_plain(stdout, json_string_value(utf8));
    fputs(after, stdout);
    json_decref(utf8);
}

void print_model(const model_transformer *model)
{
    model_shape shape = shape_of(model);
    print_text("", shape.model_type, ", ");
    printf("%s billion parameters", number_text((double)shape.parameters / 1e9).text);
    if (shape.experts)
        printf(" (%s billion active)", number_text((double)shape.active_parameters / 1e9).text);
}

void print_model_notes(const model_transformer *model)
{
    for (size_t i = 0; model_transformer_note(model, i); i++)
        print_text("  Note: ", model_transformer_note(model, i), "\n");
}

void print_collectives(const char *title, json_t *rows)
{
    static const table_column columns[] = {
        {"dimension", "", STYLE_TEXT},       {"purpose", "purpose", STYLE_TEXT},
        {"op", "operation", STYLE_TEXT},     {"ranks", "ranks", STYLE_NUMBER},
        {"tier", "tier", STYLE_TEXT},        {"bytes", "size", STYLE_BYTES},
        {"count", "count", STYLE_NUMBER},    {"time_s", "each", STYLE_SECONDS},
        {"total_s", "total", STYLE_SECONDS}, {"exposed_s", "exposed", STYLE_SECONDS},
    };
    print_section(title, columns, COUNT_OF(columns), rows);
}

void print_flags(const char *title, const char *flags)
{
    printf("\n%s\n", title);
    print_arguments(flags);
}

void print_arguments(const char *flags)
{
    if (strchr(flags, '\n')) { /* a script, which an indent would break */
        puts(flags);
        return;
    }
    const char *separator = strstr(flags, " --") ? " --" : " "; /* a flag stays with its value */
    putchar(' ');
    for (int column = 1; *flags;) {
        const char *next = strstr(flags, separator);
        int length = next ? (int)(next - flags) : (int)strlen(flags);
        if (column > 1 && column + length > LINE_WIDTH) {
            fputs(" \\\n ", stdout);
            column = 1;
        }
        column += printf(" %.*s", length, flags);
        flags += length + (next != NULL);
    }
    putchar('\n');
}

void print_ranking_csv(const model_transformer *model, json_t *rows)
{
    for (size_t i = 0; model_transformer_note(model, i); i++)
        warn_user("%s", model_transformer_note(model, i));
    table_column columns[MAX_COLUMNS];
    size_t count = 0;
    const char *key;
    json_t *value;
    json_object_foreach(json_array_get(rows, 0), key, value)
    {
        if (count < MAX_COLUMNS)
            columns[count++] = (table_column){key, NULL, STYLE_TEXT};
    }
    table_print(stdout, FORMAT_CSV, columns, count, rows);
    json_decref(rows);
}
