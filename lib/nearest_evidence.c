#include "nearest_evidence.h"

#include "models/collective/evidence.h"

#include <math.h>
#include <stdio.h>

typedef struct phrase {
    char text[64];
} phrase;

/* "1 node", "2 to 8 ranks" */
static phrase counts_phrase(range counts, const char *noun)
{
    phrase result;
    if (counts.least < counts.most)
        (void)snprintf(result.text, sizeof result.text, "%.0f to %.0f %ss", counts.least,
                       counts.most, noun);
    else
        (void)snprintf(result.text, sizeof result.text, "%.0f %s%s", counts.most, noun,
                       counts.most > 1 ? "s" : "");
    return result;
}

/* A summary records only the most ranks. */
static phrase ranks_phrase(const timed_range *timed)
{
    if (!timed->is_summary)
        return counts_phrase(timed->ranks, "rank");
    phrase result;
    (void)snprintf(result.text, sizeof result.text, "up to %.0f ranks", timed->ranks.most);
    return result;
}

/* A whole number of the largest unit that loses little, so that no locale's decimal mark shows. */
static phrase size_phrase(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    int unit = 0;
    for (; unit < 5 && (bytes >= 10240 || fmod(bytes, 1024) == 0); unit++)
        bytes /= 1024;
    phrase result;
    (void)snprintf(result.text, sizeof result.text, "%.0f %s", bytes, units[unit]);
    return result;
}

static phrase sizes_phrase(const timed_range *timed)
{
    phrase result = {""};
    range bytes = timed->bytes;
    if (bytes.least == bytes.most)
        (void)snprintf(result.text, sizeof result.text, ", at %.20s", size_phrase(bytes.most).text);
    else if (!timed->is_summary)
        (void)snprintf(result.text, sizeof result.text, ", from %.20s to %.20s",
                       size_phrase(bytes.least).text, size_phrase(bytes.most).text);
    return result;
}

/* How the timings differ from the call, where their ranges do not show it. */
static const char *difference(const timed_range *timed, const collective *call)
{
    if (timings_of(call)->basis != MODEL_EVIDENCE_MEASURED)
        return ", on other hardware or software";
    if (!has_settings_of(timed, call))
        return ", with other settings";
    bool lacks_network = timed->scopes == SCOPE_DOMAIN && call->group.has_network;
    return lacks_network ? ", within one scale-up domain" : "";
}

size_t describe_nearest_evidence(const collective *call, model_evidence evidence, char *text,
                                 size_t capacity_bytes)
{
    const timed_range *timed = nearest_of_all(call).timed;
    if (!call->group.level_count)
        return (size_t)snprintf(text, capacity_bytes, "one rank sends nothing, so it is not timed");
    if (call->schemes && evidence != MODEL_EVIDENCE_SPECIFICATION && !timed)
        return (size_t)snprintf(text, capacity_bytes, "the %s kernel was timed on related hardware",
                                kernels[call->query->kernel].word);
    if (!timed || evidence == MODEL_EVIDENCE_SPECIFICATION)
        return (size_t)snprintf(text, capacity_bytes, "%s",
                                model_word_help(MODEL_WORDS_EVIDENCE, (int)evidence));
    bool is_measured = evidence == MODEL_EVIDENCE_MEASURED;
    return (size_t)snprintf(text, capacity_bytes, "%s%s%s%s%s on %s in %s%s%s",
                            is_measured ? "" : "the nearest timings are of ",
                            operations[timed->op].word, call->schemes ? " by " : "",
                            call->schemes ? kernels[call->query->kernel].word : "",
                            is_measured ? " was timed" : "", ranks_phrase(timed).text,
                            counts_phrase(timed->nodes, "node").text, sizes_phrase(timed).text,
                            difference(timed, call));
}
