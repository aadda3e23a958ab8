#include "probes/verbs_endpoint.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/watchdog.h"

#include <errno.h>
#include <string.h>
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
    HOP_LIMIT = 255
};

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
    int forced = nccl_setting("NCCL_IB_GID_INDEX", UINT8_MAX, -1);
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
                     name_of_port(self->port).text, forced >= 0 ? " at NCCL_IB_GID_INDEX" : "");
}

/* Explains errno. Queues and buffers are both pinned, so either can hit the memlock limit. */
static readiness explain_failure(const rdma_endpoint *self, const char *action, model_error *error)
{
    int cause = errno;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    error_set(error, "cannot %s on %s: %s", action, name_of_port(self->port).text, strerror(cause));
    if ((cause != ENOMEM && cause != EPERM) || limit.rlim_cur == RLIM_INFINITY)
        return PROBE_UNABLE;
    error_append(error,
                 ", as the memlock limit is only %s; raise it with `ulimit -l unlimited`, in "
                 "limits.conf, by LimitMEMLOCK=infinity for slurmd or by --ulimit memlock=-1 for a "
                 "container, or leave verbs out of --probe",
                 bytes_text((double)limit.rlim_cur).text);
    return PROBE_BLOCKED;
}

static bool create_queues(rdma_endpoint *self)
{
    self->domain = verbs.ibv_alloc_pd(self->device);
    if (self->domain)
        self->completions =
            verbs.ibv_create_cq(self->device, MAX_IN_FLIGHT + RECEIVE_QUEUE_DEPTH, NULL, NULL, 0);
    /* Not every device supports inline data, so the second try asks for none. */
    for (int tries = 0; self->completions && !self->queue_pair && tries < 2; tries++) {
        self->inline_bytes = tries == 0 ? INLINE_BYTES : 0;
        struct ibv_qp_init_attr wanted = {.send_cq = self->completions,
                                          .recv_cq = self->completions,
                                          .cap = {.max_send_wr = MAX_IN_FLIGHT,
                                                  .max_recv_wr = RECEIVE_QUEUE_DEPTH,
                                                  .max_send_sge = 1,
                                                  .max_recv_sge = 1,
                                                  .max_inline_data = self->inline_bytes},
                                          .qp_type = IBV_QPT_RC,
                                          .sq_sig_all = 1};
        self->queue_pair = verbs.ibv_create_qp(self->domain, &wanted);
    }
    return self->queue_pair != NULL;
}

/* GPU memory registers directly if nvidia-peermem is loaded, and otherwise perhaps as a DMA-BUF.
 * Relaxed ordering, which perftest and NCCL also ask for, is ignored where it is not supported. */
static bool register_memory(rdma_endpoint *self)
{
    const int access =
        IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_RELAXED_ORDERING;
    const buffer *whole = &self->whole;
    uint64_t address = (uintptr_t)whole->values;
    size_t bytes = (size_t)whole->bytes;
    self->region = verbs.ibv_reg_mr_iova2(self->domain, whole->values, bytes, address, access);
    int descriptor =
        !self->region && whole->memory
            ? whole->memory->export_dmabuf(whole->gpu, whole->values, bytes, false).descriptor
            : -1;
    if (descriptor >= 0) {
        self->region = verbs.ibv_reg_dmabuf_mr(self->domain, 0, bytes, address, descriptor, access);
        close(descriptor);
    }
    return self->region != NULL;
}

static void allocate_buffers(rdma_endpoint *self, const machine *here, int gpu, int64_t bytes)
{
    int64_t page_bytes = gpu == NO_GPU ? HOST_PAGE_BYTES : GPU_PAGE_BYTES;
    int64_t half_bytes = (bytes + page_bytes - 1) / page_bytes * page_bytes;
    self->whole = gpu == NO_GPU ? buffer_on_host(2 * half_bytes)
                                : buffer_on_gpu(here->memory, gpu, 2 * half_bytes);
    self->sent = buffer_part(&self->whole, 0, bytes);
    self->received = buffer_part(&self->whole, half_bytes, bytes);
    if (gpu != NO_GPU)
        self->inline_bytes = 0; /* the CPU copies inline data, and cannot read GPU memory */
}

readiness rdma_endpoint_open(rdma_endpoint *self, const machine *here, const found_port *port,
                             int gpu, int64_t bytes, model_error *error)
{
    self->port = port;
    self->device = verbs_open_device(port->facts.device);
    if (!self->device)
        return explain_failure(self, "open the device", error);
    struct ibv_port_attr state = verbs_port_state(self->device, port->facts.number);
    if (!rdma_endpoint_is_up(self, error) || !choose_gid(self, state.gid_tbl_len, error))
        return PROBE_UNABLE;
    if (!create_queues(self))
        return explain_failure(self, "create a queue pair", error);
    allocate_buffers(self, here, gpu, bytes);
    if (!register_memory(self))
        return explain_failure(self, "register memory", error);
    self->needs_gid =
        state.link_layer == IBV_LINK_LAYER_ETHERNET || (state.flags & IBV_QPF_GRH_REQUIRED);
    self->own = (rdma_address){self->own.gid,      state.lid,
                               state.active_mtu,   self->queue_pair->qp_num,
                               self->region->rkey, (uintptr_t)self->received.values};
    return PROBE_READY;
}

void rdma_endpoint_close(rdma_endpoint *self)
{
    if (self->queue_pair)
        verbs.ibv_destroy_qp(self->queue_pair);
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

static struct ibv_ah_attr route_to_peer(const rdma_endpoint *self)
{
    bool leaves_subnet = self->own.gid.global.subnet_prefix != self->peer.gid.global.subnet_prefix;
    return (struct ibv_ah_attr){
        .grh = {.dgid = self->peer.gid,
                .sgid_index = (uint8_t)self->gid_index,
                .hop_limit = HOP_LIMIT,
                .traffic_class = (uint8_t)nccl_setting("NCCL_IB_TC", UINT8_MAX, 0)},
        .dlid = self->peer.lid,
        .sl = (uint8_t)nccl_setting("NCCL_IB_SL", 15, 0),
        .is_global = self->needs_gid || leaves_subnet,
        .port_num = (uint8_t)self->port->facts.number};
}

static int post_receive(const rdma_endpoint *self)
{
    struct ibv_recv_wr request = {0};
    struct ibv_recv_wr *bad_request = NULL;
    return ibv_post_recv(self->queue_pair, &request, &bad_request);
}

bool rdma_endpoint_connect(rdma_endpoint *self, model_error *error)
{
    static const struct {
        enum ibv_qp_state state;
        int mask;
    } steps[] = {{IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS},
                 {IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                   IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER},
                 {IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT |
                                   IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY}};
    struct ibv_qp_attr settings = {
        .path_mtu = self->own.mtu < self->peer.mtu ? self->own.mtu : self->peer.mtu,
        .dest_qp_num = self->peer.queue_pair_number,
        .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
        .ah_attr = route_to_peer(self),
        .pkey_index = (uint16_t)nccl_setting("NCCL_IB_PKEY", UINT16_MAX, 0),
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
        cause = verbs.ibv_modify_qp(self->queue_pair, &settings, IBV_QP_STATE | steps[i].mask);
    }
    for (int i = 0; cause == 0 && i < RECEIVE_QUEUE_DEPTH / 2; i++)
        cause = post_receive(self);
    return cause == 0 || error_set(error,
                                   "%s cannot reach its peer: %s; check the addresses and "
                                   "routes of both, or set NCCL_IB_GID_INDEX",
                                   name_of_port(self->port).text, strerror(cause));
}

void rdma_endpoint_write(rdma_endpoint *self, int64_t bytes, bool notifies_peer)
{
    struct ibv_sge source = {(uintptr_t)self->sent.values, (uint32_t)bytes, self->region->lkey};
    struct ibv_send_wr request = {
        .sg_list = &source,
        .num_sge = bytes > 0,
        .opcode = notifies_peer ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE,
        .send_flags = bytes > 0 && bytes <= self->inline_bytes ? IBV_SEND_INLINE : 0,
        .wr.rdma = {self->peer.buffer_address, self->peer.rkey}};
    struct ibv_send_wr *bad_request = NULL;
    int cause = ibv_post_send(self->queue_pair, &request, &bad_request);
    /* The peer's reply will consume a receive. Posted after the send, it adds no latency. */
    if (cause == 0 && notifies_peer)
        cause = post_receive(self);
    if (cause != 0)
        run_fail("%s refused a write: %s; look for its driver in dmesg",
                 name_of_port(self->port).text, strerror(cause));
    self->in_flight++;
}

static int explain_completion(const rdma_endpoint *self, enum ibv_wc_status status,
                              model_error *error)
{
    if (rdma_endpoint_is_up(self, error))
        error_set(error, "a write on %s failed: %s; %s", name_of_port(self->port).text,
                  verbs.ibv_wc_status_str(status),
                  status == IBV_WC_RETRY_EXC_ERR
                      ? "the peer has died or its port is down, so check it with ibstat"
                      : "look for its driver in dmesg, and check ACS and the IOMMU");
    return -1;
}

int rdma_endpoint_poll(rdma_endpoint *self, model_error *error)
{
    struct ibv_wc done[16];
    int count = ibv_poll_cq(self->completions, COUNT_OF(done), done);
    if (count < 0)
        return explain_completion(self, IBV_WC_GENERAL_ERR, error);
    for (int i = 0; i < count; i++) {
        if (done[i].status != IBV_WC_SUCCESS)
            return explain_completion(self, done[i].status, error);
        if (done[i].opcode & IBV_WC_RECV)
            self->notifications++;
        else
            self->in_flight--;
    }
    return count;
}

bool rdma_endpoint_is_up(const rdma_endpoint *self, model_error *error)
{
    return verbs_port_state(self->device, self->port->facts.number).state == IBV_PORT_ACTIVE ||
           error_port_is_down(error, self->port);
}
