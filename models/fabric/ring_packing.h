/* How many rings a set of accelerators can run at once over the links among them. */
#ifndef MODELS_FABRIC_RING_PACKING_H
#define MODELS_FABRIC_RING_PACKING_H

#include "description.h"

/* The most one-link, one-way rings through every vertex of `matrix`; rings may take fractions of
 * a link. 0 if there is no such ring. Exact up to 8 vertices; beyond that the search for rings is
 * bounded, so the result can be achieved but may not be the best. */
double pack_rings(const link_matrix *matrix);

#endif
