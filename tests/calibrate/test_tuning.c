/* `calibrate refit --steps` on a small database of its own, and steps with planted constants. */
#include "calibrate/synthetic.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char CHIP[] = "extends: h100-sxm\n"
                           "training:\n"
                           "  standing: tuned\n"
                           "  matmul_efficiency: {value: 0.7, prior: 0.7} # stays\n"
                           "  fp8_efficiency: {value: 0.123, prior: 0.7}\n"
                           "  host: {value: 80 us, prior: 80 us}\n"
                           "  error: 0.5\n";
static const char MODEL[] = "model.json";
static const char LLAMA[] =
    "{\"model_type\": \"llama\", \"num_hidden_layers\": 32, \"hidden_size\": 4096,"
    " \"intermediate_size\": 14336, \"num_attention_heads\": 32, \"vocab_size\": 32000}";
static const char HEADER[] = "group,source,system,model,gpus,global_batch,seq,step_s\n";

/* Short sequences wait for the host, and long ones for their GEMMs. */
static const char *rows_of(const char *group, const char *source, double slowdown)
{
    const char *truth = "extends: dgx-h100\n"
                        "accelerator.training: {matmul_efficiency: 0.6, host: 120 us}";
    model_system *system = NULL;
    model_transformer *model = NULL;
    ck_assert(model_system_open_text(truth, strlen(truth), &system, NULL) == MODEL_OK &&
              model_transformer_open(MODEL, &model, NULL) == MODEL_OK);
    const char *rows = "";
    for (int seq = 256; seq <= 8192; seq *= 2) {
        model_job job = {sizeof job, .gpus = 8, .global_batch = 64, .seq = seq};
        model_step step = MODEL_STEP_INIT;
        ck_assert_int_eq(model_step_predict(system, model, &job, NULL, &step, NULL), MODEL_OK);
        rows = text_printf("%s%s,%s,box,%s,8,64,%d,%g\n", rows, group, source, MODEL, seq,
                           step.step_s * slowdown);
    }
    model_transformer_close(model);
    model_system_close(system);
    return rows;
}

/* The second source has two groups, in two files. */
static void write_database(double second_slowdown)
{
    ck_assert(mkdir("db", 0700) == 0 && mkdir("db/accelerators", 0700) == 0 &&
              mkdir("db/systems", 0700) == 0);
    write_text(MODEL, LLAMA);
    write_text("db/accelerators/chip.yaml", CHIP);
    write_text("db/systems/box.yaml", "extends: dgx-h100\naccelerator: chip\n");
    write_text("a.csv", text_printf("%s%s%sunfinished,,box,%s,8,64,64,\n", HEADER,
                                    rows_of("a", "arXiv:1 table 2", 1),
                                    rows_of("b", "x/y@1:log", second_slowdown), MODEL));
    write_text("b.csv",
               text_printf("%s%s", HEADER,
                           rows_of("c", "https://github.com/x/y/blob/2/f", second_slowdown)));
}

static double value_in(const char *folder, const char *key)
{
    setenv("FLITWISE_PATH", folder, 1);
    double value = value_of("box", text_printf("accelerator.training.%s", key));
    unsetenv("FLITWISE_PATH");
    return value;
}

START_TEST(it_finds_planted_constants_and_leaves_the_others)
{
    write_database(1);
    expect_status(0, "refit --hwdb db --steps a.csv --steps b.csv");
    ASSERT_WITHIN(value_in("db", "matmul_efficiency"), 0.6, 0.02);
    ASSERT_WITHIN(value_in("db", "host"), 120e-6, 0.02);
    ASSERT_HAS(read_text("db/accelerators/chip.yaml"),
               ", prior: 0.7} # stays\n  fp8_efficiency: {value: 0.123, prior: 0.7}\n");
    ASSERT_HAS(read_text("db/accelerators/chip.yaml"), "error: 0.5\n");
}
END_TEST

START_TEST(a_source_is_left_out_of_every_file)
{
    write_database(1.2);
    expect_status(0, "refit --hwdb db --steps a.csv --steps b.csv --leave-out x/y --output copy");
    ASSERT_WITHIN(value_in("copy", "host"), 120e-6, 0.03);
    ck_assert_str_eq(read_text("db/accelerators/chip.yaml"), CHIP);
}
END_TEST

START_TEST(cross_validation_widens_the_interval_to_the_gap_between_sources)
{
    write_database(1.2);
    outcome result = expect_status(
        0, "refit --hwdb db --steps a.csv --steps b.csv --cross-validate --format csv");
    const char *cell = strstr(result.out, "b.csv,step,all,6,");
    ck_assert_ptr_nonnull(cell);
    for (int column = 0; column < 5; column++)
        cell = strchr(cell, ',') + 1;
    ck_assert_double_eq_tol(strtod(cell, NULL), 1 - 1 / 1.2, 0.015);
    double error = value_in("db", "error");
    ck_assert(error > 0.08 && error < 0.2);
}
END_TEST

START_TEST(bad_runs_are_refused)
{
    write_database(1);
    assert_bad_input("refit --hwdb db --steps b.csv --cross-validate", "", "one source");
    assert_bad_input("refit --hwdb db --steps a.csv b.csv", "", "a command of its own");
    write_text("c.csv", text_printf("%sa,,box,%s,8,7,64,1\n", HEADER, MODEL));
    assert_bad_input("refit --hwdb db --steps c.csv", "", "c.csv:2: the global batch of 7");
    write_text("c.csv", HEADER);
    assert_bad_input("refit --hwdb db --steps c.csv", "", "no row has a measured time");
}
END_TEST

/* The runs have only a rate. Their engine takes its constant from the entry that it extends. */
START_TEST(serving_runs_move_an_engines_constant)
{
    write_database(1);
    ck_assert(mkdir("db/engines", 0700) == 0);
    write_text("db/engines/vllm.yaml", "kernel: {value: 3 us, prior: 3 us, standing: tuned}\n");
    write_text("db/engines/sglang.yaml", "extends: vllm\n");
    const char *truth = "extends: box\nengines.sglang.kernel: 5 us";
    model_system *system = NULL;
    model_transformer *model = NULL;
    setenv("FLITWISE_PATH", "db", 1);
    ck_assert(model_system_open_text(truth, strlen(truth), &system, NULL) == MODEL_OK &&
              model_transformer_open(MODEL, &model, NULL) == MODEL_OK);
    const char *rows =
        "system,model,engine,gpus,input_tokens,output_tokens,concurrency,output_tokens_per_s\n";
    for (int gpus = 4; gpus <= 8; gpus *= 2) {
        model_service service = {sizeof service,      .gpus = gpus,
                                 .input_tokens = 100, .output_tokens = 100,
                                 .concurrency = 2,    .engine = MODEL_ENGINE_SGLANG};
        model_serving found = MODEL_SERVING_INIT;
        ck_assert_int_eq(model_serving_predict(system, model, &service, NULL, &found, NULL),
                         MODEL_OK);
        rows =
            text_printf("%sbox,%s,sglang,%d,100,100,2,%g\n", rows, MODEL, gpus, found.tokens_per_s);
    }
    model_transformer_close(model);
    model_system_close(system);
    write_text("serving.csv", rows);
    expect_status(0, "refit --hwdb db --serving serving.csv");
    ASSERT_WITHIN(value_of("box", "engines.vllm.kernel"), 5e-6, 0.03);
    unsetenv("FLITWISE_PATH");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("tuning");
    TCase *tests = scratch_case(suite, "tuning");
    tcase_add_test(tests, it_finds_planted_constants_and_leaves_the_others);
    tcase_add_test(tests, a_source_is_left_out_of_every_file);
    tcase_add_test(tests, cross_validation_widens_the_interval_to_the_gap_between_sources);
    tcase_add_test(tests, bad_runs_are_refused);
    tcase_add_test(tests, serving_runs_move_an_engines_constant);
    return suite;
}
