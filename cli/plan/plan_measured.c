#include "plan_measured.h"

#include "common/run_reader.h"
#include "measure/support/json_values.h"
#include "measure/support/units.h"
#include "ranking/measured.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool has_step(const void *record)
{
    return ((const training_run *)record)->step_s != 0;
}

static model_status add_step(model_runs *runs, const void *record, const opened_run *run,
                             model_error *error)
{
    const training_run *row = record;
    return model_runs_add_step(runs, run->system, run->model, &row->job, &row->layout, row->step_s,
                               error);
}

bool read_measured_steps(const plan_request *request, model_runs *runs, model_error *error)
{
    training_run defaults = {flags_names(&request->flags), request->job, request->given, 0};
    measured_file file = {training_run_format(&defaults, true), "step_s", has_step, add_step};
    return measured_read(&request->flags, &file, runs, error);
}

static void add_change(sentence *said, const char *what, const char *kind, double correction)
{
    size_t used = strlen(said->text);
    if (fabs(correction - 1) >= 0.005)
        snprintf(said->text + used, sizeof said->text - used, "%s %s%s by %+.0f%%",
                 used ? "," : "The measured steps change the time of", what, kind,
                 100 * (correction - 1));
}

sentence corrections_text(const model_step *step)
{
    sentence said = {""};
    add_change(&said, "compute", "", step->compute_correction);
    add_change(&said, "the host's launches", "", step->host_correction);
    for (int i = 0; model_word(MODEL_WORDS_DIMENSION, i); i++)
        add_change(&said, model_word(MODEL_WORDS_DIMENSION, i), " traffic",
                   step->traffic_correction[i]);
    return said;
}

sentence trust_text(const model_step *step)
{
    static const char *const reasons[] = {
        [MODEL_EVIDENCE_SPECIFICATION] = "no published run used this accelerator",
        [MODEL_EVIDENCE_EXTRAPOLATED] = "from other runs; --measured adds your own",
        [MODEL_EVIDENCE_MEASURED] = "from your runs of this model on this system",
    };
    sentence said;
    snprintf(said.text, sizeof said.text, "%s to %s in four cases of five (%s: %s).",
             time_text(step->low_step_s).text, time_text(step->high_step_s).text,
             model_word(MODEL_WORDS_EVIDENCE, step->evidence), reasons[step->evidence]);
    return said;
}

void put_corrections(json_t *row, const model_step *step)
{
    json_put_number(row, "compute_correction", step->compute_correction);
    json_put_number(row, "host_correction", step->host_correction);
    for (int i = 0; model_word(MODEL_WORDS_DIMENSION, i); i++) {
        char key[32];
        snprintf(key, sizeof key, "%s_correction", model_word(MODEL_WORDS_DIMENSION, i));
        json_put_number(row, key, step->traffic_correction[i]);
    }
}
