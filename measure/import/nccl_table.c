#include "measure/import/nccl_table.h"

#include "measure/support/allocate.h"

#include <stdlib.h>

/* After this many rows, the operation and ranks are inferred early, to keep memory bounded. */
#define MAX_HELD_ROWS (1 << 16)

struct held_row {
    int64_t bytes;
    double time_s;
    double check;
    double in_place_check;
    const nccl_type *type;
    long line;
};

static bool row_failed(const nccl_table *table, const held_row *row, nccl_footer footer)
{
    const model_query *query = &table->query;
    if (footer == NCCL_FOOTER_OK && table->layout.prints_max_error)
        return false;
    /* Old versions print an in-place error even for operations that cannot run in place. */
    return nccl_check_fails(row->check, row->type, &table->layout, query->ranks) ||
           (nccl_check_fails(row->in_place_check, row->type, &table->layout, query->ranks) &&
            (nccl_ops_with(NCCL_NEVER_IN_PLACE) & 1U << query->op) == 0);
}

static void pass_row(const nccl_table *table, const held_row *row, timing_log *log)
{
    measurement timing = MEASUREMENT_INIT;
    timing.layer = table->layer;
    timing.query = table->query;
    timing.query.datatype = row->type->datatype;
    timing.query.bytes = row->bytes;
    timing.time_s = row->time_s;
    log_add_row(log, row->line, timing);
}

static bool infer_query(nccl_table *table, timing_log *log)
{
    if (!table->is_inferred) {
        table->query.size = sizeof table->query;
        table->is_inferred = true;
        if (!nccl_evidence_infer(&table->evidence, &table->layout, table->header_line,
                                 &table->query, log))
            table->query.ranks = 0;
    }
    return table->query.ranks > 0;
}

static void flush_rows(nccl_table *table, nccl_footer footer, timing_log *log)
{
    size_t count = table->held_count;
    table->held_count = 0;
    if (count == 0 || !infer_query(table, log))
        return;
    for (size_t i = 0; i < count; i++)
        table->has_failed_rows |= row_failed(table, &table->held[i], footer);
    /* If the footer reports a failure that no row shows, none can be trusted. */
    bool all_failed = footer == NCCL_FOOTER_FAILED && !table->has_failed_rows;
    for (size_t i = 0; i < count; i++) {
        if (all_failed || row_failed(table, &table->held[i], footer))
            log_leave_out_row(log, table->held[i].line, reason_failed_validation);
        else
            pass_row(table, &table->held[i], log);
    }
}

void nccl_table_add_row(nccl_table *table, const nccl_row *row, long line, timing_log *log)
{
    table->has_rows = true;
    if (table->unusable_reason != NULL || row->bytes == 0)
        return;
    if (!nccl_evidence_add_row(&table->evidence, row, &table->layout)) {
        log_leave_out_row(log, line, reason_inconsistent);
        return;
    }
    if (table->held == NULL)
        table->held = must_have(malloc(MAX_HELD_ROWS * sizeof *table->held));
    if (table->held_count == MAX_HELD_ROWS)
        flush_rows(table, NCCL_FOOTER_MISSING, log);
    table->held[table->held_count++] =
        (held_row){row->bytes, row->time.value * table->layout.time_unit_s,
                   row->check, row->in_place_check,
                   row->type,  line};
}

void nccl_table_close(nccl_table *table, nccl_footer footer, timing_log *log)
{
    if (table->has_rows && table->unusable_reason != NULL)
        log_leave_out_table(log, table->header_line, table->unusable_reason);
    flush_rows(table, footer, log);
    log_report_left_out(log);
    if (table->has_rows && footer == NCCL_FOOTER_MISSING)
        input_warn(log->input, table->header_line,
                   "this table has no footer, so it may be cut off; its whole rows are kept");
    free(table->held);
    free(table->evidence.listed.ranks);
    *table = (nccl_table){0};
}
