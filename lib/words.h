/* The words for the public enums, in the enums' order and ending with NULL. */
#ifndef LIB_WORDS_H
#define LIB_WORDS_H

extern const char *const op_words[];
extern const char *const algorithm_words[];
extern const char *const protocol_words[];
extern const char *const kernel_words[];
extern const char *const launch_words[];
extern const char *const engine_words[];
extern const char *const evidence_words[];
extern const char *const standing_words[];
extern const char *const part_words[];
extern const char *const schedule_words[];
extern const char *const zero_words[];
extern const char *const recompute_words[];
extern const char *const cp_exchange_words[];
extern const char *const dispatch_words[];
extern const char *const framework_words[];

#endif
