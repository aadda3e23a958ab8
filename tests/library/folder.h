/* A temporary folder for a test's files, as a fixture. It is the working directory meanwhile. */
#ifndef TESTS_LIBRARY_FOLDER_H
#define TESTS_LIBRARY_FOLDER_H

void folder_enter(void);
void folder_leave(void);

/* The path is relative, with at most one folder, which is made if need be. */
void write_file(const char *path, const char *text);

#endif
