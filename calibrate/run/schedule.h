/* Runs a plan's tasks in order, within the time budget. */
#ifndef CALIBRATE_SCHEDULE_H
#define CALIBRATE_SCHEDULE_H

#include "run/plan.h"

typedef void task_runner(session *self, const task *job);

/* Saves run.json after each task, and warns of what had no time. All ranks call it together. */
void schedule_run(session *self, const plan *tasks, task_runner *run_task);

#endif
