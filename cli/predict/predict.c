#include "commands.h"

#include "measure/support/allocate.h"
#include "predict_output.h"
#include "row_predictor.h"

#include <stdlib.h>
#include <string.h>

static void add_answer(answer_set *set, int ranks, system_case on, model_kernel kernel)
{
    const question *asked = &set->asked;
    answer self = {on,
                   on.label,
                   NULL,
                   asked->query,
                   MODEL_PLACEMENT_INIT,
                   .prediction = MODEL_PREDICTION_INIT};
    self.query.ranks = ranks;
    self.query.kernel = kernel;
    if (kernel || asked->kernel_count > 1)
        self.label = lasting_text("%s %s", on.label, kernels[kernel].word);
    model_members members = MODEL_MEMBERS_INIT;
    members.accelerators = asked->accelerators;
    members.traffic = asked->traffic;
    model_error error;
    if (model_group_prepare(on.system, &self.query, &members, &self.group, &error) != MODEL_OK) {
        /* The library calls a system by its own name, which two files may share. */
        if (strcmp(on.label, model_system_name(on.system)) != 0)
            error_prefix(&error, "%s: ", on.label);
        die("%s", error.message);
    }
    model_group_placement(self.group, &self.placement);
    set->answers = grow(set->answers, set->count, sizeof self);
    set->answers[set->count++] = answer_at(&self, asked->sizes_bytes[0]);
}

/* Adds an answer for each kernel. */
static void add_rivals(answer_set *set, int ranks, system_case on)
{
    size_t count = set->asked.kernel_count;
    for (size_t i = 0; i < count; i++)
        add_answer(set, ranks, on, set->asked.kernels[i]);
    answer *rivals = set->answers + set->count - count;
    json_t *crossovers = count > 1 ? crossover_rows(rivals, count) : NULL;
    for (size_t i = 0; i < count; i++)
        rivals[i].crossovers = json_incref(crossovers);
    json_decref(crossovers);
}

int predict_command(int argc, char **argv)
{
    answer_set set = {.count = 0};
    question *asked = &set.asked;
    question_parse(asked, argc, argv);
    if (asked->flags.batch)
        return predict_batch(&asked->flags);
    request_open_systems(&asked->flags, MAX_REPEATS);
    for (size_t i = 0; i < asked->group_count; i++)
        for (size_t j = 0; j < asked->flags.case_count; j++)
            add_rivals(&set, asked->group_sizes[i], asked->flags.cases[j]);
    const char *title = lasting_text("%s over %s", model_word(MODEL_WORDS_OP, asked->query.op),
                                     count_text(asked->query.ranks, "rank").text);
    request_write_page(&asked->flags, title, print_predict_page, &set);
    print_answers(&set);
    for (size_t i = 0; i < set.count; i++) {
        json_decref(set.answers[i].crossovers);
        model_group_close(set.answers[i].group);
    }
    free(set.answers);
    free(asked->accelerators);
    free(asked->traffic);
    request_close(&asked->flags);
    return STATUS_OK;
}
