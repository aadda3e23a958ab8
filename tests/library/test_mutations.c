/* Damaged system files are refused with a message, or open as systems that can predict. */
#include "trial.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MUTANTS_PER_FILE = 60,
    MAX_TEXT_BYTES = 16384
};

static glob_t seeds;

static size_t read_seed(int index, char *text)
{
    FILE *file = fopen(seeds.gl_pathv[index], "rb");
    require(file != NULL, "cannot read %s", seeds.gl_pathv[index]);
    size_t length = fread(text, 1, MAX_TEXT_BYTES / 4, file);
    fclose(file);
    text[length] = '\0';
    return length;
}

static void splice(char *text, size_t at, size_t removed_bytes, const char *added,
                   size_t added_bytes)
{
    memmove(text + at + added_bytes, text + at + removed_bytes,
            strlen(text + at + removed_bytes) + 1);
    memcpy(text + at, added, added_bytes);
}

static void insert_line_of_another_file(char *text, size_t at)
{
    char other[MAX_TEXT_BYTES];
    size_t length = read_seed(random_int(0, (int)seeds.gl_pathc - 1), other);
    const char *line = other + random_int(0, (int)length - 1);
    line += strcspn(line, "\n");
    splice(text, at + strcspn(text + at, "\n"), 0, line, *line ? 1 + strcspn(line + 1, "\n") : 0);
}

static void mutate(char *text)
{
    static const char *const values[] = {
        "0",     "1",      "2",     "3",         "16",      "4096",         "16777216",
        "1e308", "-1",     "none",  "mesh",      "tree",    "torus",        "fat-tree",
        "graph", "switch", "1x1x2", "1024x1024", "[]",      "{}",           "&a 1",
        "*a",    "off",    "ideal", "pcie3",     "tpu-v5e", "[[0,9],[9,0]]"};
    size_t at = (size_t)random_int(0, (int)strlen(text));
    const char *colon = strstr(text + at, ": ");
    int kind = random_int(0, 5);
    if (kind <= 2 && colon) {
        const char *value = values[random_int(0, COUNT_OF(values) - 1)];
        splice(text, (size_t)(colon + 2 - text), strcspn(colon + 2, ",}\n"), value, strlen(value));
    } else if (kind == 3) {
        insert_line_of_another_file(text, at);
    } else if (kind == 4) {
        splice(text, at, strcspn(text + at, ",\n"), "", 0);
    } else {
        splice(text, at, text[at] && one_in(2), &(char){(char)random_int(1, 255)}, 1);
    }
}

static void check_predictions(const model_system *system, const char *yaml)
{
    for (int i = 0; i < 30; i++) {
        model_query query = random_query(system);
        model_prediction got = MODEL_PREDICTION_INIT;
        if (model_predict(system, &query, &got) == MODEL_OK)
            require((got.time_s > 0) == (query.ranks > 1) && isfinite(got.high_s),
                    "%s gives %g s on\n%s", query_text(system, &query), got.time_s, yaml);
    }
}

START_TEST(a_damaged_file_is_refused_or_usable)
{
    random_start(_i);
    int refused = 0;
    for (int i = 0; i < MUTANTS_PER_FILE; i++) {
        char yaml[MAX_TEXT_BYTES];
        read_seed(_i, yaml);
        for (int changes = random_int(1, 3); changes > 0; changes--)
            mutate(yaml);
        model_system *system = NULL;
        model_error error = {""};
        refused += model_system_open_text(yaml, strlen(yaml), &system, &error) != MODEL_OK;
        if (system)
            check_predictions(system, yaml);
        else
            require(strstr(error.message, ": "), "<%s> on\n%s", error.message, yaml);
        model_system_close(system);
    }
    ck_assert_int_gt(refused, 0);
}
END_TEST

Suite *make_suite(void)
{
    if (glob(SOURCE_FOLDER "/hwdb/systems/*.yaml", 0, NULL, &seeds) != 0 ||
        glob(SOURCE_FOLDER "/examples/*.yaml", GLOB_APPEND, NULL, &seeds) != 0) {
        fputs("There are no system files under " SOURCE_FOLDER "\n", stderr);
        exit(EXIT_FAILURE);
    }
    TCase *tests;
    Suite *suite = suite_of("mutations", &tests);
    tcase_add_loop_test(tests, a_damaged_file_is_refused_or_usable, 0, (int)seeds.gl_pathc);
    return suite;
}
