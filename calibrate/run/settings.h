/* NCCL's settings, found as NCCL finds them: in the environment, or else in its config files. Also
 * the algorithms and protocols that they leave it. */
#ifndef CALIBRATE_SETTINGS_H
#define CALIBRATE_SETTINGS_H

#include "measure/support/json_values.h"
#include "measure/support/names.h"
#include "measure/support/nccl_settings.h"
#include "measure/topology/node_facts.h"

enum {
    SETTING_UNSET = -1,
    COLLECTIVE_OPS = MODEL_P2P /* the operations before it */
};

/* Reads the settings of `library`, "nccl" or "rccl", and warns of odd lines. A `version` of 0
 * stands for the latest. Call it before any thread starts. */
void settings_read(const char *library, int version);

/* The settings that bear on the timings, by name. The caller does not own the object. */
json_t *all_settings(void);

/* The same on two ranks if their NCCL_* and RCCL_* settings are. */
uint64_t settings_hash(void);

/* A setting's integer, which may be in hex; SETTING_UNSET if it holds none. */
long long setting_number(const char *name);

/* The same, but `otherwise` unless it is from 0 to `max`. */
int setting_up_to(const char *name, int max, int otherwise);

/* Whether NCCL_IB_HCA lets NCCL use the port. */
bool is_open_to_nccl(const port_facts *port);

/* Of algorithms, or of protocols. */
typedef struct choice_limits {
    bool is_set;                      /* NCCL_ALGO or NCCL_PROTO has a value */
    choice_set usual[COLLECTIVE_OPS]; /* without any setting */
    choice_set allowed[COLLECTIVE_OPS];
} choice_limits;

typedef struct library_choices {
    choice_limits algorithms;
    choice_limits protocols;
} library_choices;

/* Fails if NCCL of this version would refuse a setting. */
bool choices_read(library_choices *self, int version, model_error *error);

/* Adds the "NAME=VALUE" settings that limit a system likewise. Warns of what they cannot express,
 * and of operations that cannot run. */
void choices_as_settings(const library_choices *self, name_list *system_settings);

#endif
