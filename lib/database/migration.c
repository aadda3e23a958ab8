#include "migration.h"

#include "spelling.h"
#include "stock.h"

#include <string.h>

/* Version 0.1 always wrote both of these. Either is enough, since users edit their files. */
static bool marks_a_calibration(const document *file, const document_entry *entry)
{
    return strcmp(text_of(&file->texts, entry->source), CALIBRATION_SOURCE) == 0 ||
           (entry->standing == MODEL_STANDING_FITTED &&
            same_word(text_of(&file->texts, entry->key), "library.correction"));
}

bool needs_migration(const document *system_file)
{
    bool is_calibration = false;
    for (size_t i = 0; i < system_file->count; i++) {
        const document_entry *entry = &system_file->entries[i];
        if (same_word(text_of(&system_file->texts, entry->key), "flitwise_version"))
            return false;
        is_calibration |= marks_a_calibration(system_file, entry);
    }
    return is_calibration;
}

entry_file migration_file(const entry_file *migrated)
{
    const stock_file *stock = stock_files;
    while (strcmp(stock->entry, "migrations/0.1") != 0)
        stock++;
    return (entry_file){.parent = migrated->parent,
                        .migration = migrated->migration,
                        .label = stock->entry,
                        .yaml = stock->yaml,
                        .length_bytes = stock->length_bytes,
                        .is_stock = true};
}

const char *key_restored_in(const char *line_key, const char *stock_label)
{
    size_t length = strlen(stock_label);
    bool is_inside = strncmp(line_key, stock_label, length) == 0 && line_key[length] == '.';
    return is_inside ? line_key + length + 1 : NULL;
}

static const char *neutral_group(int section)
{
    if (section <= SECTION_ACCELERATOR)
        return section == SECTION_SYSTEM ? "neutral.system" : "neutral.accelerator";
    if (section <= SECTION_LIBRARY)
        return section == SECTION_LIBRARY ? "neutral.library" : "neutral.software";
    if (section < SECTION_TIERS)
        return section < SECTION_ALGORITHMS ? "neutral.protocol" : "neutral.algorithm";
    return section_member(section) == TIER_ITSELF ? "neutral.tier" : "neutral.link";
}

const char *key_neutral_in(const char *line_key, int section)
{
    return key_restored_in(line_key, neutral_group(section));
}
