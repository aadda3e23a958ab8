/* What a job's framework would refuse, though it is possible. These rules limit only the search: a
 * layout that is given is timed, with a note, since forks and other releases differ. */
#ifndef LIB_PLAN_FRAMEWORK_RULES_H
#define LIB_PLAN_FRAMEWORK_RULES_H

#include "models/training/job.h"

/* A bit for each rule. */
typedef unsigned rule_set;

/* The rules that a framework's entry may list under `refuses`, ending with NULL. */
extern const char *const refusal_words[];

/* The rules that the layout breaks, whatever is chosen for its open fields. */
rule_set framework_refusals(const training_job *job, const model_layout *layout);

/* The rule against a schedule that the framework lacks. */
extern const rule_set missing_schedule_rule;

/* Describes the rule number `*which` of those that a complete layout breaks. If it breaks fewer,
 * this takes their number from `*which` and returns NULL. */
const char *refusal_note(const training_job *job, const model_layout *layout, size_t *which);

#endif
