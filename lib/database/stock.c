#include "stock.h"

#include "spelling.h"

#include <string.h>

const char *part_folder(model_part part)
{
    static const char *const folders[] = {"systems", "links", "accelerators", "libraries"};
    return folders[part];
}

/* NULL if the file is of another part. */
static const char *name_within(const stock_file *file, model_part part)
{
    size_t length = strlen(part_folder(part));
    return strncmp(file->entry, part_folder(part), length) == 0 ? file->entry + length + 1 : NULL;
}

const stock_file *stock_find(model_part part, const char *name)
{
    for (const stock_file *file = stock_files; file->entry; file++)
        if (name_within(file, part) && same_word(name_within(file, part), name))
            return file;
    return NULL;
}

const char *model_stock_name(model_part part, size_t index)
{
    if ((unsigned)part > MODEL_PART_LIBRARY)
        return NULL;
    for (const stock_file *file = stock_files; file->entry; file++)
        if (name_within(file, part) && index-- == 0)
            return name_within(file, part);
    return NULL;
}
