#include "run/groups.h"

#include "measure/support/units.h"
#include "run/collective.h"

#include <sys/param.h>

typedef struct group_planner {
    plan *tasks;
    const session *run;
    probe_id probe;
    speed_estimate guess;
    group_shape whole_job;
} group_planner;

group_shape shape_of_task(const task *job)
{
    return (group_shape){job->nodes, job->per_node, job->domains};
}

static void add_group(const group_planner *self, group_shape shape, bool shows_one_tier)
{
    task job = {self->probe,
                shows_one_tier ? PRIORITY_ONE_TIER : PRIORITY_FILL,
                .curves = TIMED_OPS,
                .nodes = shape.nodes,
                .per_node = shape.per_node,
                .domains = shape.domains};
    if (shape.nodes == self->whole_job.nodes && shape.per_node == self->whole_job.per_node &&
        shape.domains == self->whole_job.domains)
        job.priority = PRIORITY_WHOLE_JOB;
    if (self->probe == PROBE_MPI && self->run->runs[PROBE_NCCL])
        job.priority = PRIORITY_LAST;
    const cluster *nodes = &self->run->nodes;
    bool names_domains = shape.domains > 0 && shape.nodes > 1 &&
                         cluster_domain_size(nodes, cluster_node_at(nodes, 0)->domain) > 1;
    plan_add(self->tasks, self->run, job, self->guess, "%s on %s%s%s",
             count_text(shape.nodes * shape.per_node, "rank").text,
             count_text(shape.nodes, "node").text, names_domains ? " in " : "",
             names_domains ? count_text(shape.domains, "NVLink domain").text : "");
}

/* The model spreads a group's ranks evenly over the fewest domains that hold them. This says
 * whether it would then have the group's own domains, and put at most 3% too many ranks in the
 * smallest. */
static bool is_nearly_even(group_shape shape)
{
    int min_ranks = shape.nodes / shape.domains * shape.per_node;
    int modelled_ranks = shape.nodes * shape.per_node / shape.domains;
    return howmany(shape.nodes, howmany(shape.nodes, shape.domains)) == shape.domains &&
           modelled_ranks <= 1.03 * min_ranks;
}

/* The group across two domains or more that has most nodes; all zeros if there is one domain. A
 * domain gives as many nodes as the smallest, or one more, as with 18 and 17. */
static group_shape widest_across_domains(const cluster *nodes, int per_node)
{
    group_shape widest = {0};
    int larger_domains = 0;
    for (int position = 0, domains = 1, last_size = 0; position < cluster_size(nodes); domains++) {
        int size = cluster_domain_size(nodes, cluster_node_at(nodes, position)->domain);
        if (size < last_size)
            larger_domains = domains - 1;
        group_shape shape = {domains * size + larger_domains, per_node, domains};
        if (!is_nearly_even(shape))
            shape.nodes = domains * size;
        if (domains > 1 && shape.nodes >= widest.nodes)
            widest = shape;
        position += size;
        last_size = size;
    }
    return widest;
}

/* Plans 2, 4, ... and all of the nodes of `all`, which is in one domain or in none. */
static void add_nodes(const group_planner *self, group_shape all)
{
    for (int nodes = 2; nodes <= all.nodes; nodes = next_count(nodes, all.nodes)) {
        if (all.per_node > 1)
            add_group(self, (group_shape){nodes, all.per_node, all.domains},
                      nodes == (all.domains ? all.nodes : 2));
        add_group(self, (group_shape){nodes, 1, all.domains}, false);
    }
}

/* Plans 2, 4, ... and all of the domains of `all`, with all of its ranks in each and with one. */
static void add_domains(const group_planner *self, group_shape all)
{
    for (int domains = 2; domains <= all.domains; domains = next_count(domains, all.domains)) {
        int nodes = domains == all.domains ? all.nodes : all.nodes / all.domains * domains;
        if (nodes * all.per_node > domains)
            add_group(self, (group_shape){nodes, all.per_node, domains}, domains == 2);
        add_group(self, (group_shape){domains, 1, domains}, domains == 2);
    }
}

void plan_groups(plan *tasks, const session *run, probe_id id, int ranks_per_node,
                 speed_estimate in_node, speed_estimate across_nodes)
{
    const cluster *nodes = &run->nodes;
    group_shape within = {cluster_size(nodes), ranks_per_node, 0};
    group_shape across = {0};
    if (id == PROBE_NCCL) {
        within.nodes = cluster_domain_size(nodes, cluster_node_at(nodes, 0)->domain);
        within.domains = 1;
        across = widest_across_domains(nodes, ranks_per_node);
    }
    group_planner self = {tasks, run, id, in_node, across.nodes >= within.nodes ? across : within};
    if (ranks_per_node == 1 && cluster_size(nodes) == 1)
        add_group(&self, within, true);
    for (int ranks = 2; ranks <= ranks_per_node; ranks = next_count(ranks, ranks_per_node))
        add_group(&self, (group_shape){1, ranks, within.domains}, ranks == ranks_per_node);
    self.guess = across_nodes;
    add_nodes(&self, within);
    add_domains(&self, across);
}
