#include "run/plan.h"

#include "measure/support/allocate.h"
#include "run/timing.h"

void plan_add(plan *self, const session *run, task job, speed_estimate guess,
              const char *label_format, ...)
{
    FORMAT_INTO(job.label, sizeof job.label, label_format);
    job.max_bytes = run->max_bytes[job.probe];
    if (job.min_bytes < SMALLEST_BYTES)
        job.min_bytes = SMALLEST_BYTES;
    job.expected_s = guess.set_up_s;
    for (int64_t bytes = job.max_bytes; bytes >= job.min_bytes; bytes /= run->size_step)
        job.expected_s += job.curves * expected_duration_s(guess.latency_s +
                                                           (double)bytes / guess.rate_bytes_per_s);
    self->tasks = grow(self->tasks, self->count, sizeof job);
    self->tasks[self->count++] = job;
}

int next_count(int count, int max)
{
    return count < max && 2 * count > max ? max : 2 * count;
}

int64_t bytes_up_to(const run_options *options, int64_t default_bytes)
{
    return options->max_bytes > 0 && options->max_bytes < default_bytes ? options->max_bytes
                                                                        : default_bytes;
}

void plan_sort(plan *self)
{
    for (size_t sorted = 1; sorted < self->count; sorted++) {
        task next = self->tasks[sorted];
        size_t place = sorted;
        for (; place > 0 && self->tasks[place - 1].priority > next.priority; place--)
            self->tasks[place] = self->tasks[place - 1];
        self->tasks[place] = next;
    }
}

double plan_expected_s(const plan *self)
{
    double total_s = 0;
    for (size_t i = 0; i < self->count; i++)
        total_s += self->tasks[i].expected_s;
    return total_s;
}
