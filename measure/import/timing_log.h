/* What all parsers of benchmark logs share. They pass rows and warnings to a timing_log, and it
 * supplies --op, --ranks and --nodes where a table does not show them. */
#ifndef MEASURE_TIMING_LOG_H
#define MEASURE_TIMING_LOG_H

#include "measure/text/line_words.h"
#include "measure/text/text_format.h"
#include "measure/timings/measurement.h"

#define NOT_SHOWN (-1) /* a value that the log does not state, or a flag that was not given */

typedef enum table_fact {
    FACT_OP,
    FACT_RANKS,
    FACT_NODES,
    FACT_COUNT
} table_fact;

/* The value of --op, --ranks or --nodes, and how it has been used over all the files. */
typedef struct fact_flag {
    int value;            /* or NOT_SHOWN */
    bool needed;          /* some table did not show the value */
    int first_ranks;      /* for --nodes: the ranks of the first table to use it; -1 once warned */
    model_error conflict; /* the first contradiction with a table; "" if there is none */
} fact_flag;

typedef struct timing_log {
    input_file *input;
    const char *run;  /* the `run` column: the file's name */
    fact_flag *flags; /* FACT_COUNT of them */
    measurement_visitor *visit;
    void *context;

    long rows;
    long tables;               /* the number of tables found so far */
    bool has_rejected_any;     /* a row or table was left out, and not for being cut off */
    bool took_nodes_from_flag; /* the current table's node count came from --nodes */
    struct {
        const char *reason;
        long first_line;
        long rows;
    } left_out; /* the rows that the next warning will report */
} timing_log;

extern const char *const fact_flag_names[FACT_COUNT];

/* Reasons that several parsers give, each to follow "left out 2 rows: ". */
extern const char reason_failed_validation[];
extern const char reason_cut_off[];
extern const char reason_inconsistent[];
extern const char reason_cpu_time[];

/* Adds the run, file and line to the row, and passes it to the visitor. Size 0 is dropped. */
void log_add_row(timing_log *log, long line, measurement row);

/* Consecutive rows with the same `reason`, compared by address, share one warning.
 * log_report_left_out() prints the one that is pending. */
void log_leave_out_row(timing_log *log, long line, const char *reason);
void log_report_left_out(timing_log *log);

void log_leave_out_table(timing_log *log, long line, const char *reason);

/* Returns `shown`, the value in the log, or else the flag's value; NOT_SHOWN if both are. */
int log_shown_or_flag(timing_log *log, long line, table_fact fact, int shown);

/* Copies the operation, ranks and nodes to the query. If any is NOT_SHOWN, it fails with
 * `ambiguity`, which says why the log is not enough, and names the flags to pass. */
bool log_require_facts(timing_log *log, long line, const int facts[FACT_COUNT],
                       const char *ambiguity, model_query *query);

/* log_require_facts() for a tool that prints at most the operation; flags supply the rest. */
bool log_require_flags(timing_log *log, long line, int shown_op, const char *ambiguity,
                       model_query *query);

/* A bit for each model_op whose program the text names, as in "all_gather" + `suffix`. */
unsigned ops_named_in(const char *text, const char *suffix);

/* The one operation in a set, or NOT_SHOWN. */
int sole_op(unsigned ops);

/* Guesses the operation, with a warning, if --op was not given and the text above the table
 * `mentioned` exactly one of those that are `possible`. Otherwise returns NOT_SHOWN. */
int log_op_from_mention(timing_log *log, long line, unsigned possible, unsigned mentioned);

#endif
