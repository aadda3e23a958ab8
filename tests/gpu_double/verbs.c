/* The double's libibverbs and libmlx5. Each process has the RoCE devices of the folder
 * that make_sysfs.sh wrote, and one switch joins them all. There is no peer memory module, so a
 * GPU's memory registers only as a DMA-BUF.
 *
 * As on a ConnectX, a bond's port shows one member's rate, the driver gives each new queue pair to
 * the next member, and `num_lag_ports` is what the adapter could bond. */
#include "gpu_double/double.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <infiniband/mlx5dv.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#undef ibv_query_port
#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* older headers lack the newest functions   \
                                                       */

enum {
    MAX_NICS = 8,
    MAX_MEMBERS = 2,
    MAX_HANDLES = 256, /* regions or queue pairs, open at once */
    MAX_COMPLETION_QUEUES = 16,
    POLLS_OF_ALL_QUEUES = 6, /* the tests use at most three rails at once */
    MAX_COMPLETIONS = 256,
    MAX_RANKS = 8,
    MAX_WRITES = 4096, /* on their way to one rank */
    MAX_WRITE_BYTES = 1 << 20,
    ACCESS_DATA_DIRECT = 1
};

typedef struct nic {
    struct ibv_device device;
    double member_gbit_per_s; /* these four are the words of the file "truth" */
    int lag_ports;
    int members; /* those that carry traffic */
    char data_direct[128];
    int queue_pairs_made;
    double busy_until_s[MAX_MEMBERS];
} nic;

typedef struct region {
    struct ibv_mr mr;
    char *bytes;
    uint64_t address;
    bool is_data_direct;
} region;

typedef struct completion {
    double time_s;
    struct ibv_wc entry;
} completion;

typedef struct completion_queue {
    struct ibv_cq cq;
    int count;
    completion pending[MAX_COMPLETIONS];
} completion_queue;

typedef struct queue_pair {
    struct ibv_qp qp;
    struct ibv_qp_cap limits;
    int member;
    uint32_t peer;
    int receives;
} queue_pair;

/* A queue pair's number is MAX_HANDLES * its process's MPI rank + its index. */
typedef struct remote_write {
    uint32_t sender;
    uint32_t receiver;
    uint32_t key;
    uint64_t address;
    size_t length;
    int nic; /* the sender's */
    bool notifies;
    double arrival_s;
} remote_write;

/* What is on its way to one rank, from one peer at a time. A NIC sends only one buffer. */
typedef struct inbox {
    _Atomic unsigned posted;
    _Atomic unsigned taken;
    remote_write writes[MAX_WRITES];
    char bytes[MAX_NICS][MAX_WRITE_BYTES];
} inbox;

static nic nics[MAX_NICS];

/* A handle's number is its index. One that is free has no `context`. */
static region regions[MAX_HANDLES];
static completion_queue completion_queues[MAX_COMPLETION_QUEUES];
static queue_pair queue_pairs[MAX_HANDLES];

static nic *nic_of(struct ibv_context *context)
{
    return (nic *)context->device;
}

static void *refuse(int cause)
{
    errno = cause;
    return NULL;
}

/* ---- Traffic ------------------------------------------------------------------------------ */

static void complete(struct ibv_cq *cq, double time_s, struct ibv_wc entry)
{
    completion_queue *self = (completion_queue *)cq;
    if (self->count == cq->cqe)
        abort(); /* the queue overruns */
    self->pending[self->count++] = (completion){time_s, entry};
}

static char *bytes_at(uint32_t key, uint64_t address, size_t length)
{
    const region *self = &regions[key];
    uint64_t offset = address - self->address;
    if (!self->mr.context || offset + length > self->mr.length)
        abort();
    return self->bytes + offset;
}

static uint32_t own_rank(void)
{
    static long rank = -1;
    if (rank < 0) {
        const char *text = getenv("OMPI_COMM_WORLD_RANK");
        rank = text ? strtol(text, NULL, 10) : 0;
    }
    return (uint32_t)rank;
}

/* Ranks meet in a file in the working folder. */
static inbox *inbox_of(uint32_t rank)
{
    static inbox *inboxes;
    if (!inboxes) {
        int file = open(".wire", O_RDWR | O_CREAT, 0600);
        if (file < 0 || ftruncate(file, MAX_RANKS * sizeof(inbox)) != 0)
            abort();
        inboxes =
            mmap(NULL, MAX_RANKS * sizeof(inbox), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
    }
    return &inboxes[rank];
}

/* A stream repeats one write, so bytes that are there already are not copied again. */
static void move_bytes(char *to, const char *from, size_t length)
{
    size_t last = length - sizeof(float);
    if (memcmp(to, from, sizeof(float)) != 0 || memcmp(to + last, from + last, sizeof(float)) != 0)
        memcpy(to, from, length);
}

static void receive(const remote_write *write, const char *bytes)
{
    queue_pair *self = &queue_pairs[write->receiver % MAX_HANDLES];
    if (self->peer != write->sender || (write->notifies && self->receives-- == 0))
        abort();
    if (write->length > 0)
        move_bytes(bytes_at(write->key, write->address, write->length), bytes, write->length);
    if (write->notifies)
        complete(self->qp.recv_cq, write->arrival_s,
                 (struct ibv_wc){.opcode = IBV_WC_RECV_RDMA_WITH_IMM});
}

static void send_to_rank(inbox *peer, const remote_write *write, const char *bytes)
{
    if (write->length > MAX_WRITE_BYTES || peer->posted - peer->taken == MAX_WRITES)
        abort();
    if (write->length > 0)
        move_bytes(peer->bytes[write->nic], bytes, write->length);
    peer->writes[peer->posted % MAX_WRITES] = *write;
    peer->posted++;
}

static void receive_from_ranks(void)
{
    for (inbox *own = inbox_of(own_rank()); own->taken != own->posted; own->taken++) {
        const remote_write *write = &own->writes[own->taken % MAX_WRITES];
        receive(write, own->bytes[write->nic]);
    }
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **bad)
{
    queue_pair *self = (queue_pair *)qp;
    nic *sender = nic_of(qp->context);
    const struct ibv_sge *source = request->sg_list;
    uint32_t length = request->num_sge ? source->length : 0;
    *bad = request;
    if (qp->state != IBV_QPS_RTS ||
        ((request->send_flags & IBV_SEND_INLINE) && length > self->limits.max_inline_data))
        return EINVAL;
    if (has_fault("dead_member") && self->member == 1) {
        complete(qp->send_cq, now_s + 1, (struct ibv_wc){.status = IBV_WC_RETRY_EXC_ERR});
        return 0;
    }
    double rate_bytes_per_s = PLANTED_WIRE_EFFICIENCY * sender->member_gbit_per_s * 1e9 / 8;
    if (length > 0 && !regions[source->lkey].is_data_direct)
        rate_bytes_per_s = fmin(rate_bytes_per_s, PLANTED_SLOT_BYTES_PER_S);
    double *busy_until_s = &sender->busy_until_s[self->member];
    *busy_until_s = fmax(*busy_until_s, now_s) + length / rate_bytes_per_s;
    remote_write write = {qp->qp_num,
                          self->peer,
                          request->wr.rdma.rkey,
                          request->wr.rdma.remote_addr,
                          length,
                          .nic = (int)(sender - nics),
                          .notifies = request->opcode == IBV_WR_RDMA_WRITE_WITH_IMM,
                          .arrival_s = *busy_until_s + PLANTED_WIRE_LATENCY_S};
    complete(qp->send_cq, write.arrival_s + PLANTED_WIRE_LATENCY_S,
             (struct ibv_wc){.opcode = IBV_WC_RDMA_WRITE});
    const char *bytes = length > 0 ? bytes_at(source->lkey, source->addr, length) : NULL;
    if (self->peer / MAX_HANDLES == qp->qp_num / MAX_HANDLES)
        receive(&write, bytes);
    else
        send_to_rank(inbox_of(self->peer / MAX_HANDLES), &write, bytes);
    return 0;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *request, struct ibv_recv_wr **bad)
{
    queue_pair *self = (queue_pair *)qp;
    *bad = request;
    return ++self->receives <= (int)self->limits.max_recv_wr ? 0 : ENOMEM;
}

/* Whoever has polled every queue in vain is waiting, so the clock moves on to the next completion
 * of any queue. */
static void wait_for_any_completion(void)
{
    double next_s = INFINITY;
    for (const completion_queue *queue = completion_queues;
         queue < completion_queues + MAX_COMPLETION_QUEUES; queue++)
        for (int i = 0; i < queue->count; i++)
            next_s = queue->pending[i].time_s < next_s ? queue->pending[i].time_s : next_s;
    if (isfinite(next_s))
        now_s = fmax(now_s, next_s);
    else
        sched_yield(); /* it is waiting for another rank */
}

static int poll_cq(struct ibv_cq *cq, int max_count, struct ibv_wc *entries)
{
    static unsigned idle_polls;
    completion_queue *self = (completion_queue *)cq;
    int count = 0;
    int kept = 0;
    receive_from_ranks();
    for (int i = 0; i < self->count; i++) {
        if (self->pending[i].time_s <= now_s && count < max_count)
            entries[count++] = self->pending[i].entry;
        else
            self->pending[kept++] = self->pending[i];
    }
    self->count = kept;
    idle_polls = count > 0 ? 0 : idle_polls + 1;
    if (idle_polls > 0 && idle_polls % POLLS_OF_ALL_QUEUES == 0)
        wait_for_any_completion();
    return count;
}

/* ---- Devices ------------------------------------------------------------------------------ */

static void read_nic(nic *self, const char *folder)
{
    char path[256];
    snprintf(self->device.name, sizeof self->device.name, "%s", strrchr(folder, '/') + 1);
    snprintf(self->device.ibdev_path, sizeof self->device.ibdev_path, "/%s", folder);
    self->device.transport_type = IBV_TRANSPORT_IB;
    snprintf(path, sizeof path, "%s/truth", folder);
    FILE *file = fopen(path, "r");
    if (!file || fscanf(file, "%lf %d %d %127s", &self->member_gbit_per_s, &self->lag_ports,
                        &self->members, self->data_direct) != 4)
        abort();
    fclose(file);
}

struct ibv_device **ibv_get_device_list(int *num_devices)
{
    glob_t folders = {0};
    glob("sys/class/infiniband/*", 0, NULL, &folders);
    struct ibv_device **list = calloc(MAX_NICS + 1, sizeof(struct ibv_device *));
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        read_nic(&nics[i], folders.gl_pathv[i]);
        list[i] = &nics[i].device;
    }
    if (num_devices)
        *num_devices = (int)folders.gl_pathc;
    globfree(&folders);
    return list;
}

void ibv_free_device_list(struct ibv_device **list)
{
    free(list);
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context = malloc(sizeof *context);
    *context = (struct ibv_context){
        device, .ops = {.poll_cq = poll_cq, .post_send = post_send, .post_recv = post_recv}};
    return context;
}

int ibv_close_device(struct ibv_context *context)
{
    free(context);
    return 0;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *device_attr)
{
    (void)context;
    *device_attr = (struct ibv_device_attr){.vendor_id = 0x2c9, .phys_port_cnt = 1};
    return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port_num,
                   struct _compat_ibv_port_attr *port_attr)
{
    (void)context;
    *(struct ibv_port_attr *)port_attr =
        (struct ibv_port_attr){IBV_PORT_ACTIVE, .active_mtu = IBV_MTU_4096, .gid_tbl_len = 1,
                               .link_layer = IBV_LINK_LAYER_ETHERNET};
    return port_num == 1 ? 0 : EINVAL;
}

/* Only new kernels answer. The answer is capped by the slot. */
int ibv_query_port_speed(struct ibv_context *context, uint32_t port_num, uint64_t *port_speed)
{
    const nic *self = nic_of(context);
    if (!has_fault("new_kernel"))
        return EOPNOTSUPP;
    *port_speed = (uint64_t)(10 * fmin(self->members * self->member_gbit_per_s, 252));
    return port_num == 1 ? 0 : EINVAL;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): libibverbs exports it */
int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port_num, uint32_t gid_index,
                      struct ibv_gid_entry *entry, uint32_t flags, size_t entry_size)
{
    uint8_t host = (uint8_t)(1 + (nic_of(context) - nics));
    *entry = (struct ibv_gid_entry){.gid.raw = {[10] = 0xff, 0xff, 192, 0, 2, host},
                                    .gid_type = IBV_GID_TYPE_ROCE_V2};
    return port_num == 1 && gid_index == 0 && flags == 0 && entry_size == sizeof *entry ? 0
                                                                                        : EINVAL;
}

const char *ibv_wc_status_str(enum ibv_wc_status status)
{
    return status == IBV_WC_RETRY_EXC_ERR ? "transport retry counter exceeded" : "unknown";
}

bool mlx5dv_is_supported(struct ibv_device *device)
{
    return strncmp(device->name, "mlx5", 4) == 0;
}

int mlx5dv_query_device(struct ibv_context *ctx_in, struct mlx5dv_context *attrs_out)
{
    attrs_out->version = 0;
    attrs_out->flags = MLX5DV_CONTEXT_FLAGS_CQE_V1;
    attrs_out->comp_mask &= MLX5DV_CONTEXT_MASK_NUM_LAG_PORTS;
    if (attrs_out->comp_mask)
        attrs_out->num_lag_ports = (uint8_t)nic_of(ctx_in)->lag_ports;
    return 0;
}

int mlx5dv_get_data_direct_sysfs_path(struct ibv_context *context, char *buf, size_t buf_len)
{
    const char *path = nic_of(context)->data_direct;
    if (path[0] != '/')
        return ENODEV;
    return (size_t)snprintf(buf, buf_len, "%s", path) < buf_len ? 0 : ENOSPC;
}

/* ---- Queues ------------------------------------------------------------------------------- */

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
    struct ibv_pd *domain = calloc(1, sizeof *domain);
    domain->context = context;
    return domain;
}

int ibv_dealloc_pd(struct ibv_pd *pd)
{
    free(pd);
    return 0;
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
                             struct ibv_comp_channel *channel, int comp_vector)
{
    (void)cq_context, (void)channel, (void)comp_vector;
    for (int i = 0; i < MAX_COMPLETION_QUEUES && cqe <= MAX_COMPLETIONS; i++) {
        if (completion_queues[i].cq.context)
            continue;
        completion_queues[i].cq = (struct ibv_cq){context, .cqe = cqe};
        return &completion_queues[i].cq;
    }
    return refuse(ENOMEM);
}

int ibv_destroy_cq(struct ibv_cq *cq)
{
    ((completion_queue *)cq)->count = 0;
    cq->context = NULL;
    return 0;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *qp_init_attr)
{
    nic *owner = nic_of(pd->context);
    for (uint32_t number = 1; number < MAX_HANDLES; number++) {
        if (queue_pairs[number].qp.context)
            continue;
        queue_pairs[number] = (queue_pair){{pd->context, .send_cq = qp_init_attr->send_cq,
                                            .recv_cq = qp_init_attr->recv_cq,
                                            .qp_num = MAX_HANDLES * own_rank() + number},
                                           qp_init_attr->cap,
                                           .member = owner->queue_pairs_made++ % owner->members};
        return &queue_pairs[number].qp;
    }
    return refuse(ENOMEM);
}

int ibv_destroy_qp(struct ibv_qp *qp)
{
    receive_from_ranks();
    qp->context = NULL;
    return 0;
}

/* The states must follow in order: reset, init, ready to receive, ready to send. */
int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
    if (attr->qp_state != qp->state + 1 || ((attr_mask & IBV_QP_AV) && !attr->ah_attr.is_global))
        return EINVAL;
    qp->state = attr->qp_state;
    if (attr_mask & IBV_QP_DEST_QPN)
        ((queue_pair *)qp)->peer = attr->dest_qp_num;
    return 0;
}

/* ---- Memory ------------------------------------------------------------------------------- */

static struct ibv_mr *add_region(struct ibv_pd *pd, char *bytes, size_t length, uint64_t address,
                                 bool is_data_direct)
{
    for (uint32_t key = 1; key < MAX_HANDLES; key++) {
        if (regions[key].mr.context)
            continue;
        regions[key] = (region){{pd->context, pd, .length = length, .lkey = key, .rkey = key},
                                bytes,
                                address,
                                is_data_direct};
        return &regions[key].mr;
    }
    return refuse(ENOMEM);
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
                                unsigned int access)
{
    (void)access;
    for (int gpu = 0; gpu < gpu_count(); gpu++)
        if (device_bytes(gpu, addr, length))
            return refuse(EFAULT);
    return add_region(pd, addr, length, iova, false);
}

/* Data Direct works only with addresses on the GPU's PCIe link, and the ordinary path never does.
 */
struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
                                    uint64_t iova, int fd, int access, int mlx5_access)
{
    exported_memory memory;
    bool is_data_direct = mlx5_access & ACCESS_DATA_DIRECT;
    if (is_data_direct && nic_of(pd->context)->data_direct[0] != '/')
        return refuse(EOPNOTSUPP);
    if (!dmabuf_read(fd, &memory) || offset != memory.offset || length > memory.size ||
        memory.maps_pcie != is_data_direct || !(access & IBV_ACCESS_REMOTE_WRITE))
        return refuse(EINVAL);
    return add_region(pd, memory.bytes, length, iova, is_data_direct);
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
                                 int fd, int access)
{
    return mlx5dv_reg_dmabuf_mr(pd, offset, length, iova, fd, access, 0);
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
    receive_from_ranks();
    mr->context = NULL;
    return 0;
}
