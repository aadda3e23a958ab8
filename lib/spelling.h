/* Matching words as people type them, and suggesting the nearest. ASCII only, whatever the locale.
 */
#ifndef LIB_SPELLING_H
#define LIB_SPELLING_H

#include <flitwise/model.h>

static inline char ascii_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* Equal but for case, spaces, hyphens and underscores. */
bool same_word(const char *first, const char *second);

/* Keeps the nearest of the words offered to it. */
typedef struct suggestion {
    const char *text;
    char word[128]; /* empty until one is close enough */
    int distance;
} suggestion;

suggestion suggestion_for(const char *text);

/* True if the word is the nearest so far. */
bool suggestion_offer(suggestion *nearest, const char *word);

/* Appends "; did you mean ...?" if there is a word, and says whether there was. */
bool suggestion_append(const suggestion *nearest, model_error *error);

/* The index of `text` in a NULL-terminated list, or -1 with the nearest or all of them in
 * `error`. `what` names the kind of word. */
int find_word(const char *text, const char *const *words, const char *what, model_error *error);

#endif
