/* A system and the systems that it extends. */
#ifndef MEASURE_LINEAGE_H
#define MEASURE_LINEAGE_H

#include <flitwise/model.h>

/* Whether the system or one that it extends has that name. */
bool lineage_has_name(const model_system *system, const char *name);

/* Whether any of those, or a link, library or accelerator that they name, is read from that file.
 */
bool lineage_has_file(const model_system *system, const char *path);

/* Passes all of those files to input_note(). */
void lineage_note_inputs(const model_system *system);

/* As model_system_open() decides it: a path holds a slash, or ends in .yaml or .yml. */
bool names_a_path(const char *name_or_path);

#endif
