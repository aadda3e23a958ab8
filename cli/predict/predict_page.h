/* The page of predict --report. */
#ifndef FLITWISE_CLI_PREDICT_PAGE_H
#define FLITWISE_CLI_PREDICT_PAGE_H

#include "answer.h"
#include "question.h"

/* `answers` holds one for each system, at the largest size asked. */
bool predict_page_write(const char *path, const question *asked, const answer *answers,
                        size_t count, model_error *error);

#endif
