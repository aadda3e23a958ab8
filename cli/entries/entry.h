/* Entries of the database, for list and show. */
#ifndef FLITWISE_CLI_ENTRY_H
#define FLITWISE_CLI_ENTRY_H

#include "common/options.h"

#include <flitwise/model.h>
#include <jansson.h>

/* Takes the singular or the plural: "link", "libraries". */
bool part_parse(const char *text, model_part *part, model_error *error);

const char *part_plural(model_part part);

/* An object with the entry's kind, name, title, note and parameters; for a system also its tiers,
 * and for a link the link. NULL on failure. */
json_t *entry_json(model_part part, const char *name_or_path, const option_values *settings,
                   model_error *error);

/* The parameter of that name; NULL if the entry has none. */
json_t *entry_parameter(const json_t *entry, const char *name);

#endif
