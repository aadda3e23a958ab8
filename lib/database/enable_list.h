/* `algorithms: [ring, tree]` and `protocols: ^ll`, which read as NCCL_ALGO and NCCL_PROTO do. */
#ifndef LIB_DATABASE_ENABLE_LIST_H
#define LIB_DATABASE_ENABLE_LIST_H

#include "schema.h"

/* Whether `name` is such a list's key. If so, `kind` says whether of algorithms or of protocols. */
bool is_enable_list(const char *name, model_vocabulary *kind);

/* Sets `uses[section]` to "on" or "off" for each algorithm or protocol that the list changes. */
model_status enable_list_parse(model_vocabulary kind, const char *text, const char **uses,
                               model_error *error);

#endif
