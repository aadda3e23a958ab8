/* What a prediction costs beside the textbook formula, and what opening a preset costs. */
#include "textbook.h"

#include <flitwise/model.h>

#include <err.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Each figure is the quickest of many short rounds, taken in turn with those that it is compared
 * with, so that other work on the machine drops out and all meet the same clock speed. */
enum {
    SIZES = 512,
    PASSES = 3, /* over all queries; the slowest then get ROUNDS */
    PASS_ROUNDS = 2,
    ROUNDS = 300,
    OPEN_ROUNDS = 20,
    FILLING_GROUPS = 2000,
    FILLING_REPEATS = 64,
    MAX_SYSTEMS = 128,
    MAX_SHAPES = 8
};

static int64_t sizes_bytes[SIZES];
static volatile double sink;

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* From 1 KiB to 16 GiB, in an order with no pattern. */
static void scatter_sizes(void)
{
    uint32_t state = 1;
    for (int i = 0; i < SIZES; i++) {
        state = state * 1664525U + 1013904223U;
        sizes_bytes[i] = (int64_t)exp2(10 + 24 * ldexp(state, -32));
    }
}

static double textbook_round_s(int ranks)
{
    double start_s = now_s();
    for (int i = 0; i < SIZES; i++)
        sink = textbook_ring_time_s(ranks, (double)sizes_bytes[i], 5e-6, 50e9);
    return now_s() - start_s;
}

static double predict_round_s(const model_system *system, model_query query)
{
    model_prediction prediction = MODEL_PREDICTION_INIT;
    double start_s = now_s();
    for (int i = 0; i < SIZES; i++) {
        query.bytes = sizes_bytes[i];
        model_predict(system, &query, &prediction);
        sink = prediction.time_s;
    }
    return now_s() - start_s;
}

static double group_round_s(const model_group *group)
{
    double start_s = now_s();
    for (int i = 0; i < SIZES; i++)
        sink = model_group_time_s(group, sizes_bytes[i]);
    return now_s() - start_s;
}

/* A correction as a full calibration leaves it: six operations on six groups, at 22 sizes each. */
static void write_calibrated(FILE *yaml, const char *preset)
{
    static const model_op ops[] = {MODEL_ALL_REDUCE, MODEL_ALL_GATHER, MODEL_REDUCE_SCATTER,
                                   MODEL_ALLTOALL,   MODEL_BROADCAST,  MODEL_SENDRECV};
    static const int groups[][2] = {{2, 1}, {4, 1}, {8, 1}, {2, 2}, {16, 2}, {64, 8}};
    (void)fprintf(yaml, "format: 1\nname: %s\nextends: %s\nlibrary.correction: on\n", preset,
                  preset);
    (void)fputs("library.correction.curves: ", yaml);
    for (int curve = 0; curve < 36; curve++) {
        (void)fprintf(yaml, "%s ranks=%d nodes=%d scale=%.3f from=1024",
                      model_word(MODEL_WORDS_OP, (int)ops[curve / 6]), groups[curve % 6][0],
                      groups[curve % 6][1], 1 + 0.1 * sin(curve));
        for (int octave = 0; octave < 22; octave++)
            (void)fprintf(yaml, " %.3f", 1 + 0.25 * sin(curve + octave) * (22 - octave) / 22);
        (void)fputc(';', yaml);
    }
}

static model_system *open_preset(const char *name, bool is_calibrated)
{
    static char yaml[16384];
    if (is_calibrated) {
        FILE *stream = fmemopen(yaml, sizeof yaml, "w");
        if (!stream)
            err(EXIT_FAILURE, "%s", name);
        write_calibrated(stream, name);
        (void)fclose(stream);
    }
    model_system *system;
    model_error error;
    if (is_calibrated ? model_system_open_text(yaml, strlen(yaml), &system, &error)
                      : model_system_open(name, &system, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    return system;
}

/* Once the cache is full of other groups, each query costs what the first few about a group do. */
static void fill_cache(const model_system *system)
{
    for (int i = 0; i < FILLING_GROUPS * FILLING_REPEATS; i++) {
        model_query query = {sizeof query, MODEL_ALL_REDUCE, 2, 1,
                             .max_channels = 1 + i / FILLING_REPEATS};
        model_predict(system, &query, &(model_prediction)MODEL_PREDICTION_INIT);
    }
}

/* A dimension of a device mesh has a stride, and the siblings that fill the rest of the mesh. */
typedef struct group_shape {
    int ranks; /* 0 ends a list */
    int stride;
    int siblings;
} group_shape;

typedef struct group_kind {
    const char *label;
    group_shape shapes[MAX_SHAPES];
} group_kind;

/* The meshes are 16 x 4 x 8 and 12 x 8, and then 20 x 6. */
static const group_kind group_kinds[] = {
    {"powers of two", {{2, 0, 0}, {8, 0, 0}, {64, 0, 0}, {1024, 0, 0}, {1048576, 0, 0}}},
    {"other rank counts", {{6, 0, 0}, {24, 0, 0}, {96, 0, 0}, {1000, 0, 0}, {1000000, 0, 0}}},
    {"mesh dimensions", {{8, 1, 64}, {4, 8, 128}, {16, 32, 32}, {8, 1, 12}, {12, 8, 8}}},
    {"mesh dimensions that straddle nodes", {{6, 1, 20}, {20, 6, 6}}},
    {0},
};

typedef enum route {
    ROUTE_CACHED,
    ROUTE_PREPARED,
    ROUTE_NOT_CACHED
} route;

typedef struct timed_query {
    const model_system *system;
    model_query query;
    bool is_prepared;
    int rounds;
    double time_s; /* of a round */
} timed_query;

/* The quickest round of the formula in the whole run. */
static double textbook_s = INFINITY;

/* False if the system refuses the query. */
static bool time_query(timed_query *timed, int rounds)
{
    model_group *group = NULL;
    if (timed->is_prepared ? model_group_prepare(timed->system, &timed->query, NULL, &group, NULL)
                           : model_query_check(timed->system, &timed->query, NULL))
        return false;
    for (int round = 0; round < rounds; round++) {
        textbook_s = fmin(textbook_s, textbook_round_s(timed->query.ranks));
        timed->time_s = fmin(timed->time_s, group ? group_round_s(group)
                                                  : predict_round_s(timed->system, timed->query));
    }
    timed->rounds += rounds;
    model_group_close(group);
    return true;
}

static int by_time(const void *first, const void *second)
{
    double difference_s =
        ((const timed_query *)first)->time_s - ((const timed_query *)second)->time_s;
    return (difference_s > 0) - (difference_s < 0);
}

/* Times every operation but those of experts, on each group of each system. */
static void time_kind(const group_kind *kind, model_system *const *systems, bool is_prepared)
{
    static timed_query all[MAX_SYSTEMS * MAX_SHAPES * (MODEL_P2P + 1)];
    size_t count = 0;
    for (; *systems; systems++) {
        for (const group_shape *shape = kind->shapes; shape->ranks; shape++) {
            model_query query = {sizeof query, .ranks = shape->ranks, .bytes = 1,
                                 .stride = shape->stride, .siblings = shape->siblings};
            for (query.op = 0; query.op <= MODEL_P2P; query.op++) {
                all[count] = (timed_query){*systems, query, is_prepared, 0, INFINITY};
                count += time_query(&all[count], PASS_ROUNDS);
            }
        }
    }
    for (size_t i = count; i < PASSES * count; i++)
        time_query(&all[i % count], PASS_ROUNDS);
    timed_query *worst = &all[count - 1];
    /* A query may seem the slowest only because the machine was busy, so it is timed again. */
    for (qsort(all, count, sizeof *all, by_time); worst->rounds < ROUNDS;
         qsort(all, count, sizeof *all, by_time))
        time_query(worst, worst->rounds);
    printf("  %-36s %7zu %6.1f %6.1f  %s %s, %d ranks, stride %d\n", kind->label, count,
           all[count / 2].time_s / textbook_s, worst->time_s / textbook_s,
           model_system_name(worst->system), model_word(MODEL_WORDS_OP, (int)worst->query.op),
           worst->query.ranks, worst->query.stride ? worst->query.stride : 1);
}

static void time_route(const char *heading, route taken, bool is_calibrated)
{
    model_system *systems[MAX_SYSTEMS + 1] = {0};
    for (size_t i = 0; i < MAX_SYSTEMS && model_stock_name(MODEL_PART_SYSTEM, i); i++) {
        systems[i] = open_preset(model_stock_name(MODEL_PART_SYSTEM, i), is_calibrated);
        if (taken == ROUTE_NOT_CACHED)
            fill_cache(systems[i]);
    }
    printf("%-38s %7s %6s %6s  %s\n", heading, "queries", "median", "worst", "which is");
    for (const group_kind *kind = group_kinds; kind->label; kind++)
        time_kind(kind, systems, taken == ROUTE_PREPARED);
    for (size_t i = 0; systems[i]; i++)
        model_system_close(systems[i]);
}

/* The same query with the library and with a kernel, in turn. Four ranks run in a graph. */
static void time_kernel(const char *name, model_kernel kernel, int ranks, int max_nodes)
{
    model_system *system = open_preset(name, false);
    model_query query = {.size = sizeof query, .ranks = ranks};
    if (kernel >= MODEL_KERNEL_THROUGHPUT)
        query = (model_query){sizeof query,          MODEL_DISPATCH, ranks,
                              .hidden = 7168,        .experts = 256, .top_k = 8,
                              .max_nodes = max_nodes};
    query.launch = ranks == 4 ? MODEL_LAUNCH_GRAPH : MODEL_LAUNCH_EAGER;
    double library_s = INFINITY;
    double kernel_s = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        query.kernel = MODEL_KERNEL_LIBRARY;
        library_s = fmin(library_s, predict_round_s(system, query));
        query.kernel = kernel;
        kernel_s = fmin(kernel_s, predict_round_s(system, query));
    }
    printf("%-12s %-11s %8d %9d %9.1f %9.1f %6.2fx\n", name,
           model_word(MODEL_WORDS_KERNEL, (int)kernel), ranks, max_nodes, 1e9 * library_s / SIZES,
           1e9 * kernel_s / SIZES, kernel_s / library_s);
    model_system_close(system);
}

static void time_kernels(void)
{
    printf("\n%-12s %-11s %8s %9s %9s %17s\n", "system", "kernel", "ranks", "max_nodes", "library",
           "kernel, ns");
    for (int kernel = MODEL_KERNEL_PULL; kernel <= MODEL_KERNEL_LOW_LATENCY; kernel++) {
        time_kernel("dgx-h100", kernel, 8, 0);
        time_kernel("dgx-h100", kernel, 6, 0);
        time_kernel("dgx-h100", kernel, 4, 0);
        time_kernel("dgx-h100", kernel, 96, 0);
        time_kernel("gb200-nvl72", kernel, 24, 0);
    }
    time_kernel("dgx-h100", MODEL_KERNEL_THROUGHPUT, 64, 4);
}

static double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static void time_opening(void)
{
    double slowest_s = 0;
    double held_bytes = 0;
    for (size_t i = 0; model_stock_name(MODEL_PART_SYSTEM, i); i++) {
        double quickest_s = INFINITY;
        for (int round = 0; round < OPEN_ROUNDS; round++) {
            double before_bytes = heap_bytes();
            double start_s = now_s();
            model_system *system = open_preset(model_stock_name(MODEL_PART_SYSTEM, i), false);
            quickest_s = fmin(quickest_s, now_s() - start_s);
            held_bytes = fmax(held_bytes, heap_bytes() - before_bytes);
            model_system_close(system);
        }
        slowest_s = fmax(slowest_s, quickest_s);
    }
    printf("\nOpening a preset takes at most %.2f ms and holds at most %.0f KiB.\n",
           1e3 * slowest_s, held_bytes / 1024);
}

int main(void)
{
    scatter_sizes();
    printf("Times are multiples of the textbook formula's.\n");
    time_route("model_predict()", ROUTE_CACHED, false);
    time_route("model_predict(), calibrated", ROUTE_CACHED, true);
    time_route("a prepared group", ROUTE_PREPARED, false);
    time_route("a prepared group, calibrated", ROUTE_PREPARED, true);
    time_route("not in the cache", ROUTE_NOT_CACHED, false);
    time_route("not in the cache, calibrated", ROUTE_NOT_CACHED, true);
    printf("The formula takes %.2f ns.\n", 1e9 * textbook_s / SIZES);
    time_kernels();
    time_opening();
    return EXIT_SUCCESS;
}
