/* The output of `flitwise show` as aligned tables. */
#ifndef FLITWISE_CLI_ENTRY_PAGE_H
#define FLITWISE_CLI_ENTRY_PAGE_H

#include "entry.h"

void print_entry_page(const entry *shown, bool shows_all);

#endif
