/* Parses Huawei's hccl_test. Only the time is read: bandwidth is GB/s or GiB/s by version. */
#include "measure/import/nccl_evidence.h"
#include "measure/import/table_row.h"
#include "measure/support/allocate.h"

#include <string.h>

enum {
    TIME_COLUMN = 1,
    BANDWIDTH_COLUMN
};

typedef struct hccl_state {
    plain_table table;
    size_t check_column; /* the index of "check_result"; 0 if there is none */
    unsigned ops_named;  /* a bit for each model_op named in the text since the last table */
    measurement row;
} hccl_state;

static void open_table(hccl_state *hccl, const text_line *line, const char *header, timing_log *log)
{
    word headings[8];
    size_t count = split_words(header, headings, COUNT_OF(headings));
    hccl->check_column = contains(header, "check_result") ? count - 1 : 0;
    hccl->row = (measurement)MEASUREMENT_INIT;
    hccl->row.layer = LAYER_HCCL;
    /* The operations that are read from hccl_test are those of nccl-tests. */
    int op = log_op_from_mention(log, line->number, nccl_ops_with(0), hccl->ops_named);
    hccl->ops_named = 0;
    if (count > BANDWIDTH_COLUMN &&
        log_require_flags(log, line->number, op, "hccl_test does not print what it ran, or where",
                          &hccl->row.query))
        table_open(&hccl->table, line, header, count, log);
}

static void add_row(hccl_state *hccl, const table_row *row, const text_line *line, timing_log *log)
{
    word check = row->fields[hccl->check_column];
    printed_number time_us;
    if (hccl->check_column > 0 && !word_is(check, "success") && !word_is(check, "NULL")) {
        log_leave_out_row(log, line->number,
                          line->unterminated && !word_is(check, "failed")
                              ? reason_cut_off
                              : reason_failed_validation);
    } else if (table_read_number(row, TIME_COLUMN, line, &time_us, log)) {
        hccl->row.query.bytes = row->key;
        hccl->row.time_s = time_us.value * 1e-6;
        log_add_row(log, line->number, hccl->row);
    }
}

static bool read_line(void *state, const text_line *line, void *log)
{
    hccl_state *hccl = state;
    table_row row;
    if (table_read_row(&hccl->table, line, &row, log)) {
        add_row(hccl, &row, line, log);
        return true;
    }
    const char *header = strstr(line->text, "data_size");
    if (header != NULL && contains(header, "g_time(us)")) {
        hccl->table.columns = 0;
        open_table(hccl, line, header, log);
        return true;
    }
    hccl->ops_named |= ops_named_in(line->text, "_test");
    return false;
}

const text_format hccl_test_format = {"hccl_test", sizeof(hccl_state), read_line, NULL};
