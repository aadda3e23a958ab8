/* What a prediction costs beside the textbook formula, and what opening a preset costs. */
#include "textbook.h"

#include <flitwise/model.h>

#include <malloc.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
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

static void require(model_status status, const model_error *error)
{
    if (status == MODEL_OK)
        return;
    (void)fprintf(stderr, "%s\n", error->message);
    exit(EXIT_FAILURE);
}

typedef struct named_system {
    const char *name;
    model_system *system;
} named_system;

typedef struct system_list {
    int count;
    named_system items[MAX_SYSTEMS];
} system_list;

static void open_presets(system_list *list)
{
    model_error error;
    const char *name;
    while (list->count < MAX_SYSTEMS && (name = model_stock_name(MODEL_PART_SYSTEM, list->count))) {
        list->items[list->count].name = name;
        require(model_system_open(name, &list->items[list->count++].system, &error), &error);
    }
}

/* A correction as a full calibration leaves it: six operations on six groups, at 22 sizes each. */
static char *write_curves(void)
{
    static const model_op ops[] = {MODEL_ALL_REDUCE, MODEL_ALL_GATHER, MODEL_REDUCE_SCATTER,
                                   MODEL_ALLTOALL,   MODEL_BROADCAST,  MODEL_SENDRECV};
    static const int groups[][2] = {{2, 1}, {4, 1}, {8, 1}, {2, 2}, {16, 2}, {64, 8}};
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    for (int curve = 0; stream && curve < 36; curve++) {
        (void)fprintf(stream, "%s ranks=%d nodes=%d scale=%.3f from=1024",
                      model_word(MODEL_WORDS_OP, (int)ops[curve / 6]), groups[curve % 6][0],
                      groups[curve % 6][1], 1 + 0.1 * sin(curve));
        for (int octave = 0; octave < 22; octave++)
            (void)fprintf(stream, " %.3f", 1 + 0.25 * sin(curve + octave) * (22 - octave) / 22);
        (void)fputc(';', stream);
    }
    if (!stream || fclose(stream))
        exit(EXIT_FAILURE);
    return text;
}

static void open_calibrated(const system_list *presets, system_list *list)
{
    char *curves = write_curves();
    for (; list->count < presets->count; list->count++) {
        named_system *opened = &list->items[list->count];
        model_error error;
        char yaml[16384];
        opened->name = presets->items[list->count].name;
        int length = snprintf(yaml, sizeof yaml,
                              "format: 1\nextends: %s\nlibrary.correction: on\n"
                              "library.correction.curves: \"%s\"\n",
                              opened->name, curves);
        require(model_system_open_text(yaml, (size_t)length, &opened->system, &error), &error);
    }
    free(curves);
}

/* A dimension of a device mesh has a stride, and the siblings that fill the rest of the mesh. */
typedef struct group_shape {
    int ranks; /* 0 ends a list */
    int stride;
    int siblings;
} group_shape;

static const group_shape powers_of_two[MAX_SHAPES] = {
    {.ranks = 2}, {.ranks = 8}, {.ranks = 64}, {.ranks = 1024}, {.ranks = 1048576}, {0}};
static const group_shape other_counts[MAX_SHAPES] = {
    {.ranks = 6}, {.ranks = 24}, {.ranks = 96}, {.ranks = 1000}, {.ranks = 1000000}, {0}};
/* Those of 16 x 4 x 8 and of 12 x 8. */
static const group_shape mesh_dimensions[MAX_SHAPES] = {{8, 1, 64}, {4, 8, 128}, {16, 32, 32},
                                                        {8, 1, 12}, {12, 8, 8},  {0}};
/* Those of 20 x 6, whose groups straddle nodes, each in its own way. */
static const group_shape straddling_dimensions[MAX_SHAPES] = {{6, 1, 20}, {20, 6, 6}, {0}};

typedef struct timed_query {
    const named_system *on;
    model_query query;
    int rounds;
    double time_s; /* of a round */
} timed_query;

/* The quickest round of the formula in the whole run. */
static double textbook_s = INFINITY;

/* False if the system refuses the query. */
static bool time_query(timed_query *timed, bool is_prepared, int rounds)
{
    const model_system *system = timed->on->system;
    model_group *group = NULL;
    if (is_prepared ? model_group_prepare(system, &timed->query, NULL, &group, NULL)
                    : model_query_check(system, &timed->query, NULL))
        return false;
    for (int round = 0; round < rounds; round++) {
        textbook_s = fmin(textbook_s, textbook_round_s(timed->query.ranks));
        timed->time_s = fmin(timed->time_s,
                             group ? group_round_s(group) : predict_round_s(system, timed->query));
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

/* Times every operation but those of experts, on each group of each system. Returns the count. */
static size_t time_each(timed_query *all, const system_list *systems, const group_shape *shapes,
                        bool is_prepared)
{
    size_t count = 0;
    for (const named_system *on = systems->items; on < systems->items + systems->count; on++) {
        for (const group_shape *shape = shapes; shape->ranks; shape++) {
            for (int op = 0; op <= MODEL_P2P; op++) {
                model_query query = {sizeof query,
                                     op,
                                     shape->ranks,
                                     .bytes = 1,
                                     .stride = shape->stride,
                                     .siblings = shape->siblings};
                all[count] = (timed_query){on, query, 0, INFINITY};
                count += time_query(&all[count], is_prepared, PASS_ROUNDS);
            }
        }
    }
    return count;
}

static void time_case(const char *label, const system_list *systems, const group_shape *shapes,
                      bool is_prepared)
{
    static timed_query all[MAX_SYSTEMS * MAX_SHAPES * (MODEL_P2P + 1)];
    size_t count = time_each(all, systems, shapes, is_prepared);
    for (size_t i = count; i < PASSES * count; i++)
        time_query(&all[i % count], is_prepared, PASS_ROUNDS);
    timed_query *worst = &all[count - 1];
    /* A query may seem the slowest only because the machine was busy, so it is timed again. */
    for (qsort(all, count, sizeof *all, by_time); worst->rounds < ROUNDS;
         qsort(all, count, sizeof *all, by_time))
        time_query(worst, is_prepared, worst->rounds);
    printf("%-38s %7zu %6.1f %6.1f  %s %s, %d ranks", label, count,
           all[count / 2].time_s / textbook_s, worst->time_s / textbook_s, worst->on->name,
           model_word(MODEL_WORDS_OP, (int)worst->query.op), worst->query.ranks);
    if (worst->query.stride)
        printf(", stride %d", worst->query.stride);
    printf("\n");
}

static void time_shapes(const char *heading, const system_list *systems, bool is_prepared)
{
    printf("%-38s %7s %6s %6s  %s\n", heading, "queries", "median", "worst", "which is");
    time_case("  powers of two", systems, powers_of_two, is_prepared);
    time_case("  other rank counts", systems, other_counts, is_prepared);
    time_case("  mesh dimensions", systems, mesh_dimensions, is_prepared);
    time_case("  mesh dimensions that straddle nodes", systems, straddling_dimensions, is_prepared);
}

/* Replaces the system with a copy whose cache is full of other groups. Each query
 * then costs what the first few about a group do. */
static void fill_cache(named_system *on)
{
    model_system *fresh;
    model_error error;
    require(model_system_derive(on->system, NULL, 0, &fresh, &error), &error);
    model_system_close(on->system);
    on->system = fresh;
    for (int i = 0; i < FILLING_GROUPS * FILLING_REPEATS; i++) {
        model_query query = {sizeof query, MODEL_ALL_REDUCE, 2, 1,
                             .max_channels = 1 + i / FILLING_REPEATS};
        model_predict(fresh, &query, &(model_prediction)MODEL_PREDICTION_INIT);
    }
}

static void time_cases(void)
{
    static system_list presets;
    static system_list calibrated;
    open_presets(&presets);
    open_calibrated(&presets, &calibrated);
    printf("Times are multiples of the textbook formula's.\n");
    time_shapes("model_predict()", &presets, false);
    time_shapes("model_predict(), calibrated", &calibrated, false);
    time_shapes("a prepared group", &presets, true);
    time_shapes("a prepared group, calibrated", &calibrated, true);
    for (int i = 0; i < presets.count; i++) {
        fill_cache(&presets.items[i]);
        fill_cache(&calibrated.items[i]);
    }
    time_shapes("not in the cache", &presets, false);
    time_shapes("not in the cache, calibrated", &calibrated, false);
    printf("The formula takes %.2f ns.\n", 1e9 * textbook_s / SIZES);
    for (int i = 0; i < presets.count; i++) {
        model_system_close(presets.items[i].system);
        model_system_close(calibrated.items[i].system);
    }
}

/* The same query with the library and with a kernel, in turn. Four ranks run in a graph. */
static void time_kernel(const char *name, model_kernel kernel, int ranks, int max_nodes)
{
    model_error error;
    model_system *system;
    model_query query = {.size = sizeof query, .ranks = ranks};
    if (kernel >= MODEL_KERNEL_THROUGHPUT)
        query = (model_query){sizeof query,          MODEL_DISPATCH, ranks,
                              .hidden = 7168,        .experts = 256, .top_k = 8,
                              .max_nodes = max_nodes};
    query.launch = ranks == 4 ? MODEL_LAUNCH_GRAPH : MODEL_LAUNCH_EAGER;
    require(model_system_open(name, &system, &error), &error);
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

static double open_s(const char *name, double *held_bytes)
{
    double quickest_s = INFINITY;
    for (int round = 0; round < OPEN_ROUNDS; round++) {
        model_error error;
        model_system *system;
        double before_bytes = heap_bytes();
        double start_s = now_s();
        require(model_system_open(name, &system, &error), &error);
        quickest_s = fmin(quickest_s, now_s() - start_s);
        *held_bytes = fmax(*held_bytes, heap_bytes() - before_bytes);
        model_system_close(system);
    }
    return quickest_s;
}

static void time_opening(void)
{
    const char *slowest = "";
    double slowest_s = 0;
    double held_bytes = 0;
    for (size_t i = 0; model_stock_name(MODEL_PART_SYSTEM, i); i++) {
        double time_s = open_s(model_stock_name(MODEL_PART_SYSTEM, i), &held_bytes);
        if (time_s > slowest_s) {
            slowest_s = time_s;
            slowest = model_stock_name(MODEL_PART_SYSTEM, i);
        }
    }
    printf("\nOpening a preset takes at most %.2f ms (%s) and holds at most %.0f KiB.\n",
           1e3 * slowest_s, slowest, held_bytes / 1024);
}

int main(void)
{
    scatter_sizes();
    time_cases();
    time_kernels();
    time_opening();
    return EXIT_SUCCESS;
}
