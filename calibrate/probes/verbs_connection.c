#include "probes/verbs_connection.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "probes/gpu_runtime.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    RECEIVE_QUEUE_DEPTH = 8,
    INLINE_BYTES = 220,       /* as perftest asks for */
    GPU_PAGE_BYTES = 2 << 20, /* DMA-BUF takes whole pages, and a smaller buffer may share one */
    HOST_PAGE_BYTES = 4096,
    ACK_TIMEOUT = 18, /* 4.096 us x 2^18 = 1.07 s, for each try */
    RETRIES = 7,
    RECEIVER_NOT_READY_TIMER = 12, /* 0.64 ms */
    HOP_LIMIT = 255,
    /* Relaxed ordering, which perftest and NCCL also ask for, is ignored where unsupported. */
    MEMORY_ACCESS = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_RELAXED_ORDERING
};

bool rdma_is_up(const rdma_endpoint *self, model_error *error)
{
    return verbs_port_state(self->device, self->port->facts.number).state == IBV_PORT_ACTIVE ||
           error_port_is_down(error, self->port);
}

/* ---- Opening an endpoint ------------------------------------------------------------------ */

/* Higher is better: RoCE v2 before v1, a routable address before a link-local one, and then IPv4
 * before IPv6. */
static int gid_preference(const struct ibv_gid_entry *entry)
{
    static const uint8_t ipv4_prefix[12] = {[10] = 0xff, 0xff};
    const uint8_t *raw = entry->gid.raw;
    if (entry->gid_type != IBV_GID_TYPE_ROCE_V2)
        return 1;
    if (memcmp(raw, ipv4_prefix, sizeof ipv4_prefix) == 0)
        return raw[12] == 169 && raw[13] == 254 ? 3 : 5;
    return raw[0] == 0xfe && (raw[1] & 0xc0) == 0x80 ? 2 : 4;
}

static bool choose_gid(rdma_endpoint *self, int table_length, model_error *error)
{
    int forced = setting_up_to("NCCL_IB_GID_INDEX", UINT8_MAX, -1);
    int best_preference = 0;
    for (int index = 0; index < table_length && index <= UINT8_MAX; index++) {
        struct ibv_gid_entry entry = {0};
        bool is_roce = self->port->facts.kind == PORT_KIND_ETHERNET;
        if ((is_roce && forced >= 0 && index != forced) ||
            verbs._ibv_query_gid_ex(self->device, (uint32_t)self->port->facts.number,
                                    (uint32_t)index, &entry, 0, sizeof entry) != 0 ||
            gid_preference(&entry) <= best_preference)
            continue;
        best_preference = gid_preference(&entry);
        self->gid_index = index;
        self->own.gid = entry.gid;
    }
    return best_preference > 0 ||
           error_set(error,
                     "%s has no GID%s; compare `ibv_devinfo -v` with its interface's addresses",
                     self->port->name, forced >= 0 ? " at NCCL_IB_GID_INDEX" : "");
}

/* Explains errno. Queues and buffers are both pinned, so either can hit the memlock limit. */
static readiness explain_failure(const rdma_endpoint *self, const char *action, model_error *error)
{
    int cause = errno;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    error_set(error, "cannot %s on %s: %s", action, self->port->name, strerror(cause));
    if ((cause != ENOMEM && cause != EPERM) || limit.rlim_cur == RLIM_INFINITY)
        return PROBE_UNABLE;
    error_append(error,
                 ", as the memlock limit is only %s; raise it with `ulimit -l unlimited`, in "
                 "limits.conf, by LimitMEMLOCK=infinity for slurmd or by --ulimit memlock=-1 for a "
                 "container, or leave verbs out of --probe",
                 bytes_text((double)limit.rlim_cur).text);
    return PROBE_BLOCKED;
}

static struct ibv_qp *create_queue_pair(const rdma_endpoint *self)
{
    struct ibv_qp_init_attr wanted = {.send_cq = self->completions,
                                      .recv_cq = self->completions,
                                      .cap = {.max_send_wr = MAX_IN_FLIGHT,
                                              .max_recv_wr = RECEIVE_QUEUE_DEPTH,
                                              .max_send_sge = 1,
                                              .max_recv_sge = 1,
                                              .max_inline_data = self->inline_bytes},
                                      .qp_type = IBV_QPT_RC,
                                      .sq_sig_all = 1};
    return verbs.ibv_create_qp(self->domain, &wanted);
}

static bool create_queues(rdma_endpoint *self)
{
    self->domain = verbs.ibv_alloc_pd(self->device);
    if (self->domain)
        self->completions =
            verbs.ibv_create_cq(self->device, MAX_IN_FLIGHT + RECEIVE_QUEUE_DEPTH, NULL, NULL, 0);
    self->inline_bytes = INLINE_BYTES;
    for (int i = 0; self->completions && i < QUEUE_PAIRS; i++) {
        self->queue_pairs[i] = create_queue_pair(self);
        if (!self->queue_pairs[i]) {
            self->inline_bytes = 0; /* not every device supports inline data */
            self->queue_pairs[i] = create_queue_pair(self);
        }
        if (!self->queue_pairs[i])
            return false;
        self->own.queue_pair_numbers[i] = self->queue_pairs[i]->qp_num;
    }
    return self->completions != NULL;
}

static struct ibv_mr *register_dmabuf(const rdma_endpoint *self, bool is_data_direct)
{
    const buffer *whole = &self->whole;
    uint64_t address = (uintptr_t)whole->values;
    size_t bytes = (size_t)whole->bytes;
    dmabuf exported =
        runtime.platform->export_dmabuf(whole->place, whole->values, bytes, is_data_direct);
    if (exported.descriptor < 0)
        return NULL;
    struct ibv_mr *region =
        is_data_direct
            ? mlx5.mlx5dv_reg_dmabuf_mr(self->domain, exported.offset, bytes, address,
                                        exported.descriptor, MEMORY_ACCESS, MLX5_ACCESS_DATA_DIRECT)
            : verbs.ibv_reg_dmabuf_mr(self->domain, exported.offset, bytes, address,
                                      exported.descriptor, MEMORY_ACCESS);
    close(exported.descriptor);
    return region;
}

/* Data Direct comes first, as in NCCL. Otherwise GPU memory registers directly if the vendor's peer
 * memory module is loaded, or else perhaps as a DMA-BUF. */
static bool register_memory(rdma_endpoint *self, const machine *here)
{
    const buffer *whole = &self->whole;
    if (whole->place != ON_HOST && mlx5.mlx5dv_reg_dmabuf_mr &&
        port_has_data_direct_to(self->port, &here->gpus[whole->place]))
        self->region = register_dmabuf(self, true);
    if (!self->region)
        self->region = verbs.ibv_reg_mr_iova2(self->domain, whole->values, (size_t)whole->bytes,
                                              (uintptr_t)whole->values, MEMORY_ACCESS);
    if (!self->region && whole->place != ON_HOST)
        self->region = register_dmabuf(self, false);
    return self->region != NULL;
}

static void allocate_buffers(rdma_endpoint *self, int place, int64_t bytes)
{
    int64_t half_bytes = roundup(bytes, place == ON_HOST ? HOST_PAGE_BYTES : GPU_PAGE_BYTES);
    self->whole = buffer_allocate(place, 2 * half_bytes);
    self->sent = buffer_part(&self->whole, 0, bytes);
    self->received = buffer_part(&self->whole, half_bytes, bytes);
    if (place != ON_HOST)
        self->inline_bytes = 0; /* the CPU copies inline data, and cannot read GPU memory */
}

/* `self` must start as all zeros, and must be closed even if this fails. */
static readiness open_endpoint(rdma_endpoint *self, const machine *here, const found_port *port,
                               int place, int64_t bytes, model_error *error)
{
    self->port = port;
    self->device = verbs.ibv_open_device(port->device);
    if (!self->device)
        return explain_failure(self, "open the device", error);
    struct ibv_port_attr state = verbs_port_state(self->device, port->facts.number);
    if (!rdma_is_up(self, error) || !choose_gid(self, state.gid_tbl_len, error))
        return PROBE_UNABLE;
    if (!create_queues(self))
        return explain_failure(self, "create a queue pair", error);
    allocate_buffers(self, place, bytes);
    if (!register_memory(self, here))
        return explain_failure(self, "register memory", error);
    self->needs_gid =
        state.link_layer == IBV_LINK_LAYER_ETHERNET || (state.flags & IBV_QPF_GRH_REQUIRED);
    self->own.lid = state.lid;
    self->own.mtu = state.active_mtu;
    self->own.rkey = self->region->rkey;
    self->own.buffer_address = (uintptr_t)self->received.values;
    return PROBE_READY;
}

static void close_endpoint(rdma_endpoint *self)
{
    for (int i = 0; i < QUEUE_PAIRS && self->queue_pairs[i]; i++)
        verbs.ibv_destroy_qp(self->queue_pairs[i]);
    if (self->region)
        verbs.ibv_dereg_mr(self->region);
    if (self->completions)
        verbs.ibv_destroy_cq(self->completions);
    if (self->domain)
        verbs.ibv_dealloc_pd(self->domain);
    if (self->device)
        verbs.ibv_close_device(self->device);
    buffer_free(&self->whole);
    *self = (rdma_endpoint){0};
}

readiness rdma_try_registering(const session *run, model_error *why_not)
{
    int count = run->node_count == 1 && run->rail_count > 2 ? 2 * run->rail_count : run->rail_count;
    rdma_endpoint *ends = allocate((size_t)count, sizeof *ends);
    readiness state = PROBE_READY;
    for (int i = 0; state == PROBE_READY && i < count; i++) {
        const found_port *port = run->rails[i % run->rail_count];
        if (port && !port->facts.is_down)
            state = open_endpoint(&ends[i], &run->here, port, ON_HOST, run->max_bytes[PROBE_VERBS],
                                  why_not);
    }
    for (int i = 0; i < count; i++)
        close_endpoint(&ends[i]);
    free(ends);
    return state;
}

/* ---- Connecting --------------------------------------------------------------------------- */

static struct ibv_ah_attr route_to_peer(const rdma_endpoint *self)
{
    bool leaves_subnet = self->own.gid.global.subnet_prefix != self->peer.gid.global.subnet_prefix;
    return (struct ibv_ah_attr){
        .grh = {.dgid = self->peer.gid,
                .sgid_index = (uint8_t)self->gid_index,
                .hop_limit = HOP_LIMIT,
                .traffic_class = (uint8_t)setting_up_to("NCCL_IB_TC", UINT8_MAX, 0)},
        .dlid = self->peer.lid,
        .sl = (uint8_t)setting_up_to("NCCL_IB_SL", 15, 0),
        .is_global = self->needs_gid || leaves_subnet,
        .port_num = (uint8_t)self->port->facts.number};
}

int rdma_post_receive(const rdma_endpoint *self)
{
    struct ibv_recv_wr request = {0};
    struct ibv_recv_wr *bad_request = NULL;
    return ibv_post_recv(self->queue_pairs[0], &request, &bad_request);
}

/* Returns 0 or an errno. */
static int connect_queue_pair(const rdma_endpoint *self, int index)
{
    static const struct {
        enum ibv_qp_state state;
        int mask;
    } steps[] = {{IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS},
                 {IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                   IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER},
                 {IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT |
                                   IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY}};
    struct ibv_qp_attr settings = {.path_mtu = MIN(self->own.mtu, self->peer.mtu),
                                   .dest_qp_num = self->peer.queue_pair_numbers[index],
                                   .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
                                   .ah_attr = route_to_peer(self),
                                   .pkey_index =
                                       (uint16_t)setting_up_to("NCCL_IB_PKEY", UINT16_MAX, 0),
                                   .max_rd_atomic = 1,
                                   .max_dest_rd_atomic = 1,
                                   .min_rnr_timer = RECEIVER_NOT_READY_TIMER,
                                   .port_num = (uint8_t)self->port->facts.number,
                                   .timeout = ACK_TIMEOUT,
                                   .retry_cnt = RETRIES,
                                   .rnr_retry = RETRIES};
    int cause = 0;
    for (size_t i = 0; cause == 0 && i < COUNT_OF(steps); i++) {
        settings.qp_state = steps[i].state;
        cause =
            verbs.ibv_modify_qp(self->queue_pairs[index], &settings, IBV_QP_STATE | steps[i].mask);
    }
    return cause;
}

/* Brings the queue pairs to the ready-to-send state. */
static bool connect_endpoint(rdma_endpoint *self, model_error *error)
{
    int cause = 0;
    for (int i = 0; cause == 0 && i < QUEUE_PAIRS; i++)
        cause = connect_queue_pair(self, i);
    for (int i = 0; cause == 0 && i < RECEIVE_QUEUE_DEPTH / 2; i++)
        cause = rdma_post_receive(self);
    return cause == 0 || error_set(error,
                                   "%s cannot reach its peer: %s; check the addresses and "
                                   "routes of both, or set NCCL_IB_GID_INDEX",
                                   self->port->name, strerror(cause));
}

pattern rdma_pattern(int rail, int side)
{
    return pattern_of_rank(2 * rail + side, 0);
}

static bool open_ends(rdma_connections *self, const session *run, model_error *error)
{
    FOR_EACH_END (end, self)
        close_endpoint(end);
    int sides = self->end_count / self->rail_count;
    int gpu_uses[2][NODE_MAX_GPUS] = {{0}}; /* by side */
    FOR_EACH_END (end, self) {
        end->side = self->group->rank + (int)(end - self->ends) % sides;
        end->rail = self->first_rail + (int)(end - self->ends) / sides;
        const found_port *port =
            run->rails[sides == 2 ? (end->rail + end->side) % run->rail_count : end->rail];
        if (!port)
            return error_set(error, "a node lacks a port that the others have");
        int place = self->is_on_gpus ? nearest_gpu(run, port, gpu_uses[end->side]) : ON_HOST;
        if (self->is_on_gpus && place == ON_HOST)
            return error_set(error, "%s has no GPU near it", port->name);
        bind_thread_near(&port->location);
        if (open_endpoint(end, &run->here, port, place, self->bytes, error) != PROBE_READY)
            return false;
        buffer_fill(end->sent, rdma_pattern(end->rail, end->side));
    }
    return true;
}

static bool connect_ends(rdma_connections *self, model_error *error)
{
    team *group = self->group;
    int count = self->end_count;
    rdma_address *mine = allocate((size_t)count, sizeof *mine);
    for (int i = 0; i < count; i++)
        mine[i] = self->ends[i].own;
    rdma_address *all = team_gather(group, mine, (size_t)count * sizeof *mine);
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        /* The peer is this rank's neighbouring endpoint, or the other rank's at the same index. */
        self->ends[i].peer = all[group->size == 1 ? i ^ 1 : (1 - group->rank) * count + i];
        ok = connect_endpoint(&self->ends[i], error);
    }
    free(mine);
    free(all);
    return ok;
}

bool rdma_connect(rdma_connections *self, const session *run, model_error *error)
{
    team *group = self->group;
    self->end_count = self->rail_count * (group->size == 1 ? 2 : 1);
    self->ends = allocate((size_t)self->end_count, sizeof *self->ends);
    self->is_on_gpus = self->is_on_gpus && team_all_ok(group, open_ends(self, run, error), error);
    if (!self->is_on_gpus && !team_all_ok(group, open_ends(self, run, error), error))
        return false;
    bind_thread_near(&self->ends->port->location);
    return team_all_ok(group, connect_ends(self, error), error);
}

void rdma_close(rdma_connections *self)
{
    if (!self->group)
        return;
    team_barrier(self->group); /* the peer may still be owed an acknowledgement */
    FOR_EACH_END (end, self)
        close_endpoint(end);
    free(self->ends);
    bind_thread_near(NULL);
}
