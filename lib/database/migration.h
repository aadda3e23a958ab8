/* A calibration corrects the formulas and the stock values of the release that wrote it. Flitwise
 * 0.1 recorded no version, and hwdb/migrations/0.1.yaml lists the settings that bring both back. */
#ifndef LIB_DATABASE_MIGRATION_H
#define LIB_DATABASE_MIGRATION_H

#include "document.h"
#include "draft.h"
#include "entry_file.h"

/* The `source` at the top of every calibration. */
#define CALIBRATION_SOURCE "the timings in the note"

/* Whether a system's file was written by `calibrate fit` or `calibrate run` of Flitwise 0.1. */
bool needs_migration(const document *system_file);

/* The migration's own file, as it applies to `migrated`. It need not be closed. */
entry_file migration_file(const entry_file *migrated);

/* The migration's lines are grouped. These two return the key of a line within its group, or NULL
 * if the line is in another. A stock entry's group has its label, such as "links/pcie4". Those of
 * the neutral values are named for a kind of section, such as "neutral.protocol". */
const char *key_restored_in(const char *line_key, const char *stock_label);
const char *key_neutral_in(const char *line_key, int section);

#endif
