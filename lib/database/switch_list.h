/* `algorithms: [ring, tree]` and `protocols: ^ll`, which read as NCCL_ALGO and NCCL_PROTO do. */
#ifndef LIB_SWITCH_LIST_H
#define LIB_SWITCH_LIST_H

#include "schema.h"

/* Whether a name is that of such a list; then `kind` says of what. */
bool is_switch_list(const char *name, model_vocabulary *kind);

/* Sets `uses[section]` to "on" or "off" for each of the library's sections that the list changes.
 */
model_status switch_list_parse(model_vocabulary kind, const char *text, const char **uses,
                               model_error *error);

#endif
