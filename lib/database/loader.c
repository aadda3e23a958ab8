#include "loader.h"

#include "document.h"
#include "error.h"
#include "setting.h"
#include "spelling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
        same_word(item->key, "accelerator"))
        return STAGE_PARTS;
    if (same_word(last, "algorithms") || same_word(last, "protocols"))
        return STAGE_ENABLE_LISTS;
    if (item->text && same_word(item->text, "none"))
        return STAGE_REMOVE_TIERS;
    if (same_word(last, "rate"))
        return STAGE_RATES;
    return same_word(last, "basis") ? STAGE_EVIDENCE : STAGE_VALUES;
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
            error_prepend(load->error, "%.100s: ", item.key);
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
                error_prepend(load->error, "%s:%d: ", load->file->label, items[i].line);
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

model_status load_file(draft *state, int section, const entry_file *file, model_error *error)
{
    document parsed;
    model_status status =
        document_parse(&parsed, file->yaml, file->length_bytes, file->label, file->is_stock, error);
    setting *items = status == MODEL_OK ? calloc(parsed.count + 1, sizeof *items) : NULL;
    if (items) {
        load_context load = {.state = state, .file = file, .error = error};
        section_prefix(state, section, load.prefix);
        for (size_t i = 0; i < parsed.count; i++)
            items[i] = setting_of_entry(&parsed, &parsed.entries[i]);
        status = apply_all(&load, items, parsed.count);
        name_after_file(&load, section);
    } else if (status == MODEL_OK) {
        status = FAIL_NO_MEMORY(error);
    }
    free(items);
    document_free(&parsed);
    return status;
}

model_status load_entry(draft *state, int section, const char *name_or_path,
                        const entry_file *parent, model_error *error)
{
    model_part part = section == SECTION_SYSTEM        ? MODEL_PART_SYSTEM
                      : section == SECTION_ACCELERATOR ? MODEL_PART_ACCELERATOR
                      : section == SECTION_LIBRARY     ? MODEL_PART_LIBRARY
                                                       : MODEL_PART_LINK;
    entry_file file;
    model_status status = entry_file_open(&file, part, name_or_path, parent, error);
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
