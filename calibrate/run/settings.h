/* NCCL's settings, found as NCCL finds them: in the environment, or else in its config files. */
#ifndef CALIBRATE_SETTINGS_H
#define CALIBRATE_SETTINGS_H

#include "run/record.h"

/* Reads the settings of `library`, "nccl" or "rccl", and warns of odd lines. A `version` of 0
 * stands for the latest. Call it before any thread starts. */
void settings_read(const char *library, int version, record *results);
void settings_free(void);

/* The value of a setting such as "NCCL_IB_HCA", or NULL. */
const char *setting_text(const char *name);

enum {
    SETTING_UNSET = -1
};

/* A setting's integer, which may be in hex; SETTING_UNSET if it holds none. */
long long setting_number(const char *name);

/* The settings that bear on the timings, as an object that the caller owns. */
json_t *settings_to_json(void);

#endif
