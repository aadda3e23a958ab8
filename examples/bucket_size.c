/* What small gradient buckets cost: prepares one data-parallel group, and asks it for many sizes.
 */
#include <flitwise/model.h>

#include <stdio.h>
#include <stdlib.h>

static const int64_t GRADIENT_BYTES = INT64_C(4) << 30;

static void print_bucket_sizes(const model_group *group)
{
    printf("bucket MiB  all buckets ms\n");
    for (int64_t bucket_bytes = 1 << 20; bucket_bytes <= GRADIENT_BYTES; bucket_bytes *= 4) {
        int64_t buckets = GRADIENT_BYTES / bucket_bytes;
        double total_s = (double)buckets * model_group_time_s(group, bucket_bytes);
        printf("%10d  %14.1f\n", (int)(bucket_bytes >> 20), total_s * 1e3);
    }
}

int main(void)
{
    /* 128 GPUs with tensor parallelism of 8: eight groups of 16 ranks, 8 apart, run at once. */
    model_query query = MODEL_QUERY_INIT;
    query.op = MODEL_ALL_REDUCE;
    query.ranks = 16;
    query.stride = 8;

    model_system *system = NULL;
    model_group *group = NULL;
    model_error error;
    bool prepared = model_system_open("dgx-h100", &system, &error) == MODEL_OK &&
                    model_group_prepare(system, &query, NULL, &group, &error) == MODEL_OK;
    if (prepared)
        print_bucket_sizes(group);
    else
        fprintf(stderr, "%s\n", error.message);
    model_group_close(group);
    model_system_close(system);
    return prepared ? EXIT_SUCCESS : EXIT_FAILURE;
}
