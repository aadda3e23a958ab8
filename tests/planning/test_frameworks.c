/* The frameworks' rules, and the settings of those other than Megatron-LM. */
#include "plans.h"

#include <string.h>

#define SHAPE(type, rest)                                                                          \
    "{\"model_type\": \"" type "\", \"num_hidden_layers\": 24, \"hidden_size\": 2048, "            \
    "\"intermediate_size\": 4096, \"num_attention_heads\": 32, \"num_key_value_heads\": 4, "       \
    "\"vocab_size\": 32000" rest "}"
#define WINDOWED SHAPE("mistral", ", \"sliding_window\": 1024")
#define TIED     SHAPE("llama", ", \"tie_word_embeddings\": true")
#define GPT_OSS  SHAPE("gpt_oss", ", \"num_local_experts\": 32, \"num_experts_per_tok\": 4")

#define IN(...) JOB(32, 64, 4096, .framework = MODEL_FRAMEWORK_##__VA_ARGS__)
#define RING    .cp_exchange = MODEL_CP_EXCHANGE_RING
#define ULYSSES .cp_exchange = MODEL_CP_EXCHANGE_ALLTOALL

/* Each layout breaks one rule. */
static const struct {
    const char *model;
    model_job job;
    model_layout layout;
    const char *note;
} refused[] = {
    {LLAMA_8B, IN(MEGATRON), LAYOUT(.tp = 8, .cp = 2, ULYSSES),
     "Megatron-LM needs the key-value heads to be divisible by tp x cp"},
    {WINDOWED, IN(MEGATRON), LAYOUT(.cp = 2, RING), "no ring exchange for a sliding window"},
    {GPT_OSS, IN(MEGATRON), LAYOUT(.cp = 2, .cp_exchange = MODEL_CP_EXCHANGE_ALLGATHER), "sinks"},
    {LLAMA_8B, IN(MEGATRON, .attention = MODEL_ATTENTION_PLAIN), LAYOUT(.cp = 2),
     "needs flash attention for cp"},
    {LLAMA_8B, IN(MEGATRON, .overlap = OFF), LAYOUT(.pp = 2, .vp = 2), "cannot interleave pp 2"},
    {LLAMA_8B, JOB(32, 64, 4100, .precision = MODEL_PRECISION_FP8), LAYOUT(.micro_batch = 1),
     "rows to be a multiple of 8"},
    {MIXTRAL, IN(MEGATRON), LAYOUT(.tp = 2, .sequence_parallel = OFF),
     "needs sequence parallelism"},
    {LLAMA_8B, JOB(32, 24, 4096), LAYOUT(.tp = 1, .cp = 1, .pp = 8, .vp = 2),
     "not a multiple of pp"},
    {GPT_OSS, IN(MEGATRON), LAYOUT(.etp = 2), "etp 1 for experts with biases"},
    {LLAMA_8B, IN(MEGATRON), LAYOUT(.pp = 4, .schedule = MODEL_SCHEDULE_ZB_V), "this schedule"},
    {LLAMA_8B, IN(MEGATRON), LAYOUT(.pp = 2, .zero = MODEL_ZERO_FULL), "with zero 2 or 3"},
    {MIXTRAL, IN(MEGATRON), LAYOUT(.ep = 8, .pp = 2, .vp = 1, .ep_overlap = ON),
     "interleaved 1f1b"},
    {MIXTRAL, IN(MEGATRON), LAYOUT(.ep = 8, .ep_overlap = ON, .recompute = MODEL_RECOMPUTE_FULL),
     "ep_overlap with full recomputation"},
    {LLAMA_8B, IN(MEGATRON, .graphs = MODEL_GRAPHS_PARTIAL),
     LAYOUT(.recompute = MODEL_RECOMPUTE_FULL), "with partial graphs"},
    {LLAMA_8B, IN(TORCHTITAN), LAYOUT(.zero = MODEL_ZERO_OPTIMIZER),
     "torchtitan does not have this ZeRO stage"},
    {TIED, IN(TORCHTITAN), LAYOUT(.pp = 2), "tied embeddings"},
    {MIXTRAL, IN(TORCHTITAN), LAYOUT(.tp = 4, .ep = 2), "ep to be at least tp"},
    {LLAMA_8B, IN(TORCHTITAN), LAYOUT(.cp = 2, RING), "this exchange"},
    {LLAMA_8B, IN(MAXTEXT), LAYOUT(.pp = 2, .vp = 3), "MaxText needs the layers to be divisible"},
    {LLAMA_8B, IN(NANOTRON), LAYOUT(.pp = 2, .vp = 2), "Nanotron has no virtual stages"},
};

static scenario scenario_of(int index)
{
    return (scenario){"dgx-h100", refused[index].model, refused[index].job, refused[index].layout};
}

/* Also checks that no layout of the plan breaks more than `most` rules. */
static const char *first_refusal(const scenario *asked, size_t most)
{
    const model_plan *plan = plan_of(asked);
    model_system *system = open_system(asked->system);
    model_transformer *model = open_model(asked->model);
    const char *note = NULL;
    for (size_t i = model_plan_count(plan); i-- > 0;) {
        model_layout layout = MODEL_LAYOUT_INIT;
        model_plan_layout(plan, i, &layout, NULL);
        note = model_step_note(system, model, &asked->job, &layout, most);
        require(!note, "layout %zu: %s", i, note);
        note = model_step_note(system, model, &asked->job, &layout, 0);
    }
    ck_assert(!note || strcmp(note, model_plan_note(plan, 0, 0)) == 0);
    model_transformer_close(model);
    model_system_close(system);
    return note;
}

START_TEST(what_is_given_is_timed_with_a_note_and_breaks_no_other_rule)
{
    scenario asked = scenario_of(_i);
    const char *note = first_refusal(&asked, 1);
    ck_assert_ptr_nonnull(note);
    assert_mentions(note, refused[_i].note);
}
END_TEST

START_TEST(a_free_search_offers_nothing_that_is_refused)
{
    scenario asked = scenario_of(_i);
    asked.layout = (model_layout)LAYOUT(.schedule = MODEL_SCHEDULE_SUPPORTED);
    first_refusal(&asked, 0);
}
END_TEST

static model_layout best_of(const scenario *asked)
{
    model_layout layout = MODEL_LAYOUT_INIT;
    model_plan_layout(plan_of(asked), 0, &layout, NULL);
    return layout;
}

START_TEST(notes_say_what_the_time_assumes_of_a_framework)
{
    scenario asked = {"dgx-h100", MIXTRAL, IN(MEGATRON), LAYOUT(.ep = 8, .zero = MODEL_ZERO_FULL)};
    assert_mentions(model_plan_note(fixed_plan(&asked), 0, 0), "a release with Megatron-FSDP");
    asked = (scenario){"dgx-h100", MIXTRAL, IN(MAXTEXT), LAYOUT(.ep = 8, .cp = 2)};
    assert_mentions(model_plan_note(fixed_plan(&asked), 0, 0), "does not fold cp into ep");
    asked.layout.ep = 4;
    ck_assert_ptr_null(model_plan_note(fixed_plan(&asked), 0, 0));
}
END_TEST

START_TEST(a_frameworks_rules_are_data)
{
    scenario asked = {"dgx-h100", LLAMA_70B, JOB(64, 16, 4096),
                      LAYOUT(.tp = 8, .pp = 8, .schedule = MODEL_SCHEDULE_SUPPORTED)};
    ck_assert_int_eq(best_of(&asked).schedule, MODEL_SCHEDULE_1F1B);
    asked.system = "extends: dgx-h100\nframeworks.megatron.schedules: [zb-1p]";
    ck_assert_int_eq(best_of(&asked).schedule, MODEL_SCHEDULE_ZB_1P);
    asked.system = "extends: dgx-h100\nframeworks.megatron: nanotron";
    ck_assert_int_eq(best_of(&asked).vp, 1);
}
END_TEST

START_TEST(a_layout_given_in_full_takes_the_defaults_of_newer_fields)
{
    scenario asked = {"dgx-h100", MIXTRAL, JOB(64, 256, 4096, .framework = MODEL_FRAMEWORK_OTHER),
                      LAYOUT(.tp = 2, .pp = 2, .vp = 2, .cp = 1, .ep = 8, .micro_batch = 1,
                             .zero = MODEL_ZERO_OPTIMIZER, .recompute = MODEL_RECOMPUTE_NONE,
                             .schedule = MODEL_SCHEDULE_SUPPORTED)};
    ck_assert_uint_eq(model_plan_count(plan_of(&asked)), 1);
    model_layout layout = best_of(&asked);
    ck_assert(layout.etp == 1 && layout.replicas == 1 && layout.ep_overlap == OFF &&
              layout.schedule == MODEL_SCHEDULE_1F1B && layout.recompute_layers == 0);
    asked.layout.micro_batch = 0;
    layout = best_of(&asked);
    ck_assert(layout.ep_overlap == ON || layout.schedule != MODEL_SCHEDULE_1F1B);
}
END_TEST

static const struct {
    scenario asked;
    const char *settings;
} exported[] = {
    {{"dgx-h100", LLAMA_8B, IN(TORCHTITAN),
      LAYOUT(.tp = 2, .zero = MODEL_ZERO_FULL, .replicas = 4)},
     "config.parallelism.data_parallel_replicate_degree = 4\n"
     "config.parallelism.data_parallel_shard_degree = 4\n"
     "config.parallelism.tensor_parallel_degree = 2\n"},
    {{"dgx-h100", LLAMA_8B, IN(TORCHTITAN), LAYOUT(.pp = 4, .vp = 4)},
     "pipeline_parallel_schedule = \"Interleaved1F1B\"\n"
     "config.parallelism.pipeline_parallel_layers_per_stage = 2\n"},
    {{"tpu-v5p", LLAMA_8B, JOB(64, 128, 4096), LAYOUT(.tp = 4, .zero = MODEL_ZERO_FULL)},
     "ici_fsdp_parallelism=16 ici_tensor_sequence_parallelism=4 allow_split_physical_axes=true "
     "per_device_batch_size=0.25 gradient_accumulation_steps=8 max_target_length=4096 "},
    {{"tpu-v6e", LLAMA_8B, JOB(512, 512, 4096), LAYOUT(.zero = MODEL_ZERO_FULL, .replicas = 2)},
     "dcn_data_parallelism=2 ici_fsdp_parallelism=256 "},
    {{"dgx-h100", MIXTRAL, IN(MEGATRON, .capacity = 1.25), LAYOUT(.ep = 8, .etp = 2)},
     "--expert-tensor-parallel-size 2"},
    {{"dgx-h100", DEEPSEEK, JOB(256, 256, 4096, .mtp = 1), LAYOUT(.pp = 16, .ep = 16)},
     "'Et*4|(t*4|)*14t*1mL'"},
};

START_TEST(the_settings_are_those_of_the_jobs_framework)
{
    char text[2048];
    size_t length = model_plan_settings(fixed_plan(&exported[_i].asked), 0, text, sizeof text);
    ck_assert_uint_eq(length, strlen(text));
    assert_mentions(text, exported[_i].settings);
}
END_TEST

static const struct {
    scenario asked;
    const char *environment;
} environments[] = {
    {{"dgx-h100", LLAMA_8B, IN(MEGATRON), LAYOUT(.tp = 2)}, "CUDA_DEVICE_MAX_CONNECTIONS=1"},
    {{"dgx-h100", LLAMA_8B, IN(MEGATRON), LAYOUT(.tp = 1)}, ""},
    {{"dgx-h100", LLAMA_8B, IN(MEGATRON), LAYOUT(.tp = 2, .zero = MODEL_ZERO_FULL)},
     "CUDA_DEVICE_MAX_CONNECTIONS=32"},
    {{"dgx-b200", LLAMA_8B, IN(MEGATRON), LAYOUT(.tp = 2)}, "CUDA_DEVICE_MAX_CONNECTIONS=32"},
    {{"dgx-h100", LLAMA_8B, IN(OTHER), LAYOUT(.tp = 2)}, ""},
};

START_TEST(the_environment_suits_the_layout)
{
    ck_assert_str_eq(model_plan_environment(fixed_plan(&environments[_i].asked), 0),
                     environments[_i].environment);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("frameworks", &tests);
    add_table_test(tests, what_is_given_is_timed_with_a_note_and_breaks_no_other_rule, refused);
    add_table_test(tests, a_free_search_offers_nothing_that_is_refused, refused);
    tcase_add_test(tests, notes_say_what_the_time_assumes_of_a_framework);
    tcase_add_test(tests, a_frameworks_rules_are_data);
    tcase_add_test(tests, a_layout_given_in_full_takes_the_defaults_of_newer_fields);
    add_table_test(tests, the_settings_are_those_of_the_jobs_framework, exported);
    add_table_test(tests, the_environment_suits_the_layout, environments);
    return suite;
}
