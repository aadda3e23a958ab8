#include "common/system_path.h"

#include "measure/support/words.h"

#include <string.h>

bool names_a_path(const char *name_or_path)
{
    const char *suffix = strrchr(name_or_path, '.');
    return strchr(name_or_path, '/') ||
           (suffix && (same_word(suffix, ".yaml") || same_word(suffix, ".yml")));
}
