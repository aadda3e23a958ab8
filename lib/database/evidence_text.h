/* Reading what a system's `evidence` keys say was timed. docs/database.md gives the format. */
#ifndef LIB_DATABASE_EVIDENCE_TEXT_H
#define LIB_DATABASE_EVIDENCE_TEXT_H

#include "draft.h"
#include "models/collective/evidence.h"

/* The caller frees the table, even after a failure. `base` is NULL, or the table of the system that
 * this one is derived from, which is copied unless an `evidence` key was set after
 * `base_setting_count` settings. */
model_status evidence_read(const draft *state, const timed_table *base, int base_setting_count,
                           timed_table **table, model_error *error);

/* The same for a kernel, from its `timed` key. */
model_status kernel_evidence_read(const draft *state, model_kernel kernel, const timed_table *base,
                                  int base_setting_count, timed_table **table, model_error *error);

/* Takes inherited timings off the list if a summary has replaced them, since they no longer count.
 */
void evidence_unlist_replaced(const draft *state, field_list *parameters);

#endif
