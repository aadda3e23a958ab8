#include "calibrate/imported.h"

#include "common/messages.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct collector {
    FILE *out;
    measurement *last;
} collector;

static bool describe_row(const measurement *row, void *context, model_error *error)
{
    const collector *rows = context;
    const model_query *query = &row->query;
    (void)error;
    fprintf(rows->out, "%s %d/%d %lld %.7g", model_word(MODEL_WORDS_OP, (int)query->op),
            query->ranks, query->nodes, (long long)query->bytes, row->time_s * 1e6);
    const char *words[] = {layer_words[row->layer],
                           row->mode != MODE_SINGLE ? mode_words[row->mode] : "",
                           memory_words[row->memory]};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        fprintf(rows->out, "%s%s", words[i][0] != '\0' ? " " : "", words[i]);
    if (row->layer == LAYER_CUDA)
        fprintf(rows->out, " %d>%d", query->source, query->destination);
    fputc('\n', rows->out);
    *rows->last = *row;
    return true;
}

imported import_text(const char *text, import_hints hints)
{
    imported result = {0};
    char *rows = NULL;
    size_t length = 0;
    collector into = {open_memstream(&rows, &length), &result.last};
    FILE *messages = fopen(".messages", "w");
    int terminal = dup(STDERR_FILENO);
    write_text("log", text);

    model_error error = {""};
    messages_start("calibrate");
    dup2(fileno(messages), STDERR_FILENO);
    result.ok = import_measurements((char *[]){"log"}, 1, hints, describe_row, &into, &error);
    dup2(terminal, STDERR_FILENO);

    close(terminal);
    fclose(messages);
    fclose(into.out);
    result.rows = text_printf("%s", rows);
    result.messages = text_printf("%s%s", read_text(".messages"), result.ok ? "" : error.message);
    free(rows);
    return result;
}

void assert_refused(const char *text, import_hints hints, const char *message)
{
    imported result = import_text(text, hints);
    ck_assert_msg(!result.ok, "was read as: %.900s", result.rows);
    ASSERT_HAS(result.messages, message);
}
