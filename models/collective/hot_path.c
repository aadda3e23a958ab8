/* The steps of a prediction are compiled as one unit, so that predict() can inline them all.
 * lib/CMakeLists.txt does not compile the files named here a second time. */
// NOLINTBEGIN(bugprone-suspicious-include)
#include "models/collective/algorithms/build.c"
#include "models/collective/algorithms/direct.c"
#include "models/collective/algorithms/in_switch.c"
#include "models/collective/algorithms/ring_and_tree.c"
#include "models/collective/candidate.c"
#include "models/collective/collective.c"
#include "models/collective/correction.c"
#include "models/collective/cost_curve.c"
#include "models/collective/evidence.c"
#include "models/collective/interval.c"
#include "models/collective/kernel_cost.c"
#include "models/collective/prediction.c"
#include "models/collective/prepared_call.c"
#include "models/collective/routing.c"
#include "models/fabric/group_links.c"
#include "models/fabric/placement.c"
#include "models/fabric/placement_members.c"
#include "models/fabric/siblings.c"
#include "models/fabric/torus.c"
// NOLINTEND(bugprone-suspicious-include)
