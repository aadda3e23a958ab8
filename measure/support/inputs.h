/* Opens input files, and remembers which they were, so that no output replaces one. */
#ifndef MEASURE_INPUTS_H
#define MEASURE_INPUTS_H

#include <flitwise/model.h>
#include <stdio.h>

/* Opens a path, or standard input for "-", and notes it as an input. NULL on failure. */
FILE *input_open(const char *path, model_error *error);
void input_close(FILE *file);

/* The name of the path in messages: "standard input" for "-". */
const char *input_name(const char *path);

/* Why a file that starts with these bytes is not text, and what to do; NULL if it may be text. */
const char *why_not_text(const char *first_bytes, size_t count);

/* Inputs are noted only after this call, and then by one thread at a time. */
void inputs_start_noting(void);

/* Notes a file that is read in some other way. A path that leads to no plain file is ignored. */
void input_note(const char *path);

/* Notes what model_transformer_open() reads: a config.json, or the one in a folder. */
void input_note_model(const char *path);

/* For a command that exists to rewrite what it has read. */
void inputs_forget(void);

/* Whether the path leads to a noted file, by whatever name or link. */
bool is_input(const char *path);

#endif
