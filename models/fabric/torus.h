/* Slices of a torus: their shapes, which axes wrap, and what a group on one can use. */
#ifndef MODELS_FABRIC_TORUS_H
#define MODELS_FABRIC_TORUS_H

#include "description.h"
#include "models/refusal.h"

enum {
    TORUS_MAX_CUBES = 1024,
    TORUS_MAX_AXIS = 1024
};

typedef struct torus {
    torus_description pod; /* the whole torus, from which slices are cut */
    int chips;
    int cube_chips; /* in one cube, the unit that optical switches join; 0 without them */
    unsigned short compact_cubes[TORUS_MAX_CUBES + 1][MODEL_MAX_AXES]; /* the shape for n cubes */
} torus;

/* A group within one slice. */
typedef struct torus_span {
    int slice[MODEL_MAX_AXES];   /* the slice's chips along each axis */
    int length[MODEL_MAX_AXES];  /* members along each axis */
    int spacing[MODEL_MAX_AXES]; /* chips from one member to the next */
    unsigned wrapped_axes;       /* a bit for each axis that has a wraparound link */
    bool twisted;
    bool sparse; /* the members fill at most half of the box that `length` describes */
} torus_span;

typedef struct torus_capacity {
    double links;          /* out of the worst-placed member */
    double rings;          /* of those links, the share that sibling groups leave for rings */
    double exchange_load;  /* bytes on the busiest link, for each byte of an all-to-all's size */
    double neighbour_load; /* the same when each member sends a byte to the next */
    int hops;              /* between the farthest members */
    int neighbour_hops;    /* from one member to the next */
} torus_capacity;

static inline int shape_chips(const int *shape)
{
    return shape[0] * shape[1] * shape[2];
}

/* Puts the shortest axis first. `sorted` may be `shape` itself. */
void shape_sort(const int *shape, int *sorted);

void torus_build(torus *built, const torus_description *pod);

/* Takes the slice that the query names, or the smallest usual one that holds `chips`. */
refusal torus_choose_slice(const torus *machine, const model_query *query, int chips,
                           torus_span *span);

/* Lays out `members` chips, `stride` apart, counting through the slice with x fastest. */
void torus_span_stride(torus_span *span, int members, int stride);

void torus_span_axes(torus_span *span, unsigned axes);

torus_capacity torus_span_capacity(const torus_span *span, int siblings);

#endif
