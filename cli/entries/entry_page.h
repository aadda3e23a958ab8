/* What `flitwise show` prints for people: an entry's tiers, links, parameters and sources. */
#ifndef FLITWISE_CLI_ENTRY_PAGE_H
#define FLITWISE_CLI_ENTRY_PAGE_H

#include "common/table.h"

/* The kinds of entry, which are also the database's folders. */
static const char *const part_plurals[] = {[MODEL_PART_SYSTEM] = "systems",
                                           [MODEL_PART_LINK] = "links",
                                           [MODEL_PART_ACCELERATOR] = "accelerators",
                                           [MODEL_PART_LIBRARY] = "libraries",
                                           [MODEL_PART_FRAMEWORK] = "frameworks",
                                           [MODEL_PART_KERNEL] = "kernels",
                                           [MODEL_PART_ENGINE] = "engines"};

/* `entry` is what --format json prints. Its rows are changed. */
void print_entry_page(json_t *entry, model_part part, bool shows_all);

#endif
