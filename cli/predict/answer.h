/* A prediction with all that is needed to present it. */
#ifndef FLITWISE_CLI_ANSWER_H
#define FLITWISE_CLI_ANSWER_H

#include "measure/support/units.h"

#include <flitwise/model.h>
#include <jansson.h>

typedef struct answer {
    const char *system_name; /* as typed, since two files may hold the same name */
    const char *label;       /* that name, and the kernel where it tells answers apart */
    const model_system *system;
    const model_group *group;
    model_query query;
    model_placement placement;
    model_prediction prediction;
} answer;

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

typedef struct evidence_line {
    char text[256];
} evidence_line;

evidence_line answer_nearest_evidence(const answer *self);

/* The answer as a row of output, with its placement and tiers. */
json_t *answer_json(const answer *self);
json_t *answer_tiers_json(const answer *self);

/* Returns every algorithm and protocol: the chosen one, the others that can run from fastest to
 * slowest, and then those that cannot. The caller frees the array. */
model_candidate *answer_candidates(const answer *self, size_t *count);

json_t *candidate_json(const answer *self, const model_candidate *candidate);

#endif
