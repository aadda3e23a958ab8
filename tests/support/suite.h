/* Each test program defines its suite, and shares one main(). */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>

Suite *make_suite(void);

#endif
