/* The answers to a question of `predict`. */
#ifndef FLITWISE_CLI_ANSWER_H
#define FLITWISE_CLI_ANSWER_H

#include "question.h"

/* A prediction for one group, system and kernel. */
typedef struct answer {
    system_case on;
    const char *label; /* the system's, and the kernel where it tells answers apart */
    model_group *group;
    model_query query;
    model_placement placement;
    model_prediction prediction;
    /* Every algorithm and protocol at the first size: the chosen one, the others that can run from
     * fastest to slowest, and then those that cannot. */
    model_candidate *candidates;
    size_t candidate_count;
    json_t *crossovers; /* each `kernel` that wins, `from_bytes` and `from` in words; or NULL */
} answer;

typedef struct answer_set {
    question asked;
    answer *answers; /* at the first size; by number of ranks, then by system, then by kernel */
    size_t count;
} answer_set;

/* Fills `answers`, or ends the program if a system cannot run the collective. */
void answer_set_fill(answer_set *set);

/* The same answer at another size. */
answer answer_at(const answer *self, int64_t bytes);

/* A size of the answer's operation: "128 tokens" for a dispatch or a combine, or else "1 MiB". */
short_text answer_size_text(const answer *self, int64_t bytes);

/* NULL where a kernel ran, since only the library has protocols. */
const char *protocol_word(model_protocol protocol);

/* The name of a tier; NULL for -1. */
const char *tier_name(const model_system *system, int index);

/* A parameter of the link that limits a candidate: its tier's own, or the host link beside it. */
model_parameter limiting_link_parameter(const model_system *system,
                                        const model_candidate *candidate, const char *key);

/* The name of the tier that limits a candidate, or of the host link if it takes that instead. */
const char *limit_name(const model_system *system, const model_candidate *candidate);

const char *nearest_evidence(const answer *self);

/* The answer as a row of output, with its placement and tiers. */
json_t *answer_json(const answer *self);
json_t *tiers_json(const answer *self);

/* explain.c: these print what --explain adds to an answer, and add it to its row of JSON. */
void print_explanation(const answer *result);
void put_explanation(json_t *row, const answer *result);

#endif
