#include "common/yaml_writer.h"

#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/json_values.h"

#include <stdlib.h>
#include <yaml.h>

struct yaml_writer {
    yaml_emitter_t emitter;
    yaml_event_t event;
    FILE *out;
    char *text;
    size_t length_bytes;
};

/* Emits writer->event. `initialised` is what libyaml returned when it filled that event in. */
static void emit(yaml_writer *writer, int initialised)
{
    if (!initialised || !yaml_emitter_emit(&writer->emitter, &writer->event))
        die("cannot write YAML: %s",
            writer->emitter.problem ? writer->emitter.problem : "no memory");
}

/* Emits nothing for NULL, which is the key of a list's item. */
static void emit_scalar(yaml_writer *writer, const char *text, yaml_scalar_style_t style)
{
    if (text == NULL)
        return;
    json_t *utf8 = json_text(text);
    emit(writer, yaml_scalar_event_initialize(&writer->event, NULL, NULL,
                                              (const yaml_char_t *)json_string_value(utf8), -1, 1,
                                              1, style));
    json_decref(utf8);
}

yaml_writer *yaml_writer_open(void)
{
    yaml_writer *writer = allocate(1, sizeof *writer);
    must_have(yaml_emitter_initialize(&writer->emitter) != 0 ? writer : NULL);
    writer->out = must_have(open_memstream(&writer->text, &writer->length_bytes));
    yaml_emitter_set_output_file(&writer->emitter, writer->out);
    yaml_emitter_set_unicode(&writer->emitter, 1);
    yaml_emitter_set_width(&writer->emitter, -1);
    emit(writer, yaml_stream_start_event_initialize(&writer->event, YAML_UTF8_ENCODING));
    emit(writer, yaml_document_start_event_initialize(&writer->event, NULL, NULL, NULL, 1));
    yaml_begin_mapping(writer, NULL, LAYOUT_BLOCK);
    return writer;
}

char *yaml_writer_close(yaml_writer *writer)
{
    yaml_end_mapping(writer);
    emit(writer, yaml_document_end_event_initialize(&writer->event, 1));
    emit(writer, yaml_stream_end_event_initialize(&writer->event));
    yaml_emitter_delete(&writer->emitter);
    fclose(writer->out);
    char *text = must_have(writer->text);
    free(writer);
    return text;
}

void yaml_begin_mapping(yaml_writer *writer, const char *key, yaml_layout layout)
{
    emit_scalar(writer, key, YAML_PLAIN_SCALAR_STYLE);
    emit(writer, yaml_mapping_start_event_initialize(
                     &writer->event, NULL, NULL, 1,
                     layout == LAYOUT_BLOCK ? YAML_BLOCK_MAPPING_STYLE : YAML_FLOW_MAPPING_STYLE));
}

void yaml_end_mapping(yaml_writer *writer)
{
    emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

void yaml_begin_list(yaml_writer *writer, const char *key, yaml_layout layout)
{
    emit_scalar(writer, key, YAML_PLAIN_SCALAR_STYLE);
    emit(writer,
         yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, 1,
                                              layout == LAYOUT_BLOCK ? YAML_BLOCK_SEQUENCE_STYLE
                                                                     : YAML_FLOW_SEQUENCE_STYLE));
}

void yaml_end_list(yaml_writer *writer)
{
    emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

void yaml_write_value(yaml_writer *writer, const char *key, const char *format, ...)
{
    char text[256];
    FORMAT_INTO(text, sizeof text, format);
    emit_scalar(writer, key, YAML_PLAIN_SCALAR_STYLE);
    emit_scalar(writer, text, YAML_PLAIN_SCALAR_STYLE);
}

void yaml_write_text(yaml_writer *writer, const char *key, const char *text)
{
    emit_scalar(writer, key, YAML_PLAIN_SCALAR_STYLE);
    emit_scalar(writer, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

void yaml_write_lines(yaml_writer *writer, const char *key, const char *text)
{
    emit_scalar(writer, key, YAML_PLAIN_SCALAR_STYLE);
    emit_scalar(writer, text, YAML_LITERAL_SCALAR_STYLE);
}
