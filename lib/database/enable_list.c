#include "enable_list.h"

#include "error.h"
#include "names.h"
#include "spelling.h"

#include <string.h>

bool is_enable_list(const char *name, model_vocabulary *kind)
{
    bool of_protocols = same_word(name, "protocols") || same_word(name, "library.protocols");
    *kind = of_protocols ? MODEL_WORDS_PROTOCOL : MODEL_WORDS_ALGORITHM;
    return of_protocols || same_word(name, "algorithms") || same_word(name, "library.algorithms");
}

/* As in NCCL, a list of algorithms leaves all-to-all and point-to-point transfers alone. */
static void switch_all_off(model_vocabulary kind, const char **uses)
{
    for (int value = 1; model_word(kind, value); value++) {
        int section = find_library_section(model_word(kind, value));
        if (section < 0) /* a kernel's scheme */
            continue;
        if (section < SECTION_ALGORITHMS ||
            (algorithms[section - SECTION_ALGORITHMS].usual_patterns &
             ~(PATTERN_ALL_PAIRS | SENDS)))
            uses[section] = "off";
    }
}

model_status enable_list_parse(model_vocabulary kind, const char *text, const char **uses,
                               model_error *error)
{
    if (strchr(text, ':'))
        return REJECT(error,
                      "one list serves every operation; force a choice in the query instead");
    text += strspn(text, "[ ");
    bool excludes = *text == '^';
    if (!excludes)
        switch_all_off(kind, uses);
    int count = 0;
    text += excludes;
    for (char word[LIST_WORD_CAPACITY]; next_list_word(&text, word); count++) {
        int value;
        if (model_parse_word(kind, word + (excludes && *word == '^'), &value, error) != MODEL_OK)
            return MODEL_ERROR_DESCRIPTION;
        int section = find_library_section(model_word(kind, value));
        if (section < 0)
            return value ? REJECT(error, "%s belongs to a kernel, and not to the library", word)
                         : REJECT(error, "leave the key out to mean auto");
        uses[section] = excludes ? "off" : "on";
    }
    return count ? MODEL_OK : REJECT(error, "list those to use, or after ^ those not to use");
}
