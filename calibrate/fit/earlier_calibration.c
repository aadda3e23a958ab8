#include "fit/earlier_calibration.h"

#include "measure/check/sample_set.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

static bool has_version(const model_system *system)
{
    return parameter_named(system, "flitwise_version").text[0] != '\0';
}

bool calibration_was_degraded(const model_system *system)
{
    if (has_version(system))
        return strcmp(parameter_named(system, "verdict").text, "degraded") == 0;
    regex_t line; /* release 0.1 wrote its verdict only in the note */
    if (regcomp(&line, "^Verdict (against [^:]+|on the timings behind that base): degraded",
                REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        must_have(NULL);
    bool is_found = regexec(&line, parameter_named(system, "note").text, 0, NULL, 0) == 0;
    regfree(&line);
    return is_found;
}

/* The group's curve with the most defaults, which sorts first; empty if it was not timed. */
static sample_span curve_of_group(sample_span sorted, model_query group)
{
    for (sample_span curve = {0}; next_curve(sorted, &curve);) {
        const sample *item = curve.items;
        if (item->timing.query.op == group.op && item->timing.query.ranks == group.ranks &&
            item->nodes == group.nodes)
            return curve;
    }
    return (sample_span){0};
}

/* Adds the base's predictions for one group, at the sizes that it measured and `timed` does not
 * span. */
static void add_group(sample_span *earlier, const model_system *base, sample_span timed,
                      model_query group)
{
    if (curve_of_group(*earlier, group).count > 0)
        return;
    sample_span again = curve_of_group(timed, group);
    sample added = {.timing = MEASUREMENT_INIT, .nodes = group.nodes, .fold = SIZE_MAX};
    added.timing.query = again.count > 0 ? again.items->timing.query : group;
    for (int64_t bytes = 1; bytes <= MODEL_MAX_BYTES; bytes *= 2) {
        size_t below = 0;
        size_t above = 0;
        for (size_t i = 0; i < again.count; i++) {
            below += again.items[i].timing.query.bytes <= bytes;
            above += again.items[i].timing.query.bytes >= bytes;
        }
        added.timing.query.bytes = bytes;
        model_prediction predicted = sample_prediction(base, &added);
        if (predicted.evidence != MODEL_EVIDENCE_MEASURED || (below > 0 && above > 0))
            continue;
        added.timing.time_s = predicted.time_s;
        earlier->items = grow(earlier->items, earlier->count, sizeof added);
        earlier->items[earlier->count++] = added;
    }
}

/* The last number of "KEY=8" or "KEY=2-8". */
static int range_end(const char *line, const char *key)
{
    const char *range = text_after(line, key);
    range += strspn(range, "0123456789");
    return *range == '-' ? count_after(range, "-") : count_after(line, key);
}

/* Each line starts like "all_reduce ranks=16-64 nodes=2-8". The ends of those ranges were timed. */
static void add_groups(sample_span *earlier, const model_system *base, sample_span timed,
                       const char *key)
{
    char *lines = must_have(strdup(parameter_named(base, key).text));
    char *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        model_query first = {sizeof first, .ranks = count_after(line, "ranks="),
                             .nodes = count_after(line, "nodes=")};
        if (first.ranks < 1 || first.nodes < 1)
            continue;
        model_query last = {sizeof last, .ranks = range_end(line, "ranks="),
                            .nodes = range_end(line, "nodes=")};
        int op = 0;
        line[strcspn(line, " ")] = '\0';
        if (model_parse_word(MODEL_WORDS_OP, line, &op, NULL) != MODEL_OK)
            continue;
        first.op = last.op = (model_op)op;
        add_group(earlier, base, timed, first);
        add_group(earlier, base, timed, last);
    }
    free(lines);
}

sample_span earlier_timings(const model_system *base, sample_span timed)
{
    sample_span earlier = {0};
    if (has_version(base) && !calibration_was_degraded(base)) {
        add_groups(&earlier, base, timed, "library.correction.curves");
        add_groups(&earlier, base, timed, "evidence.timings");
    }
    sample_span placed = earlier.count > 0 ? sample_set_try(base, earlier).all : (sample_span){0};
    free(earlier.items);
    return placed;
}
