/* Seeded random queries and overrides. FLITWISE_SEED chooses another sequence. */
#ifndef TESTS_LIBRARY_TRIAL_H
#define TESTS_LIBRARY_TRIAL_H

#include "harness.h"

enum {
    MAX_LISTED_RANKS = 96
};

/* A query that its system accepts, with a rank list if `listed`. */
typedef struct trial {
    model_query query;
    bool listed;
    int accelerators[MAX_LISTED_RANKS];
} trial;

void random_start(int stream);

/* From `least` to `most`, both included. */
int random_int(int least, int most);

/* The same, as likely to fall in one octave as in another. */
double random_magnitude(double least, double most);

bool one_in(int count);

bool has_torus(const model_system *system);

/* Any query with valid fields, which the system may refuse. */
model_query random_query(const model_system *system);

trial random_trial(const model_system *system);

/* A system with several of its parameters changed at random, within their stated ranges. One in
 * three also has a correction over size, as a calibrated system does. */
model_system *random_variant(const model_system *base);

model_prediction trial_predict(const model_system *system, const trial *asked);

/* For a failure's message. The text lasts until either is called again. */
const char *query_text(const model_system *system, const model_query *query);
const char *trial_text(const model_system *system, const trial *asked);

#endif
