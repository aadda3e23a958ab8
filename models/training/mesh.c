/* As in Megatron-LM, a pipeline stage's ranks are grouped in two independent ways: into tp, cp and
 * dp for the dense layers, and into etp, ep and expert data parallelism for the experts. */
#include "step.h"

typedef struct mesh_axis {
    int length;
    int stride;
} mesh_axis;

/* A process group as a grid of ranks with up to three axes, innermost first. */
typedef struct axis_list {
    mesh_axis axes[3];
    int count;
} axis_list;

/* Adds an outer axis. If it continues the last axis without a gap, the two are merged. */
static void append_axis(axis_list *list, int length, int stride)
{
    mesh_axis *last = list->count ? &list->axes[list->count - 1] : NULL;
    if (last && last->length * last->stride == stride)
        last->length *= length;
    else if (length > 1)
        list->axes[list->count++] = (mesh_axis){length, stride};
}

/* Cuts the group into `parts` along its outermost axes, and keeps the first. */
static void keep_inner_part(axis_list *list, int parts)
{
    for (int i = list->count - 1; i >= 0 && parts > 1; i--) {
        int cut = (int)gcd(list->axes[i].length, parts);
        list->axes[i].length /= cut;
        parts /= cut;
    }
    while (list->count > 0 && list->axes[list->count - 1].length == 1)
        list->count--;
}

/* How many of the group's ranks are among the first `accelerators` of the job. */
static int members_within(const axis_list *list, int accelerators)
{
    int members = 1;
    for (int i = 0; i < list->count; i++)
        members *= min_int(list->axes[i].length, divide_up(accelerators, list->axes[i].stride));
    return members;
}

/* Groups that do not tile the nodes, such as tp 6 on nodes of 8, straddle their edges. Returns the
 * nodes of the group that touches the most, which is the slowest; 0 if the groups do tile them. */
static int nodes_when_misaligned(const training_job *job, mesh_axis axis)
{
    int span = axis.length * axis.stride;
    int node = job->per_node;
    if (span == job->settings.gpus || job->settings.gpus <= node || span % node == 0 ||
        node % span == 0)
        return 0;
    return min_int(axis.length, divide_up(span + node - (int)gcd(span, node), node));
}

/* A query has only one stride. A grid with several axes is therefore given by its node count or,
 * on a torus or with one rank in each node, by its mean stride. */
static mesh_group group_of(const training_job *job, const axis_list *list)
{
    mesh_group group = {
        .ranks = members_within(list, job->settings.gpus), .stride = 1, .domains = 1};
    group.siblings = job->settings.gpus / group.ranks;
    if (list->count == 0)
        return group;
    const mesh_axis *outer = &list->axes[list->count - 1];
    int in_node = members_within(list, job->per_node);
    int in_domain = members_within(list, job->per_domain);
    group.domains = divide_up(group.ranks, in_domain);
    group.stride = list->axes[0].stride;
    if (job->on_torus || in_node == 1)
        group.stride = outer->length * outer->stride / group.ranks;
    if (job->on_torus)
        return group;
    if (list->count == 1) {
        group.nodes = nodes_when_misaligned(job, *outer);
        if (group.nodes && job->per_domain <= job->per_node)
            group.domains = max_int(group.domains, group.nodes);
    } else {
        group.nodes = divide_up(group.ranks, in_node);
        group.ranks_per_domain = job->per_domain > job->per_node ? in_domain : 0;
    }
    return group;
}

/* Places a group whose `length` and `stride` count only the ranks of one pipeline stage. In the
 * job, a stage's ranks come in blocks of `pp_stride`, with the other stages' blocks between. */
static mesh_group group_in_stage(const training_job *job, int pp, int pp_stride, int length,
                                 int stride)
{
    axis_list list = {.count = 0};
    int inside = stride < pp_stride ? (int)gcd(length, divide_up(pp_stride, stride)) : 1;
    append_axis(&list, inside, stride);
    append_axis(&list, length / inside, stride * inside * pp);
    return group_of(job, &list);
}

static mesh_group group_along(const training_job *job, int length, int stride)
{
    axis_list list = {.count = 0};
    append_axis(&list, length, stride);
    return group_of(job, &list);
}

/* In a domain of several hosts each group is costed as if it began at a domain's edge, so groups
 * that do not tile the domains leave gaps. */
static int count_domains(const training_job *job, const device_mesh *mesh)
{
    int gpus = job->settings.gpus;
    int size = job->per_domain;
    int domains = divide_up(gpus, size);
    if (job->on_torus || size <= job->per_node)
        return domains;
    for (const mesh_group *group = mesh->groups; group < mesh->groups + GROUP_EMBEDDING; group++) {
        if (group->ranks == 1 || group->ranks_per_domain) /* the latter has several axes */
            continue;
        int span = group->ranks * group->stride;
        domains = max_int(domains, span <= size ? divide_up(gpus / span, size / span)
                                                : gpus / span * divide_up(span, size));
    }
    return domains;
}

void mesh_place(const training_job *job, const model_layout *layout, device_mesh *mesh)
{
    /* ep has no axis of its own. Its place in the order says only whether it is inside dp. */
    const int lengths[DIMENSIONS] = {layout->tp, layout->cp, 1, layout->dp, layout->pp};
    int strides[DIMENSIONS] = {0};
    axis_list data = {.count = 0};
    int replicas = layout->replicas;
    bool experts_inside = false;
    for (int i = 0, stride = 1; i < DIMENSIONS; stride *= lengths[job->order[i++]]) {
        model_dimension dimension = job->order[i];
        strides[dimension] = stride;
        if (dimension == MODEL_DIMENSION_CP || dimension == MODEL_DIMENSION_DP)
            append_axis(&data, lengths[dimension], stride);
        if (dimension == MODEL_DIMENSION_EP)
            experts_inside = !strides[MODEL_DIMENSION_DP];
    }
    int pp = layout->pp;
    int pp_stride = strides[MODEL_DIMENSION_PP];
    int stage_gpus = job->settings.gpus / pp;
    int etp = layout->etp;
    int expert_dp = stage_gpus / (layout->ep * etp);
    mesh_group *groups = mesh->groups;
    groups[GROUP_TENSOR] = group_along(job, layout->tp, strides[MODEL_DIMENSION_TP]);
    groups[GROUP_CONTEXT] = group_along(job, layout->cp, strides[MODEL_DIMENSION_CP]);
    keep_inner_part(&data, replicas);
    groups[GROUP_DATA] = group_of(job, &data);
    groups[GROUP_REPLICAS] = group_in_stage(job, pp, pp_stride, replicas, stage_gpus / replicas);
    groups[GROUP_EXPERT_TENSOR] = group_in_stage(job, pp, pp_stride, etp, 1);
    groups[GROUP_EXPERT] =
        group_in_stage(job, pp, pp_stride, layout->ep, etp * (experts_inside ? 1 : expert_dp));
    groups[GROUP_EXPERT_DATA] = group_in_stage(job, pp, pp_stride, divide_up(expert_dp, replicas),
                                               etp * (experts_inside ? layout->ep : 1));
    groups[GROUP_PIPELINE] = group_along(job, pp, pp_stride);
    /* The first and the last stage are costed as a pair that is half the pipeline apart. */
    groups[GROUP_EMBEDDING] = (mesh_group){.ranks = min_int(pp, 2),
                                           .stride = pp_stride * pp / 2,
                                           .siblings = groups[GROUP_PIPELINE].siblings};
    mesh->domains = count_domains(job, mesh);
    int left_out = mesh->domains * job->per_domain - job->settings.gpus;
    mesh->idle_gpus = left_out >= job->per_domain ? left_out : 0;
}
