#include "loader.h"

#include "document.h"
#include "error.h"
#include "migration.h"
#include "setting.h"
#include "spelling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether the key is one such as "frameworks.megatron", whose value names an entry. */
static bool names_software(const char *key)
{
    char first[NAME_CAPACITY];
    bool has_two_words = split_name(key, first) == last_word_of(key);
    for (const software_kind *kind = software_kinds; has_two_words && kind->names; kind++)
        if (same_word(first, part_folder(kind->part)))
            return true;
    return false;
}

static load_stage stage_of(const setting *item)
{
    const char *last = last_word_of(item->key);
    if (same_word(last, "format"))
        return STAGE_FORMAT;
    if (same_word(last, "extends"))
        return last == item->key ? STAGE_EXTENDS : STAGE_PARTS;
    if (same_word(last, "topology"))
        return STAGE_ADD_TIERS;
    if (same_word(last, "link") || same_word(last, "via") || same_word(item->key, "library") ||
        same_word(item->key, "accelerator") || names_software(item->key))
        return STAGE_PARTS;
    if (same_word(last, "algorithms") || same_word(last, "protocols"))
        return STAGE_ENABLE_LISTS;
    if (item->text && same_word(item->text, "none"))
        return STAGE_REMOVE_TIERS;
    if (same_word(last, "rate"))
        return STAGE_RATES;
    return same_word(last, "basis") || same_word(last, "timed") ? STAGE_EVIDENCE : STAGE_VALUES;
}

static model_status apply_one(load_context *load, setting item)
{
    char *text = item.text ? trimmed_copy(item.text) : NULL;
    if (item.text && !text)
        return FAIL_NO_MEMORY(load->error);
    item.text = text;
    model_status status = setting_apply(load, &item);
    if (status == MODEL_OK && load->section_to_load >= 0) {
        status = load_entry(load->state, load->section_to_load, text, load->file, load->error);
        if (status != MODEL_OK)
            error_prefix(load->error, "%.100s: ", item.key);
    }
    free(text);
    return status;
}

/* An entry that states no name is named after its file, and not after what it extends. */
static void name_after_file(load_context *load, int section)
{
    field_id id = field_id_of(section, "name");
    if (load->line_of[id.section][id.field])
        return;
    const char *slash = strrchr(load->file->label, '/');
    char stem[NAME_CAPACITY];
    (void)snprintf(stem, sizeof stem, "%s", slash ? slash + 1 : load->file->label);
    char *suffix = strrchr(stem, '.');
    if (suffix && load->file->path)
        *suffix = '\0';
    setting_record(load, id, &(setting){"name", stem, .source = "", .prior = ""}, NAN);
}

static model_status apply_all(load_context *load, setting *items, size_t count)
{
    load->origin = text_pool_add(&load->state->texts, load->file ? load->file->label : "override");
    for (size_t i = 0; i < count; i++)
        items[i].stage = stage_of(&items[i]);
    for (load_stage stage = 0; stage < STAGE_COUNT; stage++) {
        for (size_t i = 0; i < count; i++) {
            model_status status = items[i].stage == stage ? apply_one(load, items[i]) : MODEL_OK;
            if (status != MODEL_OK && load->file)
                error_prefix(load->error, "%s:%d: ", load->file->label, items[i].line);
            if (status != MODEL_OK)
                return status;
        }
    }
    return MODEL_OK;
}

static setting setting_of_entry(const document *parsed, const document_entry *entry)
{
    const text_pool *texts = &parsed->texts;
    return (setting){
        .key = text_of(texts, entry->key),
        .text = text_of(texts, entry->text),
        .source = text_of(texts, entry->source),
        .prior = text_of(texts, entry->prior),
        .standing = entry->standing,
        .line = entry->line,
    };
}

static model_status parse_file(document *parsed, const entry_file *file, model_error *error)
{
    return document_parse(parsed, file->yaml, file->length_bytes, file->label, file->is_stock,
                          error);
}

/* Applies the lines of a file. Of the migration, applies only those for the entry `restored`. */
static model_status apply_document(load_context *load, int section, const document *parsed,
                                   const char *restored)
{
    setting *items = calloc(parsed->count + 1, sizeof *items);
    if (!items)
        return FAIL_NO_MEMORY(load->error);
    size_t count = 0;
    for (size_t i = 0; i < parsed->count; i++) {
        setting item = setting_of_entry(parsed, &parsed->entries[i]);
        item.key = restored ? key_restored_in(item.key, restored) : item.key;
        if (item.key)
            items[count++] = item;
    }
    section_prefix(load->state, section, load->prefix);
    model_status status = apply_all(load, items, count);
    free(items);
    return status;
}

static model_status load_document(draft *state, int section, const entry_file *file,
                                  const document *parsed, model_error *error)
{
    load_context load = {.state = state, .file = file, .error = error};
    model_status status = apply_document(&load, section, parsed, NULL);
    name_after_file(&load, section);
    if (status != MODEL_OK || !file->migration || !file->is_stock)
        return status;
    entry_file migration = migration_file(file);
    load = (load_context){.state = state, .file = &migration, .error = error};
    return apply_document(&load, section, file->migration, file->label);
}

/* Gives each key that is newer than a calibration its neutral value, unless the user has set it. */
static model_status set_neutral_values(draft *state, int section, const entry_file *migration,
                                       model_error *error)
{
    const document *lines = migration->migration;
    load_context load = {.state = state, .file = migration, .error = error};
    model_status status = MODEL_OK;
    for (size_t i = 0; status == MODEL_OK && i < lines->count; i++) {
        setting item = setting_of_entry(lines, &lines->entries[i]);
        item.key = key_neutral_in(item.key, section);
        if (!item.key || !draft_has_field(state, field_id_of(section, item.key)) ||
            draft_provenance(state, section, item.key)->is_from_user)
            continue;
        section_prefix(state, section, load.prefix);
        status = apply_all(&load, &item, 1);
    }
    return status;
}

/* Loads a calibration from Flitwise 0.1. The files that it names inherit the migration. */
static model_status load_migrated(draft *state, entry_file file, const document *parsed,
                                  model_error *error)
{
    document lines;
    file.migration = &lines;
    entry_file migration = migration_file(&file);
    model_status status = parse_file(&lines, &migration, error);
    if (status == MODEL_OK)
        status = load_document(state, SECTION_SYSTEM, &file, parsed, error);
    for (int section = 0; status == MODEL_OK && section < SECTION_COUNT; section++)
        status = set_neutral_values(state, section, &migration, error);
    document_free(&lines);
    return status;
}

/* Fills the section of each framework, kernel and other software, as if the system's file had named
 * them. So a preset has the stock entries, and a copy of the database has its own. */
static model_status load_software(draft *state, const entry_file *system, model_error *error)
{
    model_status status = MODEL_OK;
    for (const software_kind *kind = software_kinds; kind->names; kind++)
        for (int i = 0; status == MODEL_OK && kind->names[i]; i++)
            status = load_entry(state, kind->first_section + i, kind->names[i], system, error);
    return status;
}

model_status load_file(draft *state, int section, const entry_file *file, model_error *error)
{
    document parsed;
    model_status status = parse_file(&parsed, file, error);
    if (status == MODEL_OK && section == SECTION_SYSTEM && !file->parent)
        status = load_software(state, file, error);
    if (status == MODEL_OK)
        status = section == SECTION_SYSTEM && needs_migration(&parsed)
                     ? load_migrated(state, *file, &parsed, error)
                     : load_document(state, section, file, &parsed, error);
    document_free(&parsed);
    return status;
}

model_status load_entry(draft *state, int section, const char *name_or_path,
                        const entry_file *parent, model_error *error)
{
    entry_file file;
    model_status status =
        entry_file_open(&file, section_part(section), name_or_path, parent, error);
    if (status == MODEL_OK) {
        draft_reset_section(state, section);
        status = load_file(state, section, &file, error);
    }
    entry_file_close(&file);
    return status;
}

model_status load_overrides(draft *state, const model_override *overrides, size_t count,
                            model_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!overrides[i].name)
            return FAIL(error, MODEL_ERROR_ARGUMENT, "override %zu has no name", i);
    setting *items = calloc(count + 1, sizeof *items);
    if (!items)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        items[i] = (setting){overrides[i].name, overrides[i].text, overrides[i].value, .source = "",
                             .prior = ""};
    load_context load = {.state = state, .error = error};
    model_status status = apply_all(&load, items, count);
    free(items);
    return status;
}
