/* One query at many sizes: what was predicted and, perhaps, what was measured. */
#ifndef FLITWISE_REPORT_SIZE_SERIES_H
#define FLITWISE_REPORT_SIZE_SERIES_H

#include <flitwise/model.h>

typedef struct size_point {
    double bytes;
    double predicted_s;
    double low_s; /* the 80% interval */
    double high_s;
    double measured_s;     /* 0 if there is none */
    double uncalibrated_s; /* the prediction before calibration; 0 if there is none */
    model_algorithm algorithm;
    model_protocol protocol;
} size_point;

typedef struct size_series {
    const char *name;
    double bus_factor;  /* bus bandwidth over algorithm bandwidth */
    bool is_link;       /* a copy or an RDMA write, which has no collective algorithm */
    size_point *points; /* in rising order of size */
    size_t count;
} size_series;

/* A prediction for a copy or an RDMA write has no interval. */
static inline bool has_interval(const size_point *point)
{
    return point->high_s > point->low_s * (1 + 1e-9); /* more than rounding */
}

static inline size_point size_point_of(int64_t bytes, const model_prediction *prediction)
{
    return (size_point){.bytes = (double)bytes,
                        .predicted_s = prediction->time_s,
                        .low_s = prediction->low_s,
                        .high_s = prediction->high_s,
                        .algorithm = prediction->algorithm,
                        .protocol = prediction->protocol};
}

#endif
