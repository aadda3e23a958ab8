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

/* `flitwise predict` prepares one of these for each number of ranks, system and kernel. */
typedef struct prepared_group {
    const char *name;
    char label[sizeof(system_case){0}.label + 32];
    model_system *system;
    model_query query;
    model_group *group;
} prepared_group;

static bool prepare(prepared_group *self, const question *asked, int ranks, model_kernel kernel,
                    model_error *error)
{
    self->query = asked->query;
    self->query.ranks = ranks;
    self->query.kernel = kernel;
    bool names_kernel = kernel || asked->kernel_count > 1;
    snprintf(self->label, sizeof self->label, "%s%s%s", self->name, names_kernel ? " " : "",
             names_kernel ? kernels[kernel].word : "");
    model_members members = MODEL_MEMBERS_INIT;
    members.accelerators = asked->accelerators;
    members.traffic = asked->traffic;
    if (model_group_prepare(self->system, &self->query, &members, &self->group, error) == MODEL_OK)
        return true;
    /* The library calls a system by its own name, which two files may share. */
    bool is_own_name = strcmp(self->name, model_system_name(self->system)) == 0;
    return !is_own_name && error_prefix(error, "%s: ", self->name);
}

static answer answer_for(const prepared_group *prepared, int64_t bytes)
{
    answer result = {.system_name = prepared->name,
                     .label = prepared->label,
                     .system = prepared->system,
                     .group = prepared->group,
                     .query = prepared->query,
                     .placement = MODEL_PLACEMENT_INIT,
                     .prediction = MODEL_PREDICTION_INIT};
    result.query.tokens = 0;
    result.query.bytes = bytes;
    model_group_placement(prepared->group, &result.placement);
    model_group_predict(prepared->group, bytes, &result.prediction);
    return result;
}

static void predict_and_print(const prepared_group *groups, size_t system_count,
                              const question *asked, bool explains, output_format format)
{
    answer *answers = NULL;
    size_t count = 0;
    for (size_t i = 0; i < asked->group_count * system_count * asked->kernel_count; i++) {
        for (int64_t bytes = asked->min_bytes; bytes <= asked->max_bytes;
             bytes *= asked->step_factor) {
            answers = grow(answers, count, sizeof *answers);
            answers[count++] = answer_for(&groups[i], bytes);
        }
    }
    print_answers(answers, count, asked, system_count, explains, format);
    free(answers);
}

static bool write_page(const char *path, const prepared_group *groups, size_t count,
                       const question *asked, model_error *error)
{
    answer *answers = allocate(count, sizeof *answers);
    for (size_t i = 0; i < count; i++)
        answers[i] = answer_for(&groups[i], asked->max_bytes);
    bool ok = predict_page_write(path, asked, answers, count, error);
    free(answers);
    return ok;
}

static bool answer_question(const predict_flags *flags, const question *asked, output_format format,
                            model_error *error)
{
    size_t system_count = 0;
    system_case *cases =
        system_cases_list(&flags->systems, false, MAX_REPEATS, &system_count, error);
    if (!cases)
        return false;
    size_t count = asked->group_count * system_count * asked->kernel_count;
    prepared_group *groups = allocate(count, sizeof *groups);
    model_system *systems[MAX_REPEATS] = {NULL};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        size_t system = i / asked->kernel_count % system_count;
        if (!systems[system])
            systems[system] =
                system_open_with(cases[system].system, &cases[system].settings, error);
        groups[i].name = cases[system].label;
        groups[i].system = systems[system];
        ok = groups[i].system &&
             prepare(&groups[i], asked, asked->group_sizes[i / asked->kernel_count / system_count],
                     asked->kernels[i % asked->kernel_count], error);
    }
    ok = ok && (!flags->report || write_page(flags->report, groups, count, asked, error));
    if (ok)
        predict_and_print(groups, system_count, asked, flags->explain, format);
    for (size_t i = 0; i < count; i++)
        model_group_close(groups[i].group);
    for (size_t i = 0; i < system_count; i++)
        model_system_close(systems[i]);
    free(cases);
    free(groups);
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
