/* The layouts of one pool: an engine's rules, the replicas that fit, and those worth a search. */
#ifndef LIB_SERVE_LAYOUTS_H
#define LIB_SERVE_LAYOUTS_H

#include "import.h"

/* Why the engine would refuse a layout; NULL if it would not. */
const char *engine_broken_rule(const service *job, pool_layout layout);

/* How many replicas `gpus` accelerators hold, if no stage straddles more domains than it must. */
int replicas_that_fit(const service *job, pool_layout layout, int gpus);

typedef void layout_visitor(pool_layout layout, void *context);

/* Visits each layout that agrees with `given` and that the engine runs or, if there is none, each
 * that agrees. Its `replicas` are those of `given`. */
void visit_layouts(const service *job, open_layout given, layout_visitor *visit, void *context);

#endif
