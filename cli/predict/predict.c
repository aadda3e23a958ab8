#include "commands.h"

#include "answer.h"
#include "answer_output.h"
#include "batch.h"
#include "common/messages.h"
#include "common/systems.h"
#include "measure/support/allocate.h"
#include "question.h"
#include "report/page.h"

#include <stdlib.h>
#include <string.h>

typedef struct prepared_system {
    const char *name;
    model_system *system;
    model_group *group;
} prepared_system;

static bool prepare(prepared_system *self, const question *asked, const option_values *settings,
                    model_error *error)
{
    self->system = system_open_with(self->name, settings, error);
    if (!self->system)
        return false;
    model_members members = MODEL_MEMBERS_INIT;
    members.accelerators = asked->accelerators;
    members.traffic = asked->traffic;
    if (model_group_prepare(self->system, &asked->query, &members, &self->group, error) == MODEL_OK)
        return true;
    /* The library calls a system by its own name, which two files may share. */
    bool is_own_name = strcmp(self->name, model_system_name(self->system)) == 0;
    return !is_own_name && error_prefix(error, "%s: ", self->name);
}

static answer answer_for(const prepared_system *prepared, const question *asked, int64_t bytes)
{
    answer result = {.system_name = prepared->name,
                     .system = prepared->system,
                     .group = prepared->group,
                     .query = asked->query,
                     .placement = MODEL_PLACEMENT_INIT,
                     .prediction = MODEL_PREDICTION_INIT};
    result.query.bytes = bytes;
    model_group_placement(prepared->group, &result.placement);
    model_group_predict(prepared->group, bytes, &result.prediction);
    return result;
}

static void predict_and_print(const prepared_system *systems, size_t system_count,
                              const question *asked, bool explains, output_format format)
{
    answer *answers = NULL;
    size_t count = 0;
    for (size_t i = 0; i < system_count; i++) {
        for (int64_t bytes = asked->min_bytes; bytes <= asked->max_bytes;
             bytes *= asked->step_factor) {
            answers = grow(answers, count, sizeof *answers);
            answers[count++] = answer_for(&systems[i], asked, bytes);
        }
    }
    print_answers(answers, count, system_count, explains, format);
    free(answers);
}

static bool write_page(const char *path, const prepared_system *systems, size_t count,
                       const question *asked, model_error *error)
{
    answer *answers = allocate(count, sizeof *answers);
    for (size_t i = 0; i < count; i++)
        answers[i] = answer_for(&systems[i], asked, asked->max_bytes);
    bool ok = predict_page_write(path, asked, answers, count, error);
    free(answers);
    return ok;
}

static bool answer_question(const predict_flags *flags, const question *asked, output_format format,
                            model_error *error)
{
    size_t count = flags->systems.count;
    prepared_system *systems = allocate(count, sizeof *systems);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        systems[i].name = flags->systems.items[i];
        ok = prepare(&systems[i], asked, &flags->settings, error);
    }
    ok = ok && (!flags->report || write_page(flags->report, systems, count, asked, error));
    if (ok)
        predict_and_print(systems, count, asked, flags->explain, format);
    for (size_t i = 0; i < count; i++) {
        model_group_close(systems[i].group);
        model_system_close(systems[i].system);
    }
    free(systems);
    return ok;
}

int predict_command(int argc, char **argv)
{
    predict_flags flags = {0};
    int status = STATUS_OK;
    if (!predict_flags_parse(&flags, argc, argv, &status))
        return status;
    model_error error;
    output_format format = FORMAT_TABLE;
    if (!output_format_parse(flags.format, &format, &error) ||
        !page_check_path(flags.report, &error))
        return complain("%s", error.message);
    if (flags.batch)
        return batch_predict(&flags, format);
    if (flags.explain && format == FORMAT_CSV)
        return complain("--explain does not fit in CSV; use --format table or json");
    question asked;
    bool ok = question_from_flags(&asked, &flags, &error) &&
              answer_question(&flags, &asked, format, &error);
    question_clear(&asked);
    return ok ? STATUS_OK : complain("%s", error.message);
}
