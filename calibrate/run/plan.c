#include "run/plan.h"

#include "measure/support/allocate.h"
#include "run/probe.h"
#include "run/timing.h"

#include <stdarg.h>
#include <stdlib.h>

void plan_add(plan *self, const session *run, task job, pace guess, const char *label_format, ...)
{
    va_list arguments;
    va_start(arguments, label_format);
    vsnprintf(job.label, sizeof job.label, label_format, arguments);
    va_end(arguments);
    job.max_bytes = run->max_bytes[job.probe];
    if (job.least_bytes < SMALLEST_BYTES)
        job.least_bytes = SMALLEST_BYTES;
    job.expected_s = guess.set_up_s;
    for (int64_t bytes = job.max_bytes; bytes >= job.least_bytes; bytes /= run->size_step)
        job.expected_s += job.curves * expected_duration_s(guess.latency_s +
                                                           (double)bytes / guess.rate_bytes_per_s);
    self->tasks = grow(self->tasks, self->count, sizeof job);
    self->tasks[self->count++] = job;
}

int next_count(int count, int most)
{
    return count < most && 2 * count > most ? most : 2 * count;
}

int64_t bytes_up_to(const run_options *options, int64_t usual_bytes)
{
    return options->max_bytes > 0 && options->max_bytes < usual_bytes ? options->max_bytes
                                                                      : usual_bytes;
}

double plan_expected_s(const plan *self)
{
    double total_s = 0;
    for (size_t i = 0; i < self->count; i++)
        total_s += self->tasks[i].expected_s;
    return total_s;
}

static plan plan_with_step(session *run, int size_step)
{
    plan self = {0};
    run->size_step = size_step;
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (run->runs[id])
            probe_at(id)->plan(run, &self);
    return self;
}

plan plan_make(session *run, double budget_s)
{
    /* Shorter batches absorb a shortfall up to this. Beyond it, every other size goes. */
    const double most_squeeze = 3;
    int planner = cluster_node_at(&run->nodes, 0)->first_rank;
    plan self = {0};
    if (run->world->rank == planner) {
        self = plan_with_step(run, 2);
        if (plan_expected_s(&self) > most_squeeze * budget_s) {
            free(self.tasks);
            self = plan_with_step(run, 4);
        }
    }
    team_broadcast(run->world, &run->size_step, sizeof run->size_step, planner);
    team_broadcast(run->world, &self.count, sizeof self.count, planner);
    if (!self.tasks)
        self.tasks = allocate(self.count + 1, sizeof(task));
    team_broadcast(run->world, self.tasks, self.count * sizeof(task), planner);
    return self;
}

void plan_record(const plan *self, record *results)
{
    for (const task *job = self->tasks; results && job < self->tasks + self->count; job++) {
        json_t *row = record_add(results, "plan");
        json_put_text(row, "probe", probe_words[job->probe]);
        json_put_text(row, "task", job->label);
        json_put_integer(row, "curves", job->curves);
        json_put_integer(row, "largest_bytes", job->max_bytes);
        json_put_number(row, "expected_s", job->expected_s);
    }
}
