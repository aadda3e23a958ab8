#include "command.h"

#include <stdlib.h>
#include <sys/wait.h>

static void read_back(FILE *file, char *text, size_t capacity)
{
    ck_assert_int_eq(fseek(file, 0, SEEK_SET), 0);
    size_t length = fread(text, 1, capacity, file);
    ck_assert_uint_lt(length, capacity);
    text[length] = '\0';
    fclose(file);
}

const command_result *run_flitwise(const char *arguments, const char *input)
{
    static command_result result;
    FILE *in = must_have(tmpfile());
    FILE *out = must_have(tmpfile());
    FILE *err = must_have(tmpfile());
    fputs(input ? input : "", in);
    fflush(in);
    char line[2048];
    snprintf(line, sizeof line, "cd '%s' && '%s' </dev/fd/%d >/dev/fd/%d 2>/dev/fd/%d %s", DATA,
             FLITWISE, fileno(in), fileno(out), fileno(err), arguments);
    int status = system(line);
    ck_assert(WIFEXITED(status));
    result.status = WEXITSTATUS(status);
    fclose(in);
    read_back(out, result.out, sizeof result.out);
    read_back(err, result.err, sizeof result.err);
    return &result;
}

const char *output_of(const char *arguments, const char *input)
{
    const command_result *result = run_flitwise(arguments, input);
    ck_assert_msg(result->status == 0 && !result->err[0], "%s: status %d: %.900s", arguments,
                  result->status, result->err);
    return result->out;
}

json_t *json_of(const char *arguments, const char *input)
{
    static json_t *document;
    char with_format[1024];
    snprintf(with_format, sizeof with_format, "%s --format json", arguments);
    json_decref(document);
    document = json_loads(output_of(with_format, input), JSON_REJECT_DUPLICATES, NULL);
    ck_assert_ptr_nonnull(document);
    return document;
}

json_t *element(const json_t *object, const char *key, size_t index)
{
    json_t *found = json_array_get(json_object_get(object, key), index);
    ck_assert_msg(found != NULL, "there is no %s[%zu]", key, index);
    return found;
}

model_prediction library_prediction(const char *system_name, model_query query,
                                    const model_override *override)
{
    model_system *base = NULL;
    model_system *changed = NULL;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    ck_assert_int_eq(model_system_open(system_name, &base, NULL), MODEL_OK);
    if (override)
        ck_assert_int_eq(model_system_derive(base, override, 1, &changed, NULL), MODEL_OK);
    ck_assert_int_eq(model_predict(changed ? changed : base, &query, &prediction), MODEL_OK);
    model_system_close(changed);
    model_system_close(base);
    return prediction;
}

model_query query_of(model_op op, int ranks, int64_t bytes)
{
    return (model_query){.size = sizeof(model_query), .op = op, .ranks = ranks, .bytes = bytes};
}

Suite *suite_with_case(const char *name, TCase **tests)
{
    Suite *suite = suite_create(name);
    *tests = tcase_create(name);
    suite_add_tcase(suite, *tests);
    return suite;
}
