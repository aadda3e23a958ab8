#include "spelling.h"

#include "error.h"
#include "models/arithmetic.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_LETTERS = 127
};

const char *skip_blanks(const char *text)
{
    for (;; text++) {
        if (strncmp(text, "\u202f", 3) == 0 || strncmp(text, "\u2009", 3) == 0)
            text += 2;
        else if (strncmp(text, "\u00a0", 2) == 0)
            text += 1;
        else if (*text != ' ' && *text != '\t' && *text != '\r' && *text != '\n')
            return text;
    }
}

bool next_list_word(const char **text, char *word)
{
    static const char separators[] = ";,[] \t\r\n";
    *text += strspn(*text, separators);
    size_t length = strcspn(*text, separators);
    (void)snprintf(word, LIST_WORD_CAPACITY, "%.*s", (int)length, *text);
    *text += length;
    return length > 0;
}

/* If `text` starts with the letters of `word`, returns what follows them; otherwise NULL. */
static inline const char *after_letters(const char *text, const char *word)
{
    for (; *(word = skip_separators(word)); text++, word++) {
        text = skip_separators(text);
        if (ascii_lower(*text) != ascii_lower(*word))
            return NULL;
    }
    return skip_separators(text);
}

bool same_word(const char *first, const char *second)
{
    const char *rest = after_letters(first, second);
    return rest && !*rest;
}

const char *after_word(const char *name, const char *word)
{
    if (!name || !word)
        return name;
    const char *rest = after_letters(name, word);
    return rest && (*rest == '.' || !*rest) ? rest + (*rest == '.') : NULL;
}

static int fold_letters(const char *text, char *letters)
{
    int count = 0;
    for (; *(text = skip_separators(text)) && count < MAX_LETTERS; text++)
        letters[count++] = ascii_lower(*text);
    letters[count] = '\0';
    return count;
}

/* The fewest insertions, deletions, substitutions and swaps of neighbours that turn a into b. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int rows[3][MAX_LETTERS + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3];
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] =
                min_int(min_int(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = min_int(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

bool suggestion_offer(suggestion *nearest, const char *word)
{
    char typed[MAX_LETTERS + 1];
    char meant[MAX_LETTERS + 1];
    int typed_length = fold_letters(nearest->text, typed);
    int meant_length = fold_letters(word, meant);
    int distance = edit_distance(typed, typed_length, meant, meant_length);
    bool is_substring =
        min_int(typed_length, meant_length) >= 3 && (strstr(meant, typed) || strstr(typed, meant));
    bool is_close = distance <= min_int(4, (max_int(typed_length, meant_length) + 1) / 3);
    if (!(is_substring || is_close) || (nearest->word[0] && distance >= nearest->distance))
        return false;
    nearest->distance = distance;
    (void)snprintf(nearest->word, sizeof nearest->word, "%s", word);
    return true;
}

bool suggestion_append(const suggestion *nearest, model_error *error)
{
    if (nearest->word[0])
        error_append(error, "; did you mean \"%s\"?", nearest->word);
    return nearest->word[0];
}

const char *model_nearest_word(const char *text, const char *const *words, size_t count)
{
    const char *found = NULL;
    suggestion nearest = {.text = text};
    for (size_t i = 0; text && words && i < count; i++)
        if (words[i] && suggestion_offer(&nearest, words[i]))
            found = words[i];
    return found;
}

int word_index(const char *text, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (same_word(text, words[i]))
            return i;
    return -1;
}

int find_word(const char *text, const char *const *words, const char *what, model_error *error)
{
    int index = word_index(text, words);
    if (index >= 0 || !error)
        return index;
    suggestion nearest = {.text = text};
    for (int i = 0; words[i]; i++)
        suggestion_offer(&nearest, words[i]);
    error_set(error, "unknown %s \"%.80s\"", what, text);
    if (!suggestion_append(&nearest, error))
        for (int i = 0; words[i]; i++)
            error_append(error, "%s%s", i ? ", " : "; use one of ", words[i]);
    return -1;
}
