/* What the parser of a benchmark's log reports to: the `target` of its text_format. */
#ifndef MEASURE_TIMING_LOG_H
#define MEASURE_TIMING_LOG_H

#include "measure/text/input_file.h"
#include "measure/text/line_reader.h"
#include "measure/timings/measurement.h"

#define NOT_SHOWN (-1)

typedef enum table_fact {
    FACT_OP,
    FACT_RANKS,
    FACT_NODES,
    FACT_COUNT
} table_fact;

/* One of --op, --ranks and --nodes, over all the files. */
typedef struct fact_flag {
    int value; /* or NOT_SHOWN */
    bool needed;
    int first_ranks;     /* of the first table that needed it; -1 once another count was reported */
    model_error dispute; /* the first table that shows another value; "" if none does */
} fact_flag;

typedef struct timing_log {
    input_file *input;
    const char *run;
    fact_flag *flags; /* FACT_COUNT of them */
    measurement_visitor *visit;
    void *context;

    long rows;
    long tables;
    bool left_any_out;
    bool took_nodes_from_flag; /* the table being settled */
    struct {
        const char *reason;
        long first_line;
        long rows;
    } left_out;
} timing_log;

extern const char *const fact_flag_names[FACT_COUNT];

/* Reasons that several parsers give, each to follow "left out 2 rows: ". */
extern const char reason_failed_validation[];
extern const char reason_cut_off[];
extern const char reason_inconsistent[];

/* Fills in the row's origin and passes it on. A size of 0 carries no timing, and is dropped. */
void log_add_row(timing_log *log, long line, measurement row);

/* Neighbouring rows with the same `reason`, which must be a constant, share one warning. */
void log_leave_out_row(timing_log *log, long line, const char *reason);
void log_report_left_out(timing_log *log);

void log_leave_out_table(timing_log *log, long line, const char *reason);

/* The value that the table shows or, if that is NOT_SHOWN, the flag's, which may be too. */
int log_settle(timing_log *log, long line, table_fact fact, int shown);

/* Puts settled facts in a query. Fails, naming the flags, if any is NOT_SHOWN. `doubt` says why
 * the log does not settle it. */
bool log_require_facts(timing_log *log, long line, const int facts[FACT_COUNT], const char *doubt,
                       model_query *query);

/* Settles and requires all three facts, for a tool that shows at most the operation. */
bool log_require_flags(timing_log *log, long line, int shown_op, const char *doubt,
                       model_query *query);

/* The operations whose programs the text names, as in "all_gather" + `suffix`, a bit for each. */
unsigned ops_named_in(const char *text, const char *suffix);

/* The one operation in a set, or NOT_SHOWN. */
int sole_op(unsigned ops);

/* The operation, if the text above a table `mentioned` just one, it is `possible` and --op was not
 * given; or else NOT_SHOWN. The text may be about another run, so the user is told. */
int log_op_from_mention(timing_log *log, long line, unsigned possible, unsigned mentioned);

#endif
