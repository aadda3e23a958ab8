/* The line that tells a reader what stands behind a prediction. */
#include "error.h"
#include "models/collective/evidence.h"
#include "query.h"

#include <math.h>
#include <stdio.h>

/* " 1 node", " 2 to 8 ranks" */
static void append_counts(model_error *line, range counts, const char *noun)
{
    if (counts.least < counts.most)
        error_append(line, " %.0f to", counts.least);
    error_append(line, " %.0f %s%s", counts.most, noun, counts.most > 1 ? "s" : "");
}

/* A whole number of the largest unit that loses little, so that no locale's decimal mark shows. */
static void append_size(model_error *line, const char *before, double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    int unit = 0;
    for (; unit < 5 && (bytes >= 10240 || fmod(bytes, 1024) == 0); unit++)
        bytes /= 1024;
    error_append(line, "%s %.0f %s", before, bytes, units[unit]);
}

static void describe_range(model_error *line, const timed_range *timed, const collective *call,
                           bool is_measured)
{
    error_set(line, "%s%s", is_measured ? "" : "the nearest timings are of ",
              operations[timed->op].word);
    if (call->schemes)
        error_append(line, " by %s", kernels[call->query->kernel].word);
    error_append(line, is_measured ? " was timed on" : " on");
    if (timed->is_summary) /* which records only the most ranks, and no sizes */
        error_append(line, " up to %.0f ranks", timed->ranks.most);
    else
        append_counts(line, timed->ranks, "rank");
    error_append(line, " in");
    append_counts(line, timed->nodes, "node");
    if (timed->bytes.least == timed->bytes.most) {
        append_size(line, ", at", timed->bytes.most);
    } else if (!timed->is_summary) {
        append_size(line, ", from", timed->bytes.least);
        append_size(line, " to", timed->bytes.most);
    }
    if (call->system->bases[running_kernel(call)] != MODEL_EVIDENCE_MEASURED)
        error_append(line, ", on other hardware or software");
    else if (!has_settings_of(timed, call))
        error_append(line, ", with other settings");
    else if (timed->scopes == SCOPE_DOMAIN && call->group.has_network)
        error_append(line, ", within one scale-up domain");
}

size_t describe_nearest_evidence(const collective *call, model_evidence evidence, char *text,
                                 size_t capacity_bytes)
{
    const timed_range *timed = nearest_of_all(call).timed;
    bool has_timings = evidence != MODEL_EVIDENCE_SPECIFICATION;
    model_error line;
    if (!call->group.level_count)
        error_set(&line, "one rank sends nothing, so it is not timed");
    else if (has_timings && timed)
        describe_range(&line, timed, call, evidence == MODEL_EVIDENCE_MEASURED);
    else if (has_timings && call->schemes)
        error_set(&line, "the %s kernel was timed on related hardware",
                  kernels[call->query->kernel].word);
    else
        error_set(&line, "%s", model_word_help(MODEL_WORDS_EVIDENCE, (int)evidence));
    return (size_t)snprintf(text, capacity_bytes, "%s", line.message);
}
