/* Tables with one row for each value of a public enum. A table is a macro, TABLE(ROW), that calls
 * ROW(value, word, ...) for each row, so that arrays, counts and checks all come from one list. */
#ifndef MODELS_ENUM_TABLE_H
#define MODELS_ENUM_TABLE_H

// NOLINTBEGIN(bugprone-macro-parentheses): these expand to parts of statements
#define ROW_AS_ENTRY(value, ...)   [value] = {__VA_ARGS__},
#define ROW_AS_WORD(value, ...)    FIRST_ARGUMENT(__VA_ARGS__, 0),
#define FIRST_ARGUMENT(first, ...) first
#define ROW_AS_CASE(value, ...)    case value:
#define ROW_AS_ONE(...)            +1
#define ROW_COUNT(TABLE)           (0 TABLE(ROW_AS_ONE))

/* Stops the build, through -Werror=switch, if a value of the enum `type` has no row. */
#define REQUIRE_EVERY_ROW(type, TABLE)                                                             \
    __attribute__((unused)) static inline void require_every_##type(type value)                    \
    {                                                                                              \
        switch (value) {                                                                           \
            TABLE(ROW_AS_CASE) break;                                                              \
        }                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
