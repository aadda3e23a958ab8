/* show, for people. */
#ifndef FLITWISE_CLI_ENTRY_PAGE_H
#define FLITWISE_CLI_ENTRY_PAGE_H

#include <jansson.h>
#include <stdbool.h>

/* `entry` is from entry_json(). */
void print_entry_page(const json_t *entry, bool shows_all);

#endif
