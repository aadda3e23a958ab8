#include "commands.h"

#include "common/messages.h"
#include "common/run_batch.h"
#include "common/run_reader.h"
#include "measure/support/allocate.h"
#include "ranking/measured.h"
#include "serve_output.h"

static const char description[] =
    "Ranks the ways to serve a model, by output tokens a second for each GPU. What you\n"
    "give stays fixed, and the rest is searched. Defaults are in parentheses.\n"
    "  flitwise serve --system dgx-h100 --model config.json --gpus 8 \\\n"
    "      --input-tokens 2000 --output-tokens 500 --max-tpot 50ms\n"
    "  flitwise serve --batch runs.csv --format csv";

static const table_column added_columns[] = {
    {"predicted_ttft_ms", "predicted_ttft_ms", STYLE_NUMBER},
    {"predicted_tpot_ms", "predicted_tpot_ms", STYLE_NUMBER},
    {"low_tpot_ms", "low_tpot_ms", STYLE_NUMBER},
    {"high_tpot_ms", "high_tpot_ms", STYLE_NUMBER},
    {"predicted_output_tokens_per_s", "predicted_output_tokens_per_s", STYLE_NUMBER},
    {"fits", "fits", STYLE_TEXT},
};

static bool predict_row(const void *record, const opened_run *run, void *context,
                        row_result *result, model_error *error)
{
    serving_run row = *(const serving_run *)record;
    row.service.measured = context;
    model_serving found = MODEL_SERVING_INIT;
    if (model_serving_predict(run->system, run->model, &row.service, &row.deployment, &found,
                              error) != MODEL_OK)
        return false;
    *result = (row_result){{found.ttft_s * 1e3, found.tpot_s * 1e3, found.low_tpot_s * 1e3,
                            found.high_tpot_s * 1e3, found.tokens_per_s, found.fits},
                           {found.broken_rule}};
    if (!row.service.concurrency)
        result->notes[found.broken_rule != NULL] =
            "with no concurrency, it is timed at the most that fits and meets the targets";
    return true;
}

static int print_batch(const ranking_request *flags, model_runs *measured)
{
    const serving_run defaults = SERVING_RUN_INIT;
    record_format format = serving_run_format(&defaults, false);
    return run_batch_print(&(run_batch){flags->batch, &flags->systems, flags->model, flags->format,
                                        &format, added_columns, COUNT_OF(added_columns),
                                        predict_row, measured});
}

static bool has_time(const void *record)
{
    const serving_run *row = record;
    return row->ttft_s + row->tpot_s + row->tokens_per_s != 0;
}

static model_status add_serving(model_runs *runs, const void *record, const opened_run *run,
                                model_error *error)
{
    const serving_run *row = record;
    return model_runs_add_serving(runs, run->system, run->model, &row->service, &row->deployment,
                                  row->ttft_s, row->tpot_s, row->tokens_per_s, error);
}

/* The flags' system, model and service stand for the cells that the file leaves out. */
static bool read_measured(const serve_request *request, model_runs *runs, model_error *error)
{
    serving_run defaults = SERVING_RUN_INIT;
    defaults.names = flags_names(&request->flags);
    defaults.service = request->service;
    measured_file file = {serving_run_format(&defaults, true),
                          "ttft_ms, tpot_ms or output_tokens_per_s", has_time, add_serving};
    return measured_read(&request->flags, &file, runs, error);
}

static int print_ranking(const serve_request *request)
{
    const ranking_request *flags = &request->flags;
    int status = STATUS_OK;
    model_error error;
    serve_result result;
    if (!serve_result_compute(request, &result, &error) ||
        (flags->report && !serve_page_write(flags->report, &result, &error))) {
        status = complain("%s", error.message);
    } else if (flags->format == FORMAT_JSON) {
        json_t *document = serve_document(&result, flags->explain);
        json_print(stdout, document);
        json_decref(document);
    } else if (flags->format == FORMAT_CSV) {
        print_serve_csv(&result);
    } else {
        print_serve_tables(&result, flags->explain);
    }
    serve_result_free(&result);
    return status;
}

int serve_command(int argc, char **argv)
{
    serve_request request = {.service = MODEL_SERVICE_INIT, .given = MODEL_DEPLOYMENT_INIT};
    ranking_command command = {
        .usage = "flitwise serve --system NAME --model FILE --gpus N --input-tokens N "
                 "--output-tokens N [OPTION]...",
        .description = description,
        .job_fields = service_fields,
        .job = &request.service,
        .layout_fields = deployment_fields,
        .layout = &request.given};
    int status = STATUS_OK;
    if (!ranking_request_parse(&request.flags, &command, argc, argv, &status))
        return status;
    model_runs *measured = must_have(model_runs_create());
    model_error error;
    if (request.flags.measured && !read_measured(&request, measured, &error)) {
        status = complain("%s", error.message);
    } else {
        request.service.measured = measured;
        status =
            request.flags.batch ? print_batch(&request.flags, measured) : print_ranking(&request);
    }
    model_runs_close(measured);
    return status;
}
