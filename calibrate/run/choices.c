#include "run/choices.h"

#include "run/settings.h"

enum {
    RING = 1 << MODEL_ALGORITHM_RING,
    TREE = 1 << MODEL_ALGORITHM_TREE,
    NVLS = 1 << MODEL_ALGORITHM_NVLS | 1 << MODEL_ALGORITHM_NVLS_TREE,
    LL128 = 1 << MODEL_PROTOCOL_LL128,
    SIMPLE = 1 << MODEL_PROTOCOL_SIMPLE
};

static bool read_limits(choice_limits *self, model_vocabulary kind, const char *name, int version,
                        model_error *error)
{
    const char *text = setting_text(name);
    self->is_set = text && *text;
    for (model_op op = 0; op < (model_op)COLLECTIVE_OPS; op++)
        if (!nccl_allowed_choices(kind, NULL, version, op, &self->usual[op], error) ||
            !nccl_allowed_choices(kind, text, version, op, &self->allowed[op], error))
            return error_prefix(error, "%s=%.100s is not valid: ", name, text);
    return true;
}

bool choices_read(library_choices *self, int version, model_error *error)
{
    if (!read_limits(&self->algorithms, MODEL_WORDS_ALGORITHM, "NCCL_ALGO", version, error) ||
        !read_limits(&self->protocols, MODEL_WORDS_PROTOCOL, "NCCL_PROTO", version, error))
        return false;
    for (int op = 0; op < COLLECTIVE_OPS; op++) {
        if (setting_number("NCCL_NVLS_ENABLE") == 0)
            self->algorithms.allowed[op] &= ~(choice_set)NVLS;
        /* The other algorithms have no protocol but Simple. */
        if (self->algorithms.usual[op] & RING && !(self->protocols.allowed[op] & SIMPLE))
            self->algorithms.allowed[op] &= RING | TREE;
    }
    return true;
}

bool choices_are_limited(const library_choices *self)
{
    return self->algorithms.is_set || self->protocols.is_set;
}

bool choices_force(const library_choices *self, model_query *query)
{
    choice_set algorithms = self->algorithms.allowed[query->op];
    choice_set protocols = self->protocols.allowed[query->op];
    query->algorithm = (model_algorithm)(self->algorithms.is_set ? only_choice(algorithms) : 0);
    query->protocol = (model_protocol)only_choice(protocols);
    return algorithms && protocols;
}

/* Those that no operation may use. A system has one list for all operations, so it cannot keep one
 * of them from a choice that is left to another. */
static choice_set find_unused(const choice_limits *limits, const char *name, record *results)
{
    choice_set usual = 0;
    choice_set used = 0;
    for (int op = 0; op < COLLECTIVE_OPS; op++) {
        usual |= limits->usual[op];
        used |= limits->allowed[op];
    }
    for (int op = 0; op < COLLECTIVE_OPS; op++) {
        const char *word = model_word(MODEL_WORDS_OP, op);
        if (!limits->allowed[op])
            record_warning(results, "%s is not timed, since %s leaves it nothing to run with", word,
                           name);
        else if (used & limits->usual[op] & ~limits->allowed[op])
            record_warning(results,
                           "%s limits %s more than other operations, which a system cannot say; "
                           "force the choice when you predict it",
                           name, word);
    }
    return usual & ~used;
}

PRINTF_LIKE(2) static void add_setting(name_list *settings, const char *format, ...)
{
    char text[96];
    FORMAT_INTO(text, sizeof text, format);
    name_list_position(settings, text);
}

/* Sends ignore NCCL_PROTO, and use LL and Simple. So only the ring and the tree lose those. */
static void add_protocol_settings(choice_set unused, name_list *settings)
{
    if (unused & LL128)
        add_setting(settings, "library.protocols.ll128=off");
    model_error list = {0};
    for (int value = 1; model_word(MODEL_WORDS_PROTOCOL, value); value++)
        if (!(unused >> value & 1))
            error_append(&list, "%s%s", list.message[0] ? "," : "",
                         model_word(MODEL_WORDS_PROTOCOL, value));
    if (unused & ~(choice_set)LL128 && list.message[0]) {
        add_setting(settings, "library.ring.protocols=%s", list.message);
        add_setting(settings, "library.tree.protocols=%s", list.message);
    }
}

void choices_as_settings(const library_choices *self, name_list *settings, record *results)
{
    choice_set unused = find_unused(&self->algorithms, "NCCL_ALGO", results);
    /* Rows name a single choice, so the ring can stay for the operations that were not timed. */
    if (only_choice(self->algorithms.allowed[MODEL_ALL_REDUCE]))
        unused &= ~(choice_set)RING;
    for (int value = 1; model_word(MODEL_WORDS_ALGORITHM, value); value++)
        if (unused >> value & 1)
            add_setting(settings, "library.algorithms.%s=off",
                        model_word(MODEL_WORDS_ALGORITHM, value));
    add_protocol_settings(find_unused(&self->protocols, "NCCL_PROTO", results), settings);
}
