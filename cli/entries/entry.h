/* One entry of the hardware database, as `list` and `show` read it. */
#ifndef FLITWISE_CLI_ENTRY_H
#define FLITWISE_CLI_ENTRY_H

#include "common/options.h"
#include "measure/support/names.h"

#include <flitwise/model.h>

typedef struct entry {
    model_part part; /* system, link, accelerator or library */
    model_parameter *parameters;
    size_t parameter_count;
    model_tier tiers[MODEL_MAX_TIERS]; /* of a system */
    int tier_count;
    model_link links[MODEL_MAX_TIERS]; /* one for each tier, or the link that this entry is */
    int link_count;
    name_list strings; /* owns the strings in `parameters` and `tiers` */
} entry;

/* Takes the singular or the plural: "link", "libraries". */
bool part_parse(const char *text, model_part *part, model_error *error);

const char *part_plural(model_part part);

/* `settings` holds --set, for a system, and may be NULL. Close the entry even if this fails. */
bool entry_open(entry *self, model_part part, const char *name_or_path,
                const option_values *settings, model_error *error);
void entry_close(entry *self);

/* If the entry lacks the parameter, the result has the text "" and the value 0. */
model_parameter entry_parameter(const entry *self, const char *name);

/* These append one row for printing, and return it. */
json_t *add_parameter_row(json_t *rows, const model_parameter *parameter);
json_t *add_tier_row(json_t *rows, const model_tier *tier, const model_link *link);

/* Sets a row's one-way rate, and the two-way rate that vendors often quote. */
void put_rates(json_t *row, double one_way_bytes_per_s);

/* The payload sizes at which a link's efficiency is shown. */
static const int PAYLOAD_BYTES[] = {16, 32, 64, 128, 256, 1 << 10, 4 << 10, 1 << 20};

/* The whole entry, for --format json. */
json_t *entry_json(const entry *self);

/* Prints the whole entry as aligned tables. */
void print_entry_page(const entry *shown, bool shows_all);

#endif
