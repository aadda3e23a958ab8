/* Parses Huawei's hccl_test. Only the time is read: bandwidth is GB/s or GiB/s by version. The
 * columns are the size, the time, the bandwidth and, in most versions, the result of a check. */
#include "measure/import/plain_table.h"
#include "measure/support/allocate.h"

typedef struct hccl_state {
    plain_table table;
    bool has_check;
    unsigned ops_named; /* in the text since the last table */
} hccl_state;

static void open_table(hccl_state *hccl, const text_line *line, const char *header, timing_log *log)
{
    word headings[8];
    size_t columns = split_words(header, headings, COUNT_OF(headings));
    int op = log_op_from_mention(log, hccl->ops_named);
    *hccl =
        (hccl_state){{.shared.layer = LAYER_HCCL}, .has_check = contains(header, "check_result")};
    if (table_header_is_whole(line, header, "(GB/s) check_result", log) && columns >= 3 &&
        log_complete_facts(log, op, 0, 0, "hccl_test does not print what it ran, or where",
                           &hccl->table.shared.query))
        table_open(&hccl->table, line, header, columns, log);
}

static void add_row(const hccl_state *hccl, const text_line *line, timing_log *log)
{
    const plain_table *table = &hccl->table;
    word check = table->fields[table->columns - 1];
    bool may_be_cut_off = line->unterminated && !word_is(check, "failed");
    double time_us = 0;
    if (hccl->has_check && !word_in(check, "success NULL"))
        log_leave_out_row(log, may_be_cut_off ? reason_cut_off : reason_failed_validation);
    else if (table_read_number(table, 1, &time_us, log))
        log_add_row(log, &table->shared, table->key, time_us * 1e-6);
}

static bool read_line(void *state, const text_line *line, void *log)
{
    hccl_state *hccl = state;
    if (table_read_row(&hccl->table, line, log)) {
        add_row(hccl, line, log);
        return true;
    }
    const char *header = strstr(line->text, "data_size");
    if (header != NULL && contains(header, "g_time(us)")) {
        open_table(hccl, line, header, log);
        return true;
    }
    hccl->ops_named |= ops_named_in(line->text, "_test");
    return false;
}

const text_format hccl_test_format = {"hccl_test", sizeof(hccl_state), read_line, NULL};
