/* The stages of a prediction are compiled as one unit, so that predict() can inline them all. */
// NOLINTBEGIN(bugprone-suspicious-include)
#include "candidate.c"
#include "models/fabric/placement.c"
#include "models/fabric/view.c"
#include "prediction.c"
#include "schedule.c"
// NOLINTEND(bugprone-suspicious-include)
