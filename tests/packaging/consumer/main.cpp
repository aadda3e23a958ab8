// The installed header from C++. Prints the version if a prediction works.
#include <flitwise/model.h>

#include <cstdio>

int main()
{
    model_system *system = nullptr;
    model_query query = MODEL_QUERY_INIT;
    query.ranks = 8;
    query.bytes = 1 << 20;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    bool works = model_system_open("dgx-h100", &system, nullptr) == MODEL_OK &&
                 model_predict(system, &query, &prediction) == MODEL_OK && prediction.time_s > 0;
    model_system_close(system);
    if (works)
        std::puts(model_version());
    return works ? 0 : 1;
}
