/* Matching words as people type them, and suggesting the nearest. ASCII only, in any locale. */
#ifndef LIB_SPELLING_H
#define LIB_SPELLING_H

#include <flitwise/model.h>

static inline char ascii_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* Skips the spaces, hyphens and underscores that make no difference to a word. */
static inline const char *skip_separators(const char *text)
{
    while (*text == ' ' || *text == '-' || *text == '_' || (*text >= '\t' && *text <= '\r'))
        text++;
    return text;
}

/* Blanks include the no-break spaces that come with text pasted from a data sheet. */
const char *skip_blanks(const char *text);

enum {
    LIST_WORD_CAPACITY = 64
};

/* Takes the first word off "a, b" or "[a, b]"; false if none is left. */
bool next_list_word(const char **text, char *word);

/* Whether two words are equal when you ignore case, spaces, hyphens and underscores. */
bool same_word(const char *first, const char *second);

/* If a dotted name starts with that word, returns what follows its dot, which may be ""; otherwise
 * NULL. So that calls can nest, a NULL name stays NULL, and a NULL word leaves the name whole. */
const char *after_word(const char *name, const char *word);

/* For "did you mean": keeps the nearest to `text`, by edit distance, of the words offered to it. */
typedef struct suggestion {
    const char *text;
    char word[128]; /* empty until one is close enough */
    int distance;
} suggestion;

/* True if the word is the nearest so far. */
bool suggestion_offer(suggestion *nearest, const char *word);

/* Appends "; did you mean ...?" if there is a word, and says whether there was. */
bool suggestion_append(const suggestion *nearest, model_error *error);

/* The index of `text` in a list that ends with NULL, or -1. */
int word_index(const char *text, const char *const *words);

/* The same, with the nearest word or all of them in `error`. `what` names the kind of word. */
int find_word(const char *text, const char *const *words, const char *what, model_error *error);

#endif
