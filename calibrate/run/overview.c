#include "run/overview.h"

#include "common/table.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>

static const table_column plan_columns[] = {{"probe", "probe", STYLE_TEXT},
                                            {"task", "task", STYLE_TEXT},
                                            {"curves", "curves", STYLE_NUMBER},
                                            {"largest_bytes", "up to", STYLE_BYTES},
                                            {"expected_s", "about", STYLE_SECONDS}};

static json_t *record_field(const record *results, const char *key)
{
    return json_object_get(results->document, key);
}

static void print_pairs(const char *title, json_t *pairs)
{
    const char *name = NULL;
    json_t *value = NULL;
    const char *separator = title;
    json_object_foreach(pairs, name, value)
    {
        fputs(separator, stdout);
        print_plain(stdout, name);
        putchar('=');
        print_plain(stdout, json_string_value(value));
        separator = ", ";
    }
    if (separator != title)
        putchar('\n');
}

static void print_hardware(const session *run)
{
    static const table_column gpu_columns[] = {{"gpu", "GPU", STYLE_NUMBER},
                                               {"model", "model", STYLE_TEXT},
                                               {"bus_id", "bus", STYLE_TEXT},
                                               {"memory_bytes", "memory", STYLE_BYTES},
                                               {"pcie", "PCIe", STYLE_TEXT},
                                               {"numa_node", "NUMA node", STYLE_NUMBER},
                                               {"peers", "peers in reach", STYLE_NUMBER}};
    static const table_column port_columns[] = {
        {"device", "device", STYLE_TEXT},         {"port", "port", STYLE_NUMBER},
        {"state", "state", STYLE_TEXT},           {"link_layer", "link layer", STYLE_TEXT},
        {"rate_bytes_per_s", "rate", STYLE_RATE}, {"bond", "members", STYLE_NUMBER},
        {"mtu_bytes", "MTU", STYLE_BYTES},        {"pcie", "PCIe", STYLE_TEXT},
        {"numa_node", "NUMA node", STYLE_NUMBER}};
    const record *results = run->results;
    printf("%s on %s. Rank %d sees %s and %s.\n", count_text(run->world_size, "rank").text,
           count_text(run->nodes.node_count, "node").text,
           cluster_node_at(&run->nodes, 0)->first_rank,
           count_text((double)json_array_size(record_field(results, "gpus")), "GPU").text,
           count_text((double)json_array_size(record_field(results, "ports")), "RDMA port").text);
    print_pairs("Versions: ", record_field(results, "versions"));
    print_pairs("Settings: ", record_field(results, "settings"));
    print_section("GPUs", gpu_columns, COUNT_OF(gpu_columns),
                  json_incref(record_field(results, "gpus")));
    print_section("RDMA ports", port_columns, COUNT_OF(port_columns),
                  json_incref(record_field(results, "ports")));
}

/* The name of the system that the run would start from, or why there is none. */
static model_error base_name(const session *run, const description *found)
{
    model_error name;
    if (run->options->base) {
        error_set(&name, "%s", run->options->base);
        return name;
    }
    char *text = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&text, &length));
    bool ok = description_write(out, (void *)found, &name);
    fclose(out);
    model_system *system = NULL;
    if (ok && model_system_open_text(text, length, &system, &name) == MODEL_OK)
        error_set(&name, "%s", model_system_name(system));
    model_system_close(system);
    free(text);
    return name;
}

void overview_print_plan(const session *run, const description *found, const plan *tasks,
                         double expected_s)
{
    const run_options *options = run->options;
    json_t *rows = record_field(run->results, "plan");
    model_error base = base_name(run, found);
    if (options->format == FORMAT_JSON) {
        json_put_text(run->results->document, "base", base.message);
        json_put_number(run->results->document, "expected_s", fmin(expected_s, options->budget_s));
        json_print(stdout, run->results->document);
        return;
    }
    if (options->format == FORMAT_CSV) {
        table_print(stdout, FORMAT_CSV, plan_columns, COUNT_OF(plan_columns), rows);
        return;
    }
    print_hardware(run);
    print_section("Would run", plan_columns, COUNT_OF(plan_columns), json_incref(rows));
    if (tasks->count == 0)
        puts("\nNo probe can run here, so nothing would be measured.");
    else if (expected_s <= options->budget_s)
        printf("\nThat would take about %.0f s. The base would be %s.\n", ceil(expected_s),
               base.message);
    else
        printf(
            "\nThat would take the whole budget of %.0f s, with fewer repeats than in the %.0f s "
            "that it wants.\nThe base would be %s.\n",
            options->budget_s, expected_s, base.message);
}

void overview_print_results(const session *run)
{
    static const table_column columns[] = {{"probe", "probe", STYLE_TEXT},
                                           {"curve", "curve", STYLE_TEXT},
                                           {"memory", "memory", STYLE_TEXT},
                                           {"latency_s", "latency", STYLE_SECONDS},
                                           {"peak_bytes_per_s", "peak, one way", STYLE_RATE}};
    print_hardware(run);
    print_section("Links and launches", columns, COUNT_OF(columns),
                  json_incref(run->results->link_curves));
    putchar('\n');
}

void overview_print_slow(const record *results)
{
    static const table_column columns[] = {{"node", "node", STYLE_TEXT},
                                           {"device", "device", STYLE_TEXT},
                                           {"rate_bytes_per_s", "rate", STYLE_RATE},
                                           {"usual_bytes_per_s", "usual", STYLE_RATE}};
    print_section("Slow or down, whatever the verdict on the rest", columns, COUNT_OF(columns),
                  json_incref(record_field(results, "slow")));
}
