/* Measurement CSV. This file only recognises the header; measurements_read() parses the rows. */
#include "measure/import/timing_log.h"
#include "measure/text/line_words.h"
#include "measure/timings/measurement_csv.h"

#include <string.h>

#define MAX_HEADER_LINE 64

typedef struct csv_state {
    bool has_header;
    long unterminated_line; /* the last line's number if it has no line end; otherwise 0 */
} csv_state;

/* A header may lack one required column, so that the CSV reader gets to name the missing one. */
static bool is_header(const char *text)
{
    static const char separators[] = ",; \"";
    unsigned columns = 0;
    for (text += strspn(text, separators); *text != '\0'; text += strspn(text, separators)) {
        word piece = {text, strcspn(text, separators)};
        char heading[32];
        word_copy(piece, heading, sizeof heading);
        int column = column_find(heading);
        if (column == COLUMN_TIME || (column >= 0 && column < QUERY_REQUIRED_FIELD_COUNT))
            columns |= 1U << column;
        text += piece.length;
    }
    return __builtin_popcount(columns) >= QUERY_REQUIRED_FIELD_COUNT;
}

static bool read_line(void *state, const text_line *line, void *target)
{
    csv_state *csv = state;
    (void)target;
    if (!csv->has_header && line->number <= MAX_HEADER_LINE)
        csv->has_header = is_header(line->text);
    csv->unterminated_line = line->unterminated ? line->number : 0;
    return false;
}

static bool pass_row(const measurement *row, void *context, model_error *error)
{
    timing_log *log = context;
    measurement resolved = *row;
    log_shown_or_flag(log, row->line, FACT_OP, (int)row->query.op);
    log_shown_or_flag(log, row->line, FACT_RANKS, row->query.ranks);
    int nodes = row->query.nodes > 0 ? row->query.nodes : NOT_SHOWN;
    nodes = log_shown_or_flag(log, row->line, FACT_NODES, nodes);
    resolved.query.nodes = nodes != NOT_SHOWN ? nodes : 0;
    log->rows++;
    return log->visit(&resolved, log->context, error);
}

static void finish(void *state, void *target)
{
    const csv_state *csv = state;
    timing_log *log = target;
    input_file *input = log->input;
    if (!csv->has_header || log->tables > 0 || input->failed)
        return;
    rewind(input->stream);
    input->failed = !measurements_read(input->stream, input->name, pass_row, log, &input->error);
    if (!input->failed && csv->unterminated_line > 0)
        input_warn(input, csv->unterminated_line,
                   "the last row has no line end, so it may be cut off");
}

const text_format measurement_csv_format = {"measurement CSV", sizeof(csv_state), read_line,
                                            finish};
