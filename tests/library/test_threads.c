/* Eight threads on one system and one group. ThreadSanitizer finds the races that change no result.
 */
#include "trial.h"

#include <pthread.h>

enum {
    THREADS = 8,
    QUERIES = 200,
    ROUNDS = 20 /* in all, enough for the threads to fill the cache */
};

typedef struct shared_work {
    const char *name;
    model_system *system;
    model_group *group; /* of the first query */
    model_query queries[QUERIES];
    model_prediction expected[QUERIES];
    pthread_barrier_t start;
} shared_work;

/* Check's assertions are not for threads, so these return what agreed. */
static bool predictions_agree(const shared_work *work, const model_system *system)
{
    bool agree = true;
    for (int i = 0; i < QUERIES; i++) {
        model_prediction got = MODEL_PREDICTION_INIT;
        agree = agree && model_predict(system, &work->queries[i], &got) == MODEL_OK &&
                same_prediction(&got, &work->expected[i]);
    }
    return agree;
}

static bool groups_agree(const shared_work *work)
{
    const model_query *query = &work->queries[0];
    model_group *own = NULL;
    model_group_prepare(work->system, query, NULL, &own, NULL);
    bool agree =
        model_group_time_s(own, query->bytes) == model_group_time_s(work->group, query->bytes);
    model_group_close(own);
    return agree;
}

static bool copies_agree(const shared_work *work)
{
    model_system *opened = NULL;
    model_system *derived = NULL;
    model_system_open(work->name, &opened, NULL);
    model_system_derive(work->system, &(model_override){"note", "a copy", 0}, 1, &derived, NULL);
    bool agree = predictions_agree(work, opened) && predictions_agree(work, derived);
    model_system_close(derived);
    model_system_close(opened);
    return agree;
}

static void *run_thread(void *argument)
{
    shared_work *work = argument;
    pthread_barrier_wait(&work->start);
    bool agree = true;
    for (int round = 0; round < ROUNDS; round++)
        agree = agree && predictions_agree(work, work->system) && groups_agree(work);
    return agree && copies_agree(work) ? work : NULL;
}

static const char *const presets[] = {"dgx-h100", "dgx1-v100", "pcie-gen4", "tpu-v5p"};

START_TEST(threads_get_the_answers_that_one_would)
{
    static shared_work work;
    random_start(_i);
    work.name = presets[_i];
    /* The shared system is new to the threads, so that one filled in on first use would race. */
    model_system *reference = open_system(work.name);
    for (int i = 0; i < QUERIES;) {
        work.queries[i] = random_query(reference);
        work.expected[i] = (model_prediction)MODEL_PREDICTION_INIT;
        i += model_predict(reference, &work.queries[i], &work.expected[i]) == MODEL_OK;
    }
    work.system = open_system(work.name);
    ck_assert_int_eq(model_group_prepare(work.system, work.queries, NULL, &work.group, NULL),
                     MODEL_OK);
    pthread_t threads[THREADS];
    pthread_barrier_init(&work.start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_thread, &work), 0);
    for (int i = 0; i < THREADS; i++) {
        void *agreed = NULL;
        pthread_join(threads[i], &agreed);
        ck_assert_ptr_nonnull(agreed);
    }
    pthread_barrier_destroy(&work.start);
    model_group_close(work.group);
    model_system_close(work.system);
    model_system_close(reference);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("threads", &tests);
    add_table_test(tests, threads_get_the_answers_that_one_would, presets);
    return suite;
}
