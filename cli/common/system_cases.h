/* The systems that a command compares, from its --system, --set and --what-if flags. */
#ifndef FLITWISE_CLI_SYSTEM_CASES_H
#define FLITWISE_CLI_SYSTEM_CASES_H

#include "options.h"

/* The option_spec of --what-if, given an `option_values *`. */
#define WHAT_IF_OPTION(target)                                                                     \
    {                                                                                              \
        "what-if", "NAME=VALUE", "compare with this one change; repeatable", .values = (target)    \
    }

typedef struct system_flags {
    option_values names;    /* of --system */
    option_values settings; /* of --set */
    option_values what_ifs;
} system_flags;

/* A system with some of the --set and --what-if changes. */
typedef struct system_case {
    const char *system;
    option_values settings;
    char label[4400]; /* the system, and the settings that not every case has */
} system_case;

/* Lists each --system as it is, and then with each --what-if. With `compares_values`, a name that
 * --set gives several values makes a case of each; otherwise its last value counts. The caller
 * frees the array. Returns NULL if there are more than `max_count`. */
system_case *system_cases_list(const system_flags *flags, bool compares_values, size_t max_count,
                               size_t *count, model_error *error);

/* Complains of flags that a batch cannot take, and returns the exit status. `options` are those
 * that describe a single case, which a batch takes from its rows. */
int check_batch_flags(const system_flags *flags, const option_spec *options, size_t count);

#endif
