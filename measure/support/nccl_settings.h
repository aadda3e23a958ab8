/* What the values of NCCL_ALGO, NCCL_PROTO and NCCL_IB_HCA mean to NCCL and RCCL. */
#ifndef MEASURE_NCCL_SETTINGS_H
#define MEASURE_NCCL_SETTINGS_H

#include <flitwise/model.h>

/* The bit 1 << value for each model_algorithm, or for each model_protocol. */
typedef unsigned choice_set;

/* Finds what `text` leaves NCCL to choose from for `op`. It is a value of NCCL_ALGO if `kind` is
 * MODEL_WORDS_ALGORITHM, and of NCCL_PROTO if it is MODEL_WORDS_PROTOCOL; NULL or "" means unset.
 * `version` is ncclGetVersion()'s, such as 22703, or 0 for the latest.
 *
 * An empty set means that the operation fails. An operation that is made of sends ignores both
 * settings, and gets the bit of AUTO alone. Returns false if NCCL would refuse the text. */
bool nccl_allowed_choices(model_vocabulary kind, const char *text, int version, model_op op,
                          choice_set *allowed, model_error *error);

/* The set's one member, or AUTO (0) if it has none or several. */
int only_choice(choice_set choices);

/* Whether NCCL may use this RDMA port when NCCL_IB_HCA is `text`. NULL or "" means unset. */
bool nccl_hca_allows(const char *text, const char *device, int port);

#endif
