/* What a prediction costs beside the textbook formula, and what opening a preset costs. */
#include "textbook.h"

#include <flitwise/model.h>

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Each figure is the quickest of many short rounds, taken in turn, so that other work on the
 * machine drops out and all three meet the same clock speed. */
enum {
    SIZES = 1024,
    ROUNDS = 2000,
    OPEN_ROUNDS = 20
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

static void time_predictions(const char *name, model_op op, int ranks)
{
    model_error error;
    model_system *system;
    model_group *group;
    model_query query = MODEL_QUERY_INIT;
    query.op = op;
    query.ranks = ranks;
    require(model_system_open(name, &system, &error), &error);
    require(model_group_prepare(system, &query, NULL, &group, &error), &error);
    double textbook_s = INFINITY;
    double predict_s = INFINITY;
    double group_s = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        textbook_s = fmin(textbook_s, textbook_round_s(ranks));
        predict_s = fmin(predict_s, predict_round_s(system, query));
        group_s = fmin(group_s, group_round_s(group));
    }
    printf("%-12s %-11s %8d %9.1f %9.1f %6.1fx %9.1f %6.1fx\n", name,
           model_word(MODEL_WORDS_OP, (int)op), ranks, 1e9 * textbook_s / SIZES,
           1e9 * predict_s / SIZES, predict_s / textbook_s, 1e9 * group_s / SIZES,
           group_s / textbook_s);
    model_group_close(group);
    model_system_close(system);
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
    /* Powers of two are resolved when a system opens. The rest take the general path. */
    static const int rank_counts[] = {2, 8, 64, 1024, 1048576, 6, 96, 1000, 1000000};
    scatter_sizes();
    printf("%-12s %-11s %8s %9s %17s %17s\n", "system", "op", "ranks", "textbook",
           "model_predict, ns", "prepared, ns");
    for (size_t i = 0; i < sizeof rank_counts / sizeof *rank_counts; i++)
        time_predictions("dgx-h100", MODEL_ALL_REDUCE, rank_counts[i]);
    time_predictions("dgx-h100", MODEL_ALL_GATHER, 1000);
    time_predictions("dgx-h100", MODEL_ALLTOALL, 1000);
    time_predictions("gb200-nvl72", MODEL_ALL_REDUCE, 960);
    time_predictions("pcie-gen3", MODEL_ALL_REDUCE, 960);
    time_predictions("tpu-v5p", MODEL_ALL_REDUCE, 960);
    time_kernels();
    time_opening();
    return EXIT_SUCCESS;
}
