/* Measurement CSV. This file only recognises the header; measurements_read() parses the rows. */
#include "measure/import/timing_log.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "measure/timings/measurement_csv.h"

#define MAX_HEADER_LINE 64

typedef struct csv_state {
    bool has_header;        /* near the top, where the CSV reader looks for one */
    long sure_header_line;  /* anywhere; it names time_us, so it is no command line */
    long unterminated_line; /* the last line's number if it has no line end; otherwise 0 */
} csv_state;

/* A header may lack one required column, so that the CSV reader gets to name the missing one. */
static bool is_csv_header(const char *text)
{
    static const int required[] = {QUERY_FIELD_OP, QUERY_FIELD_RANKS, QUERY_FIELD_BYTES,
                                   COLUMN_TIME};
    unsigned found = 0;
    for (size_t length = 0; *text != '\0'; text += length + (text[length] != '\0')) {
        char heading[32];
        length = strcspn(text, ",;| \"");
        word_copy((word){text, length}, heading, sizeof heading);
        for (size_t i = 0; i < COUNT_OF(required); i++)
            found |= same_word(heading, column_name(required[i])) ? 1U << i : 0;
    }
    return __builtin_popcount(found) >= (int)COUNT_OF(required) - 1;
}

static bool read_csv_line(void *state, const text_line *line, void *log)
{
    csv_state *csv = state;
    (void)log;
    csv->has_header |= line->number <= MAX_HEADER_LINE && is_csv_header(line->text);
    if (contains(line->text, "time_us") && is_csv_header(line->text))
        csv->sure_header_line = line->number;
    csv->unterminated_line = line->unterminated ? line->number : 0;
    return false;
}

static bool pass_csv_row(const measurement *row, void *context, model_error *error)
{
    timing_log *log = context;
    measurement resolved = *row;
    log->input->line = row->line;
    log_shown_or_flag(log, FACT_OP, (int)row->query.op);
    log_shown_or_flag(log, FACT_RANKS, row->query.ranks);
    int nodes = log_shown_or_flag(log, FACT_NODES, row->query.nodes ? row->query.nodes : NOT_SHOWN);
    resolved.query.nodes = nodes != NOT_SHOWN ? nodes : 0;
    log->rows++;
    return log->visit(&resolved, log->context, error);
}

static void finish_csv(void *state, void *target)
{
    const csv_state *csv = state;
    timing_log *log = target;
    input_file *input = log->input;
    if (!log_start_csv(log, csv->sure_header_line) || !csv->has_header)
        return;
    input->failed =
        !measurements_read(input->stream, input->name, pass_csv_row, log, &input->error);
    if (csv->unterminated_line > 0)
        input_warn(input, csv->unterminated_line,
                   "the last row has no line end, so it may be cut off");
}

const text_format measurement_csv_format = {"measurement CSV", sizeof(csv_state), read_csv_line,
                                            finish_csv};
