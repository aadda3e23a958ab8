/* What all parsers of benchmark logs share. They pass rows and warnings to a timing_log, and it
 * supplies --op, --ranks and --nodes where a table does not show them. Each row and each message is
 * put down to the line `input->line`. */
#ifndef MEASURE_TIMING_LOG_H
#define MEASURE_TIMING_LOG_H

#include "measure/text/line_words.h"
#include "measure/text/text_format.h"
#include "measure/timings/measurement.h"

enum {
    NOT_SHOWN = -1, /* a value that the log does not state, or a flag that was not given */
    UNKNOWN_OP = -2 /* an operation that the model lacks */
};

typedef enum table_fact {
    FACT_OP,
    FACT_RANKS,
    FACT_NODES,
    FACT_COUNT
} table_fact;

/* The value of --op, --ranks or --nodes, and how it has been used over all the files. */
typedef struct fact_flag {
    const char *name;
    int value;            /* or NOT_SHOWN */
    bool needed;          /* some table did not show the value */
    bool needed_last;     /* the latest table did not */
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
    bool has_tables;
    bool has_rejected_any; /* a row or table was left out, and not for being cut off */
    struct {
        const char *reason;
        long first_line;
        long rows;
    } left_out; /* the rows that the next warning will report */
} timing_log;

#define LOG_WARN(log, ...) input_warn((log)->input, (log)->input->line, __VA_ARGS__)
#define LOG_FAIL(log, ...) input_fail((log)->input, (log)->input->line, __VA_ARGS__)

/* Reasons that several parsers give, each to follow "left out 2 rows: ". */
extern const char reason_failed_validation[], reason_cut_off[], reason_inconsistent[],
    reason_cpu_time[], reason_unknown_op[], reason_one_rank[], reason_wrapped[];

/* Passes on a row that is like `shared` in all but its size and time. Size 0 is dropped. */
void log_add_row(timing_log *log, const measurement *shared, int64_t bytes, double time_s);

/* These two return false. Consecutive rows with the same `reason`, compared by address, share one
 * warning, and log_report_left_out() prints the one that is pending. */
bool log_leave_out_row(timing_log *log, const char *reason);
PRINTF_LIKE(2) bool log_leave_out_table(timing_log *log, const char *reason_format, ...);
void log_report_left_out(timing_log *log);

/* CSV is read in a second pass, if the file holds no other table. Returns whether to make that
 * pass, and rewinds the file for it. Otherwise it warns of the CSV at `header_line`, unless 0. */
bool log_start_csv(timing_log *log, long header_line);

/* Returns `shown`, the value in the log, or else the flag's value; NOT_SHOWN if both are. */
int log_shown_or_flag(timing_log *log, table_fact fact, int shown);

/* Copies the operation, ranks and nodes to the query. If any is NOT_SHOWN, it fails with
 * `ambiguity`, which says why the log is not enough, and names the flags to pass. */
bool log_require_facts(timing_log *log, const int facts[FACT_COUNT], const char *ambiguity,
                       model_query *query);

/* The same, once the flags have supplied what is not shown. Ranks or nodes of 0 are not shown. */
bool log_complete_facts(timing_log *log, int op, int ranks, int nodes, const char *ambiguity,
                        model_query *query);

/* ---- Operations. A set of them has the bit 1 << op for each. -------------------------------- */

/* Those that nccl-tests and hccl_test have a program for. */
enum {
    ROOTED_OPS = 1 << MODEL_BROADCAST | 1 << MODEL_REDUCE | 1 << MODEL_GATHER | 1 << MODEL_SCATTER,
    BENCHMARKED_OPS = ROOTED_OPS | 1 << MODEL_ALL_REDUCE | 1 << MODEL_ALL_GATHER |
                      1 << MODEL_REDUCE_SCATTER | 1 << MODEL_ALLTOALL | 1 << MODEL_SENDRECV
};

/* The operation of that name, in any spelling; NOT_SHOWN for "", and otherwise UNKNOWN_OP. */
int op_named(const char *name);

/* The operations whose programs the text names, as in "all_gather" + `suffix`. */
unsigned ops_named_in(const char *text, const char *suffix);

/* The one operation in a set, or NOT_SHOWN. */
int sole_op(unsigned ops);

/* The sole operation of those `mentioned` above a table, with a warning that it is a guess.
 * NOT_SHOWN if --op was given. */
int log_op_from_mention(timing_log *log, unsigned mentioned);

/* ---- Timings that come with the bandwidths to check them by --------------------------------- */

/* Counts are doubles, as JSON holds them, until log_add_call() has checked them. */
typedef struct timed_call {
    int op;       /* from op_named() */
    double ranks; /* 0 if not shown */
    double nodes; /* likewise */
    double bytes; /* as nccl-tests counts them */
    printed_number time_us;
    printed_number algorithm_gb_per_s;
    printed_number bus_gb_per_s;
    model_datatype datatype;
    measurement_layer layer;
} timed_call;

#define TWO_DECIMALS   0.005 /* the rounding of a number that nccl-tests' table may have held */
#define SIZE_TOLERANCE 0.02  /* how far size / time may differ from the printed algbw */

/* Whether size / time is the algorithm bandwidth. */
bool call_size_fits(const timed_call *call);

/* Whether busbw / algbw is the bus factor of that operation on that many ranks. */
bool call_ranks_fit(const timed_call *call, int op, double ranks);

/* Adds the row, or leaves it out with the reason. `ambiguity` is as for log_require_facts(). */
void log_add_call(timing_log *log, const timed_call *call, const char *ambiguity);

#endif
