/* The double's NCCL. Its ranks, threads or processes, meet in a file in the working folder. Every
 * call is checked and takes its time, but only the first since the last wait moves bytes. */
#include "gpu_double/double.h"

#include <fcntl.h>
#include <math.h>
#include <nccl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The header leaves their parameters open. */
ncclResult_t ncclGroupStart(void); /* NOLINT(readability-redundant-declaration) */
ncclResult_t ncclGroupEnd(void);   /* NOLINT(readability-redundant-declaration) */

enum {
    MOST_RANKS = 16,
    MOST_FLOATS = 1 << 20,
    NAME_BYTES = 64,
    ANY_PEER = MOST_RANKS,
    WAITS_BEFORE_FAULT = 100
};

/* What a rank offers: floats for each peer, or for any. */
typedef struct outbox {
    char node[NAME_BYTES];
    int clique; /* -1 if NVLink joins its node to no other */
    model_query query;
    size_t starts[MOST_RANKS + 1];
    size_t counts[MOST_RANKS + 1];
    float values[MOST_FLOATS];
} outbox;

typedef struct meeting {
    pthread_barrier_t barrier;
    _Atomic bool is_set_up;
    outbox outboxes[MOST_RANKS];
} meeting;

/* Its `count` floats of the rank's own memory. */
typedef struct transfer {
    float *values;
    size_t count;
} transfer;

typedef struct call {
    model_op op;
    size_t whole_count; /* as nccl-tests counts a size */
    int root;
    transfer sends[MOST_RANKS + 1];
    transfer receives[MOST_RANKS + 1];
} call;

struct ncclComm {
    meeting *place;
    int rank;
    int ranks;
    int nodes;
    int ranks_per_domain; /* the most in one rack; 0 outside racks */
    int gpu;
    double slowdown;
    int waits;
    bool has_all_connections;
    bool lacks_route;       /* which shows only when a call connects the ranks */
    model_query last_query; /* a batch repeats one call, whose time is predicted once */
    double last_time_s;
    ncclResult_t failure;
    call first;
};

static _Thread_local struct {
    bool is_open;
    call sum;
    int send_count;
    int receive_count;
    ncclComm_t comm;
    cudaStream_t stream;
} group;

ncclResult_t ncclGetVersion(int *version)
{
    *version = has_fault("nccl_2_21") ? 22105 : has_fault("nccl_2_23") ? 22304 : 22703;
    return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t result)
{
    return result == ncclRemoteError ? "remote process exited or there was a network error"
                                     : "a call that the double refuses";
}

const char *ncclGetLastError(ncclComm_t comm)
{
    (void)comm;
    return "";
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *asyncError)
{
    *asyncError = comm->failure;
    return ncclSuccess;
}

/* ---- Communicators ------------------------------------------------------------------------ */

static meeting *map_meeting(int file)
{
    meeting *place = mmap(NULL, sizeof *place, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return place == MAP_FAILED ? NULL : place;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *uniqueId)
{
    snprintf(uniqueId->internal, sizeof uniqueId->internal, ".nccl-XXXXXX");
    int file = mkstemp(uniqueId->internal);
    bool ok = file >= 0 && ftruncate(file, sizeof(meeting)) == 0 && close(file) == 0;
    return ok ? ncclSuccess : ncclSystemError;
}

static void count_nodes(ncclComm_t self)
{
    const outbox *all = self->place->outboxes;
    for (int rank = 0; rank < self->ranks; rank++) {
        self->nodes += rank == 0 || strcmp(all[rank].node, all[rank - 1].node) != 0;
        if (has_fault("slow_node") && strcmp(all[rank].node, "node0") == 0)
            self->slowdown = 3;
        self->lacks_route |= has_fault("no_route") && strcmp(all[rank].node, "node0") == 0;
    }
}

/* If any rank is off the fabric, NCCL uses NVLink between no nodes. */
static void count_ranks_per_domain(ncclComm_t self)
{
    const outbox *all = self->place->outboxes;
    bool joins_nodes = true;
    for (int rank = 0; rank < self->ranks; rank++)
        joins_nodes &= all[rank].clique >= 0;
    for (int rank = 0; own_clique() >= 0 && rank < self->ranks; rank++) {
        int count = 0;
        for (int peer = 0; peer < self->ranks; peer++)
            count += joins_nodes ? all[peer].clique == all[rank].clique
                                 : strcmp(all[peer].node, all[rank].node) == 0;
        self->ranks_per_domain = count > self->ranks_per_domain ? count : self->ranks_per_domain;
    }
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int nranks, ncclUniqueId commId, int rank)
{
    if (has_fault("no_shm"))
        return ncclSystemError; /* before it meets its peers, which then wait for ever */
    meeting *place = map_meeting(open(commId.internal, O_RDWR));
    if (!place || nranks > MOST_RANKS || rank >= nranks)
        return ncclInvalidArgument;
    if (rank == 0) {
        pthread_barrierattr_t sharing;
        pthread_barrierattr_init(&sharing);
        pthread_barrierattr_setpshared(&sharing, PTHREAD_PROCESS_SHARED);
        pthread_barrier_init(&place->barrier, &sharing, (unsigned)nranks);
        place->is_set_up = true;
    }
    while (!place->is_set_up)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    const char *node = getenv("SLURMD_NODENAME");
    snprintf(place->outboxes[rank].node, NAME_BYTES, "%s", node ? node : "");
    const char *is_on = nccl_parameter("NCCL_MNNVL_ENABLE");
    bool is_off = has_fault("off_fabric") || (is_on && *is_on == '0');
    place->outboxes[rank].clique = is_off ? -1 : own_clique();
    pthread_barrier_wait(&place->barrier);
    if (rank == 0)
        unlink(commId.internal);
    *comm = malloc(sizeof **comm);
    **comm = (struct ncclComm){place, rank, nranks, .gpu = current_gpu(), .slowdown = 1};
    count_nodes(*comm);
    if (has_fault("no_imex") && (*comm)->nodes > 1) {
        ncclCommDestroy(*comm);
        *comm = NULL;
        return ncclSystemError;
    }
    count_ranks_per_domain(*comm);
    if (has_fault("slow_to_start") && (*comm)->nodes > 1)
        now_s += PLANTED_STARTING_S;
    return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
    munmap(comm->place, sizeof *comm->place);
    free(comm);
    return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm)
{
    return ncclCommDestroy(comm);
}

/* ---- Moving bytes ------------------------------------------------------------------------- */

static model_query query_of(ncclComm_t self, const call *what)
{
    return (model_query){sizeof(model_query),
                         what->op,
                         self->ranks,
                         (int64_t)(what->whole_count * sizeof(float)),
                         self->nodes,
                         self->ranks_per_domain,
                         .datatype = MODEL_DATATYPE_FP32};
}

static void offer(ncclComm_t self)
{
    outbox *own = &self->place->outboxes[self->rank];
    own->query = query_of(self, &self->first);
    for (size_t peer = 0, start = 0; peer <= ANY_PEER; start += own->counts[peer++]) {
        const transfer *sent = &self->first.sends[peer];
        own->starts[peer] = start;
        own->counts[peer] = sent->count;
        if (sent->count > 0)
            memcpy(own->values + start, sent->values, sent->count * sizeof(float));
    }
}

static void take_collective(ncclComm_t self, int sender)
{
    const float *theirs = self->place->outboxes[sender].values;
    const call *what = &self->first;
    transfer mine = what->receives[ANY_PEER];
    size_t share = what->whole_count / (size_t)self->ranks;
    if (what->op == MODEL_ALL_GATHER) {
        memcpy(mine.values + (size_t)sender * share, theirs, share * sizeof(float));
    } else if (what->op == MODEL_BROADCAST) {
        if (sender == what->root)
            memcpy(mine.values, theirs, mine.count * sizeof(float));
    } else if (what->op != MODEL_REDUCE || self->rank == what->root) {
        theirs += what->op == MODEL_REDUCE_SCATTER ? (size_t)self->rank * share : 0;
        for (size_t i = 0; i < mine.count; i++)
            mine.values[i] = theirs[i] + (sender > 0 ? mine.values[i] : 0);
    }
}

/* Ranks whose calls do not match would hang in the real library. */
static void take(ncclComm_t self, int sender)
{
    const outbox *theirs = &self->place->outboxes[sender];
    const outbox *own = &self->place->outboxes[self->rank];
    transfer wanted = self->first.receives[sender];
    if (theirs->query.op != own->query.op || theirs->query.bytes != own->query.bytes ||
        theirs->counts[self->rank] != wanted.count)
        abort();
    if (self->first.receives[ANY_PEER].count > 0)
        take_collective(self, sender);
    else if (wanted.count > 0)
        memcpy(wanted.values, theirs->values + theirs->starts[self->rank],
               wanted.count * sizeof(float));
}

static void finish(void *context)
{
    ncclComm_t self = context;
    offer(self);
    pthread_barrier_wait(&self->place->barrier);
    for (int sender = 0; sender < self->ranks; sender++)
        take(self, sender);
    pthread_barrier_wait(&self->place->barrier);
    transfer result = self->first.receives[ANY_PEER];
    if (has_fault("wrong_sum") && self->waits > WAITS_BEFORE_FAULT && result.count > 0)
        result.values[result.count - 1]++;
}

static void strike(ncclComm_t self, cudaStream_t stream)
{
    if (has_fault("dying_peer"))
        raise(SIGKILL);
    if (has_fault("ctrl_c"))
        raise(SIGINT);
    self->failure = has_fault("lost_port") ? ncclRemoteError : ncclSuccess;
    stream->hangs = has_fault("silent_peer") || has_fault("ctrl_c") || has_fault("lost_port");
}

static ncclResult_t queue(const call *what, ncclComm_t self, cudaStream_t stream)
{
    if (stream->gpu != self->gpu || what->whole_count > MOST_FLOATS)
        return ncclInvalidArgument;
    if (what->op == MODEL_ALLTOALL && !self->has_all_connections && has_fault("slow_to_connect")) {
        now_s += PLANTED_CONNECTING_S;
        self->has_all_connections = true;
    }
    if (self->lacks_route && self->nodes > 1)
        return ncclSystemError;
    model_query query = query_of(self, what);
    if (query.op != self->last_query.op || query.bytes != self->last_query.bytes)
        self->last_time_s = tuned_time_s(query);
    self->last_query = query;
    if (isnan(self->last_time_s))
        return ncclInvalidUsage;
    stream_add_work(stream, self->slowdown * self->last_time_s);
    if (stream->finish)
        return ncclSuccess;
    self->first = *what;
    stream->finish = finish;
    stream->context = self;
    if (++self->waits == WAITS_BEFORE_FAULT && self->rank == 1)
        strike(self, stream);
    return ncclSuccess;
}

static bool locate(transfer *found, ncclComm_t self, const void *address, size_t count)
{
    *found = (transfer){device_bytes(self->gpu, address, count * sizeof(float)), count};
    return found->values != NULL;
}

/* ---- Collectives -------------------------------------------------------------------------- */

static ncclResult_t collective(model_op op, const void *sent, void *received, size_t count,
                               bool is_float_sum, int root, ncclComm_t self, cudaStream_t stream)
{
    bool is_shared = op == MODEL_ALL_GATHER || op == MODEL_REDUCE_SCATTER;
    call what = {op, .whole_count = is_shared ? count * (size_t)self->ranks : count, .root = root};
    bool ok = is_float_sum &&
              locate(&what.sends[ANY_PEER], self, sent,
                     op == MODEL_ALL_GATHER ? count : what.whole_count) &&
              locate(&what.receives[ANY_PEER], self, received,
                     op == MODEL_REDUCE_SCATTER ? count : what.whole_count);
    return ok ? queue(&what, self, stream) : ncclInvalidArgument;
}

ncclResult_t ncclAllReduce(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream)
{
    return collective(MODEL_ALL_REDUCE, sendbuff, recvbuff, count,
                      datatype == ncclFloat && op == ncclSum, 0, comm, stream);
}

ncclResult_t ncclReduce(const void *sendbuff, void *recvbuff, size_t count, ncclDataType_t datatype,
                        ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream)
{
    return collective(MODEL_REDUCE, sendbuff, recvbuff, count,
                      datatype == ncclFloat && op == ncclSum, root, comm, stream);
}

ncclResult_t ncclReduceScatter(const void *sendbuff, void *recvbuff, size_t recvcount,
                               ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                               cudaStream_t stream)
{
    return collective(MODEL_REDUCE_SCATTER, sendbuff, recvbuff, recvcount,
                      datatype == ncclFloat && op == ncclSum, 0, comm, stream);
}

ncclResult_t ncclAllGather(const void *sendbuff, void *recvbuff, size_t sendcount,
                           ncclDataType_t datatype, ncclComm_t comm, cudaStream_t stream)
{
    return collective(MODEL_ALL_GATHER, sendbuff, recvbuff, sendcount, datatype == ncclFloat, 0,
                      comm, stream);
}

ncclResult_t ncclBroadcast(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, int root, ncclComm_t comm, cudaStream_t stream)
{
    return collective(MODEL_BROADCAST, sendbuff, recvbuff, count, datatype == ncclFloat, root, comm,
                      stream);
}

/* ---- Sends and receives ------------------------------------------------------------------- */

ncclResult_t ncclGroupStart(void)
{
    memset(&group, 0, sizeof group);
    group.is_open = true;
    return ncclSuccess;
}

static ncclResult_t join_group(transfer *by_peer, const void *address, size_t count,
                               ncclDataType_t datatype, int peer, ncclComm_t comm,
                               cudaStream_t stream)
{
    if (!group.is_open || datatype != ncclFloat || peer < 0 || peer >= comm->ranks ||
        !locate(&by_peer[peer], comm, address, count))
        return ncclInvalidArgument;
    group.comm = comm;
    group.stream = stream;
    group.sum.whole_count = count;
    return ncclSuccess;
}

ncclResult_t ncclSend(const void *sendbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    group.send_count++;
    return join_group(group.sum.sends, sendbuff, count, datatype, peer, comm, stream);
}

ncclResult_t ncclRecv(void *recvbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    group.receive_count++;
    return join_group(group.sum.receives, recvbuff, count, datatype, peer, comm, stream);
}

/* The numbers of sends and of receives show which operation the group is. */
ncclResult_t ncclGroupEnd(void)
{
    call *what = &group.sum;
    group.is_open = false;
    if (group.send_count == group.receive_count)
        what->op = group.send_count == 1 ? MODEL_SENDRECV : MODEL_ALLTOALL;
    else
        what->op = group.send_count == 1 ? MODEL_GATHER : MODEL_SCATTER;
    what->whole_count *= what->op == MODEL_SENDRECV ? 1 : (size_t)group.comm->ranks;
    return queue(what, group.comm, group.stream);
}
