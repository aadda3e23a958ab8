/* The stages of a prediction are compiled as one unit, so that predict() can inline them all. */
// NOLINTBEGIN(bugprone-suspicious-include)
#include "candidate.c"
#include "placement.c"
#include "prediction.c"
#include "schedule.c"
#include "view.c"
// NOLINTEND(bugprone-suspicious-include)
