/* flitwise plan, as a user types it. */
#include "command.h"

#define MODELS "../../../examples/plan/"
#define JOB    "--model " MODELS "llama3.1-70b.json --gpus 64 --global-batch 128 --seq 8192 "
#define PLAN   "plan --system dgx-h100 " JOB
#define IN_FULL                                                                                    \
    "--pp 4 --vp 5 --cp 2 --ep 1 --zero 1 --micro-batch 1 --precision fp8 --recompute none "       \
    "--attention flash --sequence-parallel on --overlap off "

static size_t length_of(const json_t *object, const char *key)
{
    return json_array_size(json_object_get(object, key));
}

START_TEST(a_layout_comes_back_under_its_flags_names_with_the_librarys_figures)
{
    const json_t *result = json_of(PLAN IN_FULL "--tp 4", NULL);
    ck_assert_uint_eq(length_of(result, "layouts"), 1);
    const json_t *row = element(result, "layouts", 0);
    json_t *expected = json_pack("{si si si si si si si si ss ss ss ss ss ss}", "tp", 4, "pp", 4,
                                 "vp", 5, "cp", 2, "ep", 1, "dp", 2, "zero", 1, "micro_batch", 1,
                                 "precision", "fp8", "recompute", "none", "attention", "flash",
                                 "sequence_parallel", "on", "overlap", "off", "schedule", "1f1b");
    for (void *at = json_object_iter(expected); at; at = json_object_iter_next(expected, at)) {
        const char *key = json_object_iter_key(at);
        ck_assert_msg(json_equal(json_object_get(row, key), json_object_iter_value(at)), "%s", key);
    }
    json_decref(expected);

    model_system *system = NULL;
    model_transformer *model = NULL;
    model_system_open("dgx-h100", &system, NULL);
    model_transformer_open(EXAMPLES "/llama3.1-70b.json", &model, NULL);
    model_job job = {.size = sizeof job,
                     .gpus = 64,
                     .global_batch = 128,
                     .seq = 8192,
                     .precision = MODEL_PRECISION_FP8,
                     .overlap = MODEL_TOGGLE_OFF};
    model_layout layout = {.size = sizeof layout, .tp = 4, .pp = 4, .vp = 5, .cp = 2};
    model_step step = MODEL_STEP_INIT;
    ck_assert_int_eq(model_step_predict(system, model, &job, &layout, &step, NULL), MODEL_OK);
    ASSERT_CLOSE(json_number_at(row, "step_s"), step.step_s);
    ASSERT_CLOSE(json_number_at(row, "memory_bytes"), step.memory_bytes);
    model_transformer_close(model);
    model_system_close(system);
}
END_TEST

START_TEST(the_collectives_and_the_compute_add_up_to_the_step)
{
    const json_t *row = element(json_of(PLAN IN_FULL "--tp 4 --explain", NULL), "layouts", 0);
    double sum_s = json_number_at(row, "compute_s") + json_number_at(row, "bubble_s");
    for (size_t i = 0; i < length_of(row, "collectives"); i++) {
        const json_t *call = element(row, "collectives", i);
        ASSERT_CLOSE(json_number_at(call, "total_s"),
                     json_number_at(call, "count") * json_number_at(call, "time_s"));
        sum_s += json_number_at(call, "exposed_s");
    }
    ASSERT_CLOSE(sum_s, json_number_at(row, "step_s"));
}
END_TEST

#define SCALING                                                                                    \
    "plan --system dgx-h100 --model " MODELS "llama3.1-70b.json --global-batch 128 --seq 8192 "

START_TEST(a_list_of_counts_gives_efficiency_days_and_cost)
{
    const json_t *result = json_of(SCALING "--gpus 128,8,64 --train-tokens 1.5T --price 2", NULL);
    const json_t *too_few = json_object_get(element(result, "systems", 0), "best");
    const json_t *few = json_object_get(element(result, "systems", 1), "best");
    const json_t *many = json_object_get(element(result, "systems", 2), "best");
    ck_assert(json_is_null(json_object_get(too_few, "scaling_efficiency")));
    ASSERT_CLOSE(json_number_at(few, "scaling_efficiency"), 1);
    ASSERT_CLOSE(json_number_at(many, "scaling_efficiency"),
                 json_number_at(few, "step_s") / json_number_at(many, "step_s") / 2);
    double hours = 1.5e12 / (128 * 8192) * json_number_at(many, "step_s") / 3600;
    ASSERT_CLOSE(json_number_at(many, "train_days"), hours / 24);
    ASSERT_CLOSE(json_number_at(many, "train_cost"), hours * 128 * 2);
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *message;
} scaling_messages[] = {
    {SCALING "--gpus 83,64", 0, "83 GPUs are left out"},
    {SCALING "--gpus 64,512", 0, ""},
    {SCALING "--gpus 1,024", 2, "write 1024"},
    {SCALING "--gpus 16,384", 2, "write 16384"},
    {SCALING "--gpus 64,many", 2, "--gpus: "},
    {SCALING "--gpus 64 --price 2", 2, "--price needs --train-tokens"},
    {SCALING "--gpus 64 --train-tokens 15TB", 2, "is not a number such as"},
};

START_TEST(what_is_wrong_with_a_count_or_a_cost_is_named)
{
    const command_result *run = run_flitwise(scaling_messages[_i].arguments, NULL);
    ck_assert_int_eq(run->status, scaling_messages[_i].status);
    ASSERT_SAYS(run->err, scaling_messages[_i].message);
}
END_TEST

static const char *const pages[][2] = {
    {PLAN, "llama, 70.6 billion parameters, on 64 GPUs"},
    {PLAN "--tp 8 --pp 4 --cp 1", "layouts tie for first"},
    {PLAN, "Evidence: extrapolated"},
    {PLAN, "--tensor-model-parallel-size"},
    {PLAN, "What faster links would give"},
    {PLAN "--explain --tp 8", "gather activations"},
    {PLAN IN_FULL "--tp 1", "This layout does not fit"},
    {PLAN "--tp 8 --ep-overlap off", "  export CUDA_DEVICE_MAX_CONNECTIONS="},
    {PLAN "--framework torchtitan", "\nconfig.parallelism.tensor_parallel_degree = "},
    {"plan --system tpu-v5p " JOB, "MaxText settings of the first layout\n  ici_"},
    {PLAN "--memory-limit 8GiB", "Nothing fits. The nearest miss needs"},
    {SCALING "--gpus 64,128", "The best layout for each count of GPUs"},
    {PLAN "--system dgx-b200", "Side by side"},
    {PLAN "--format csv", "system,rank,tp,pp,vp,cp,ep,dp,zero,micro_batch,recompute,"},
};

START_TEST(the_page_says_what_was_asked)
{
    ASSERT_SAYS(output_of(pages[_i][0], NULL), pages[_i][1]);
}
END_TEST

START_TEST(no_upgrade_is_offered_for_a_job_that_does_not_fit)
{
    ck_assert_ptr_null(strstr(output_of(PLAN "--memory-limit 8GiB", NULL), "faster links"));
}
END_TEST

START_TEST(top_limits_the_layouts_of_each_system)
{
    ck_assert_uint_eq(length_of(json_of(PLAN "--system dgx-b200 --top 3", NULL), "layouts"), 6);
    const json_t *result = json_of(PLAN "--top all", NULL);
    ck_assert_int_eq(length_of(result, "layouts"),
                     json_int_at(element(result, "systems", 0), "ranked"));
}
END_TEST

START_TEST(a_name_set_twice_is_compared_and_the_others_apply_to_all)
{
    double alone_s = json_number_at(
        element(json_of(PLAN "--set network.nics=1 --set nvlink.links=4", NULL), "layouts", 0),
        "step_s");
    const json_t *result = json_of(PLAN "--set network.nics=8 --set nvlink.links=4 "
                                        "--set tiers.network.nics=1 --what-if nvlink.links=18",
                                   NULL);
    static const char *const labels[] = {
        "dgx-h100 network.nics=8", "dgx-h100 network.nics=8 nvlink.links=18",
        "dgx-h100 tiers.network.nics=1", "dgx-h100 tiers.network.nics=1 nvlink.links=18"};
    ck_assert_uint_eq(length_of(result, "systems"), COUNT_OF(labels));
    double best_s[COUNT_OF(labels)];
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const json_t *system = element(result, "systems", i);
        ck_assert_str_eq(json_text_at(system, "system"), labels[i]);
        best_s[i] = json_number_at(json_object_get(system, "best"), "step_s");
    }
    ASSERT_CLOSE(best_s[2], alone_s);
    ck_assert(best_s[1] < best_s[0] && best_s[0] < best_s[2] && best_s[3] < best_s[2]);
}
END_TEST

START_TEST(a_models_notes_reach_each_format)
{
    const char *config = "{'model_type': 'gpt2', 'n_layer': 2, 'n_embd': 64, 'n_head': 2,"
                         "'n_positions': 64, 'vocab_size': 9, 'new_idea': 1}";
#define PIPED "plan --system dgx-h100 --model /dev/stdin --gpus 1 --global-batch 1 --seq 64"
    ASSERT_SAYS(output_of(PIPED, config), "Note: not modelled: new_idea");
    ASSERT_SAYS(run_flitwise(PIPED " --format csv", config)->err, "new_idea");
    ck_assert_uint_eq(length_of(json_object_get(json_of(PIPED, config), "model"), "notes"), 1);
}
END_TEST

static const char *const refusals[][2] = {
    {"plan " JOB, "needs --system"},
    {"plan --system dgx-h100 --gpus 8", "needs --model"},
    {"plan --system dgx-h100 --model x --gpus 8 --seq 8", "needs --global-batch"},
    {"plan --system dgx-h100 --model x --gpus 8 --seq 8 --global-batch 8", "cannot read x"},
    {"plan --system dgx-h100 --model cluster.yaml --gpus 8 --seq 8 --global-batch 8",
     "not a config.json"},
    {PLAN "--tp 0", "--tp: '0' is not a whole number"},
    {PLAN "--tp 3", "64 attention heads are not divisible by tp 3"},
    {PLAN "--zero 4", "--zero: unknown ZeRO stage"},
    {PLAN "--recompute ful", "\"full\""},
    {PLAN "--memory-limit 80", "give a unit"},
    {PLAN "--what-if network.nic=1", "nics"},
    {PLAN "--what-if nics", "not NAME=VALUE"},
    {PLAN "--explain --format csv", "does not fit in CSV"},
};

START_TEST(bad_input_exits_with_2_and_names_the_cause)
{
    const command_result *result = run_flitwise(refusals[_i][0], NULL);
    ck_assert_int_eq(result->status, 2);
    ck_assert_str_eq(result->out, "");
    ASSERT_SAYS(result->err, refusals[_i][1]);
}
END_TEST

#define ON_RACKS                                                                                   \
    "plan --system gb200-nvl72 --model ../../../examples/plan/deepseek-v3.json --gpus 576 "        \
    "--global-batch 4608 --seq 4096 --top 1 "

START_TEST(extra_racks_are_counted)
{
    ASSERT_SAYS(output_of(ON_RACKS "--ep 64", NULL), "takes 9 racks of 72 and leaves 72 GPUs idle");
    const json_t *row = element(json_of(ON_RACKS "--ep 64", NULL), "layouts", 0);
    ck_assert_double_eq(json_number_at(row, "domains"), 9);
    ck_assert_double_eq(json_number_at(row, "idle_gpus"), 72);
    row = element(json_of(ON_RACKS "--ep 8 --pp 8", NULL), "layouts", 0);
    ck_assert_double_eq(json_number_at(row, "domains"), 8);
    ck_assert_double_eq(json_number_at(row, "idle_gpus"), 0);
}
END_TEST

START_TEST(counts_take_a_binary_suffix)
{
#define LLAMA "plan --system dgx-h100 --model ../../../examples/plan/llama3.1-8b.json --tp 8 "
    ASSERT_SAYS(output_of(LLAMA "--gpus 1k --global-batch 0.5K --seq 128k", NULL),
                "on 1024 GPUs: 512 sequences of 131072 tokens");
    ASSERT_SAYS(output_of(LLAMA "--gpus 8 --global-batch 8 --seq 1M", NULL), "1048576 tokens");
    ASSERT_SAYS(run_flitwise(LLAMA "--gpus 8 --global-batch 4M --seq 4k", NULL)->err,
                "'4M' is not a whole number");
    ASSERT_SAYS(run_flitwise(LLAMA "--gpus 8 --global-batch 8 --seq 0.3k", NULL)->err,
                "'0.3k' is not a whole number");
}
END_TEST

START_TEST(a_key_that_changes_nothing_is_named_once)
{
    const char *err = run_flitwise(LLAMA "--gpus 8 --global-batch 8 --seq 4k --set "
                                         "network.via.latency=1ms --what-if network.nics=4",
                                   NULL)
                          ->err;
    ASSERT_SAYS(err, "network.via.latency changes nothing");
    ck_assert_ptr_eq(strchr(err, '\n'), strrchr(err, '\n'));
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("plan", &tests);
    tcase_add_test(tests, a_layout_comes_back_under_its_flags_names_with_the_librarys_figures);
    tcase_add_test(tests, the_collectives_and_the_compute_add_up_to_the_step);
    tcase_add_loop_test(tests, the_page_says_what_was_asked, 0, COUNT_OF(pages));
    tcase_add_test(tests, no_upgrade_is_offered_for_a_job_that_does_not_fit);
    tcase_add_test(tests, top_limits_the_layouts_of_each_system);
    tcase_add_test(tests, a_name_set_twice_is_compared_and_the_others_apply_to_all);
    tcase_add_test(tests, a_models_notes_reach_each_format);
    tcase_add_loop_test(tests, bad_input_exits_with_2_and_names_the_cause, 0, COUNT_OF(refusals));
    tcase_add_test(tests, extra_racks_are_counted);
    tcase_add_test(tests, counts_take_a_binary_suffix);
    tcase_add_test(tests, a_key_that_changes_nothing_is_named_once);
    tcase_add_test(tests, a_list_of_counts_gives_efficiency_days_and_cost);
    tcase_add_loop_test(tests, what_is_wrong_with_a_count_or_a_cost_is_named, 0,
                        COUNT_OF(scaling_messages));
    return suite;
}
