/* Each against_*.h includes a vendor's header and our declarations, and compiles only if they
 * agree. It first compares the size of each of our types with the vendor's. Then it makes our
 * type's name stand for the vendor's, so that whole signatures can be compared. */
#ifndef TESTS_VENDOR_HEADERS_ASSERTIONS_H
#define TESTS_VENDOR_HEADERS_ASSERTIONS_H

#include <stddef.h>

#define SAME_VALUE(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #ours);
#define SAME_SIZE(ours, theirs)  SAME_VALUE(sizeof(ours), sizeof(theirs))

#define SAME_MEMBER(ours, our_member, theirs, their_member)                                        \
    SAME_VALUE(offsetof(ours, our_member), offsetof(theirs, their_member))                         \
    SAME_SIZE(((ours *)0)->our_member, ((theirs *)0)->their_member)

#define SAME_TYPE(result, name, parameters)                                                        \
    _Static_assert(__builtin_types_compatible_p(result parameters, __typeof__(name)), #name);

/* We look a function up by its name, so no macro may map that to another version, such as _v2. */
#define SAME_FUNCTION(result, name, parameters)                                                    \
    SAME_TYPE(result, name, parameters)                                                            \
    _Static_assert(sizeof(#name) == SIZE_OF_EXPANDED(name), #name " is renamed");
#define SIZE_OF_EXPANDED(name) sizeof(#name)

#endif
