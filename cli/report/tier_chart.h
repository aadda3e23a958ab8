/* A system's tiers, how long a collective keeps each busy, and which one limits it. */
#ifndef FLITWISE_REPORT_TIER_CHART_H
#define FLITWISE_REPORT_TIER_CHART_H

#include <flitwise/model.h>
#include <stdio.h>

void tier_chart_draw(FILE *out, const model_system *system, const model_prediction *prediction);

#endif
